import * as vscode from "vscode";
import type { Approval, Confirmation } from "./protocol";
import type { Server } from "./server";
import { oneLine, visible } from "./text";

/** Offers `termlsp mcp` to the editor's agents, where the editor has that API. */
export function registerMcp(server: Server): vscode.Disposable {
  const lm = vscode.lm as Partial<typeof vscode.lm> | undefined;
  return lm?.registerMcpServerDefinitionProvider?.("termlsp.mcp", {
    onDidChangeMcpServerDefinitions: server.onDidChange,
    async provideMcpServerDefinitions() {
      const connection = await server.running().catch(() => undefined);
      if (!connection) return [];
      const { binary, environment } = connection;
      const definition = new vscode.McpStdioServerDefinition("termlsp", binary, ["mcp"], environment);
      definition.cwd = vscode.workspace.workspaceFolders?.[0]?.uri;
      return [definition];
    },
  }) ?? vscode.Disposable.from();
}

const WHAT_IS_GRANTED = "An answer that lasts covers only this exact command in this directory. "
  + "`termlsp policy grants` lists them.";

interface Choice extends vscode.MessageItem {
  approval: Approval;
}

/** Asks the user whether an agent may run a command. */
export async function confirm(
  { command, cwd, assessment, reason, mayRemember }: Confirmation,
  token: vscode.CancellationToken,
): Promise<Approval> {
  const lines = command.split("\n").length;
  const detail = [
    visible(command),
    `In ${oneLine(cwd)}`,
    [`Risk: ${assessment.risk}`, ...(assessment.reasons ?? []).map((text) => `• ${oneLine(text)}`)].join("\n"),
    ...(reason ? [`Reason given: ${oneLine(reason, 300)}`] : []),
    ...(mayRemember ? [WHAT_IS_GRANTED] : []),
  ].join("\n\n");
  // Deny comes first, because the first button has the focus and the user may be in the middle of typing.
  const choices: Choice[] = [
    { title: "Deny", approval: { approved: false } },
    { title: "Run", approval: { approved: true } },
  ];
  if (mayRemember) {
    choices.push(
      { title: "Allow for This Run of the Server", approval: { approved: true, remember: "run" } },
      { title: "Always Allow", approval: { approved: true, remember: "always" } },
    );
  }
  const question = `Let an agent run this command${lines > 1 ? ` of ${lines} lines` : ""}?`;
  const choice = await vscode.window.showWarningMessage(question, { modal: true, detail }, ...choices);
  if (choice?.approval.approved && token.isCancellationRequested) {
    void vscode.window.showInformationMessage("The agent stopped waiting, so nothing was run.");
  }
  return choice?.approval ?? { approved: false };
}
