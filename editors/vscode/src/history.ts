import * as vscode from "vscode";
import type { Connection } from "./connection";
import type { Command } from "./protocol";
import { failed } from "./status";
import { label, messageOf } from "./text";

interface Item extends vscode.QuickPickItem {
  line: string;
}

function iconOf(command: Command): string {
  if (failed(command)) return "error";
  return command.exitCode === 0 ? "check" : "circle-slash";
}

function itemOf(command: Command): Item {
  const folder = vscode.workspace.getWorkspaceFolder(vscode.Uri.file(command.cwd));
  const place = folder?.uri.fsPath === command.cwd ? folder.name : vscode.workspace.asRelativePath(command.cwd, true);
  const time = new Date(command.startedAt)
    .toLocaleString(vscode.env.language, { dateStyle: "medium", timeStyle: "short" });
  return {
    line: command.commandLine,
    label: `$(${iconOf(command)}) ${label(command.commandLine)}`,
    description: label(`${place} · ${time}`),
    alwaysShow: true, // The server also matches on output, so VS Code must not filter by the label.
  };
}

/** Searches as the user types, and gives the line that they pick. */
export function pickFromHistory(connection: Connection): Promise<string | undefined> {
  const pick = vscode.window.createQuickPick<Item>();
  pick.placeholder = "Words of a command, or of its output";
  let latest = 0;
  const search = async (query: string) => {
    const current = ++latest;
    pick.busy = true;
    const found = await connection.request("history/search", { query }).catch(messageOf);
    if (current !== latest) return;
    pick.title = typeof found === "string" ? found : "Terminal history";
    pick.items = typeof found === "string" ? [] : found.commands.map(itemOf);
    pick.busy = false;
  };
  pick.onDidChangeValue(search);
  pick.show();
  void search("");
  return new Promise((resolve) => {
    pick.onDidAccept(() => {
      resolve(pick.selectedItems[0]?.line);
      pick.hide();
    });
    pick.onDidHide(() => {
      latest++;
      resolve(undefined);
      pick.dispose();
    });
  });
}
