import * as vscode from "vscode";
import type { Connection } from "./connection";
import { showError } from "./messages";
import type { EditorModel } from "./model";
import type { Command, Fix } from "./protocol";
import { label, messageOf, oneLine } from "./text";

interface Item extends vscode.QuickPickItem {
  key?: string;
  accept?: () => Thenable<unknown>;
}

const groups = { high: "Most likely", medium: "Possible", low: "Less likely" };
const separator = (title: string): Item => ({ label: title, kind: vscode.QuickPickItemKind.Separator });

/** Applies a fix. The server decides whether a fix is run, typed or opened. */
export function applyFix(fix: Fix): Thenable<unknown> {
  if (!fix.command) return vscode.commands.executeCommand("termlsp.fix", fix.id);
  return vscode.commands.executeCommand(fix.command.command, ...((fix.command.arguments ?? []) as unknown[]));
}

export function verbOf(fix: Fix): string {
  if (fix.kind !== "terminalCommand") return "Open";
  return fix.shouldExecute ? "Run" : "Insert";
}

function itemOf(fix: Fix): Item {
  return {
    key: fix.terminalCommand ?? fix.title,
    label: `$(${fix.source === "ai" ? "sparkle" : "lightbulb"}) ${label(fix.terminalCommand ?? fix.title)}`,
    description: verbOf(fix),
    detail: label(fix.description),
    accept: () => applyFix(fix),
  };
}

function itemsOf(command: Command, fixes: Fix[], aiError?: string): Item[] {
  const items = Object.entries(groups).flatMap(([relevance, title]) => {
    const members = fixes.filter((fix) => (fix.relevance in groups ? fix.relevance : "low") === relevance);
    return members.length > 0 ? [separator(title), ...members.map(itemOf)] : [];
  });
  return [...items, separator(""), {
    key: "",
    label: "$(comment-discussion) Explain",
    description: "Ask the model what happened",
    detail: aiError && label(`No AI fixes: ${aiError}`),
    alwaysShow: true,
    accept: () => vscode.commands.executeCommand("termlsp.explain", command.id),
  }];
}

/** Opens at once with the offline fixes, and stays busy until the model's have come. */
export async function showFixes(connection: Connection, command: Command, editorModel: EditorModel): Promise<void> {
  const cancel = new vscode.CancellationTokenSource();
  const provide = (ai: boolean) => connection.request("quickFix/provide", { commandId: command.id, ai }, cancel.token);
  const offline = (await provide(false)).fixes;
  const pick = vscode.window.createQuickPick<Item>();
  pick.title = `Fix ${oneLine(command.commandLine, 60)}`;
  pick.placeholder = "Asking the model for more…";
  pick.items = itemsOf(command, offline);
  pick.busy = true;
  pick.onDidAccept(() => {
    const [item] = pick.selectedItems;
    pick.hide();
    item?.accept?.().then(undefined, showError);
  });
  pick.onDidHide(() => {
    cancel.cancel();
    pick.dispose();
  });
  pick.show();

  await editorModel.findIfMissing(); // A server that knows of none would tell the user to set a key.
  const { fixes, aiError } = await provide(true)
    .catch((error: unknown) => ({ fixes: offline, aiError: messageOf(error) }));
  if (cancel.token.isCancellationRequested) return;
  // The same item stays active, or Enter could run a line that has only just moved under the cursor.
  const active = (pick.activeItems[0] ?? pick.items.find((item) => item.accept))?.key;
  pick.items = itemsOf(command, fixes, aiError);
  pick.activeItems = pick.items.filter((item) => item.key !== undefined && item.key === active);
  pick.placeholder = fixes.length > 0 ? "Pick a fix" : "No fix was found";
  pick.busy = false;
}
