import * as vscode from "vscode";
import type { Confirmation } from "./protocol";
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

/** Asks the user whether an agent may run a command. */
export async function confirm(
  { command, cwd, assessment, reason }: Confirmation,
  token: vscode.CancellationToken,
): Promise<{ approved: boolean }> {
  const lines = command.split("\n").length;
  const detail = [
    visible(command),
    `In ${oneLine(cwd)}`,
    [`Risk: ${assessment.risk}`, ...(assessment.reasons ?? []).map((text) => `• ${oneLine(text)}`)].join("\n"),
    ...(reason ? [`Reason given: ${oneLine(reason, 300)}`] : []),
  ].join("\n\n");
  // Deny comes first, because the first button has the focus and the user may be in the middle of typing.
  const deny = { title: "Deny" };
  const run = { title: "Run" };
  const question = `Let an agent run this command${lines > 1 ? ` of ${lines} lines` : ""}?`;
  const options = { modal: true, detail };
  const choice = await vscode.window.showWarningMessage<vscode.MessageItem>(question, options, deny, run);
  if (choice === run && token.isCancellationRequested) {
    void vscode.window.showInformationMessage("The agent stopped waiting, so nothing was run.");
  }
  return { approved: choice === run };
}
