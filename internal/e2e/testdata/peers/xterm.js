// Runs bash as VS Code does, on node-pty and xterm.js: a line in, and "ready>" out once it has all been parsed.
import process from "node:process";

import headless from "@xterm/headless";
import pty from "node-pty";

const size = { cols: 200, rows: 24 };
const screen = new headless.Terminal(size);
const shell = pty.spawn("bash", [], size);
let tail = "";
shell.onData((data) => {
  tail = (tail + data).slice(-7);
  const atPrompt = tail === "ready> ";
  screen.write(data, () => atPrompt && process.stdout.write("ready> "));
});
process.stdin.on("data", (line) => shell.write(line.toString()));
