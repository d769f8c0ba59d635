import * as vscode from "vscode";
import type { Server } from "./server";

/** The "termlsp" terminal profile: the user's shell under `termlsp shell`. */
export function registerProfile(server: Server): vscode.Disposable {
  return vscode.Disposable.from(
    vscode.window.registerTerminalProfileProvider("termlsp.shell", {
      provideTerminalProfile: async () => new vscode.TerminalProfile(await profileOptions(server)),
    }),
    // VS Code leaves a contributed profile's terminal hidden.
    vscode.window.onDidOpenTerminal((terminal) => {
      const editor = (terminal.creationOptions as vscode.TerminalOptions).env?.TERMLSP_EDITOR;
      if (editor && editor === server.connection?.environment.TERMLSP_EDITOR) terminal.show();
    }),
  );
}

export async function profileOptions(server: Server): Promise<vscode.TerminalOptions> {
  const connection = await server.running().catch(() => undefined);
  if (!connection) {
    const problem = server.problem ?? "termlsp is not running.";
    return { shellPath: process.env.SHELL, message: `${problem} This is a plain shell.` };
  }
  return {
    name: "termlsp",
    shellPath: connection.binary,
    // VS Code's own profiles start login shells on macOS.
    shellArgs: process.platform === "darwin" ? ["shell", "--", "-l"] : ["shell"],
    env: connection.environment,
  };
}
