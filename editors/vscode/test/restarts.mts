// The scenarios in which a command goes on running while the server or the window starts again.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { extensions, setMachineSettings } from "./editor.mjs";
import { standIn } from "./standin.mjs";
import { editor, healthy, newTerminal, oneMessage, page, picks, status, statusSays, usual } from "./window.mjs";
import { home, put, read, until, work } from "./world.mjs";

// The build goes wrong in a header, so that a problem cannot go merely because its own line has changed.
// Its output is longer than what VS Code restores of a terminal.
put("watch", `#!/bin/sh
echo $$ >> $1.starts
while :; do
  printf '\\033[2J\\033[H'
  seq 150
  gcc -fsyntax-only $1.c
  echo "$1 is waiting"
  read -r _ < $1.fifo
done
`);

/** A build that runs again on request, as it would on a change of a file. */
class Watcher {
  constructor(private readonly name: string) {
    put(`${name}.c`, `#include "${name}.h"\nint limit = LIMIT;\n`);
    put(`${name}.h`, "");
    execFileSync("mkfifo", [`${work}/${name}.fifo`]);
  }

  async start(prefix = ""): Promise<void> {
    await editor.enter(`${prefix}./watch ${this.name}`);
    await editor.shows(new RegExp(`${this.name} is waiting`));
  }

  async rebuild(outcome: "passes" | "fails"): Promise<void> {
    put(`${this.name}.h`, outcome === "passes" ? "#define LIMIT 1\n" : "");
    await fs.promises.writeFile(`${work}/${this.name}.fifo`, "\n");
  }

  get starts(): number {
    return read(`${this.name}.starts`).trim().split("\n").length;
  }
}

const serverOf = (program: string) => spawnSync("pgrep", ["-f", `^${program} --stdio`], { encoding: "utf8" }).stdout;

async function context(): Promise<string> {
  await page.evaluate(() => navigator.clipboard.writeText(""));
  await editor.command("termlsp: Copy Terminal Context");
  await until("the context", async () => await editor.clipboard() !== "");
  return editor.clipboard();
}

async function stopWatcher(): Promise<void> {
  await editor.focusTerminal();
  await page.keyboard.press("Control+C");
  await editor.promptNumber();
}

export async function watcherOutlivesServer(): Promise<void> {
  const watcher = new Watcher("crash");
  await watcher.start();
  await editor.errors(1);
  const pid = serverOf(`${extensions}/.*/bin/termlsp`);
  assert.match(pid, /^\d+\n$/);
  process.kill(Number(pid), "SIGKILL");
  await until("the next server", () => !["", pid].includes(serverOf(`${extensions}/.*/bin/termlsp`)));
  await until("the command in the next server", async () => (await context()).includes("crash is waiting"));
  await editor.errors(1);
  await watcher.rebuild("passes");
  await editor.errors(0);
  await stopWatcher();
  await oneMessage("termlsp stopped unexpectedly");
}

export async function installedProgramTakesOver(): Promise<void> {
  const watcher = new Watcher("restart");
  await watcher.start();
  await editor.errors(1);
  const program = `${home}/second/bin/termlsp-installed`;
  fs.cpSync(`${home}/termlsp`, program);
  execFileSync("go", ["env", "-w", `GOPATH=${home}/first:${home}/second`], { cwd: home });
  setMachineSettings({ ...usual, "termlsp.ai.provider": "openai", "termlsp.path": "termlsp-installed" });
  await until("the installed program", () => serverOf(program) !== "");
  await until("the command in the next server", async () => (await context()).includes("restart is waiting"));
  await editor.errors(1);
  await watcher.rebuild("passes"); // The problem that the last server has left in the journal goes too.
  await editor.errors(0);
  await stopWatcher();
}

let paused: Watcher;

export async function watchersOutliveWindow(): Promise<void> {
  const nested = new Watcher("nested");
  await editor.run(`cd ${work}`);
  await nested.start();
  await editor.command("termlsp: New Terminal with Exact Capture");
  await editor.shows(/^1\$$/);
  const profile = new Watcher("profile");
  await profile.start();
  await newTerminal();
  await editor.enter("python3 -q");
  await editor.shows(/>>>$/);
  await standIn("press", "\x13");
  await newTerminal();
  paused = new Watcher("paused");
  await paused.start();
  await standIn("press", "\x13"); // Ctrl-S pauses the output, so the terminal takes no marks.
  const bashrc = read(`${home}/.bashrc`);
  put(`${home}/.bashrc`, `${bashrc}HISTCONTROL=ignoreboth\n`); // Otherwise VS Code removes the leading space.
  await newTerminal();
  put(`${home}/.bashrc`, bashrc);
  const secret = new Watcher("secret");
  await secret.start(" ");
  await newTerminal();
  const ordinary = new Watcher("ordinary");
  await ordinary.start();
  await editor.errors(5);

  await editor.reload();
  await until("the command to be followed", async () => (await context()).includes("$ ./watch ordinary"));
  await status.locator(".codicon-eye-closed").waitFor();
  await editor.errors(3); // The paused command's problem is dropped, and the private one's was never stored.
  await editor.screenshot("reloaded");
  await until("the private command to be followed", async () => { // Nothing else may show that it is.
    await secret.rebuild("fails");
    return (await standIn("shown", `${work}/secret.c`).catch(() => [])).length === 1;
  });
  for (const [index, watcher] of [ordinary, secret, profile, nested].entries()) {
    await watcher.rebuild("passes");
    await editor.errors(3 - index);
    assert.equal(watcher.starts, 1);
  }
  await ordinary.rebuild("fails");
  await editor.errors(1);
  await ordinary.rebuild("passes");
  await editor.errors(0);
  await stopWatcher();

  await editor.command("Terminal: Focus Previous Terminal Group");
  await editor.shows(/secret is waiting/);
  assert.doesNotMatch(await context(), /secret/);
}

export async function unfollowedIsRestarted(): Promise<void> {
  await statusSays("./watch paused: not followed");
  await status.click();
  await picks.filter({ hasText: /watch paused.*Presses Ctrl-C, and runs this line again/ }).waitFor();
  assert.equal(await picks.count(), 1);
  assert.equal(paused.starts, 1);
  await editor.screenshot("unfollowed");
  await editor.pick("watch paused");
  await editor.errors(1);
  assert.equal(paused.starts, 2);
  await paused.rebuild("passes");
  await editor.errors(0);
  await stopWatcher();
  await editor.run("gcc -fsyntax-only paused.c");
  await healthy();
}
