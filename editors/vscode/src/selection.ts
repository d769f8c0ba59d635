import * as vscode from "vscode";

/** What is selected in a terminal, or "". */
export async function selectionOf(terminal: vscode.Terminal): Promise<string> {
  try {
    // It is not in the stable typings, though every recent release has it.
    if ("selection" in terminal) return typeof terminal.selection === "string" ? terminal.selection : "";
  } catch {
    // An editor may allow it only to extensions that declare the proposed API. The clipboard is used then.
  }
  const { clipboard } = vscode.env;
  const saved = await clipboard.readText();
  try {
    await clipboard.writeText(""); // With no selection nothing is copied, and the old text would be read.
    await vscode.commands.executeCommand("workbench.action.terminal.copySelection");
    return await clipboard.readText();
  } finally {
    await clipboard.writeText(saved);
  }
}
