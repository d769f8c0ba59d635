import { spawn } from "node:child_process";
import { once } from "node:events";
import * as vscode from "vscode";

let channel: vscode.OutputChannel | undefined;

export async function runDoctor(binary: string): Promise<void> {
  channel ??= vscode.window.createOutputChannel("termlsp doctor", "plaintext");
  const output = channel;
  output.clear();
  output.show(true);
  const cwd = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath;
  const child = spawn(binary, ["doctor"], { cwd, stdio: ["ignore", "pipe", "pipe"] });
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (text: string) => { output.append(text); });
  }
  await once(child, "close");
  output.appendLine(
    "\nThe doctor reads config.toml and the environment. It does not see VS Code's settings or stored key.",
  );
}
