import * as vscode from "vscode";
import type { Assistant } from "./assistant";
import { showFixes } from "./fixes";
import { pickFromHistory } from "./history";
import { showMessage } from "./messages";
import type { EditorModel } from "./model";
import type { Command } from "./protocol";
import { selectionOf } from "./selection";
import type { Server } from "./server";
import { failed, type Status } from "./status";
import type { Terminals } from "./terminals";
import { messageOf, oneLine } from "./text";

/** Names a command at the top of its explanation. */
const subjectOf = (command: Command) => `$ ${oneLine(command.commandLine, 200)}`;

/** What the user can ask for about the active terminal. */
export class Actions {
  constructor(
    private readonly server: Server,
    private readonly terminals: Terminals,
    private readonly status: Status,
    private readonly assistant: Assistant,
    private readonly editorModel: EditorModel,
  ) {}

  /** Finds the active terminal and its selection. The server is sent that, to find the command that printed it. */
  private async activeContext() {
    const connection = await this.server.running();
    const terminal = vscode.window.activeTerminal;
    const terminalId = await this.terminals.idOf(terminal);
    const selection = terminal ? (await selectionOf(terminal)).trim() : "";
    if (terminalId) await connection.notify("terminal/didChangeSelection", { terminalId, text: selection || null });
    return { connection, terminalId, selection };
  }

  /** Fixes the given command, else the active terminal's if that failed, else the one in the status bar. */
  async fix(given?: Command): Promise<void> {
    const connection = await this.server.running();
    const terminalId = await this.terminals.idOf(vscode.window.activeTerminal);
    const last = terminalId ? await connection.request("terminal/lastCommand", { terminalId }) : null;
    const command = given ?? (last && failed(last) ? last : (this.status.failure ?? last));
    if (!command) throw new Error("there is nothing to fix: no command has run in this terminal");
    await showFixes(connection, command, this.editorModel);
  }

  async explain(): Promise<void> {
    const { connection, terminalId, selection } = await this.activeContext();
    if (selection) {
      return this.assistant.explain(connection, selection, terminalId ? { terminalId } : { text: selection });
    }
    const last = await connection.request("terminal/lastCommand", { terminalId }).catch(() => null);
    return this.assistant.explain(connection, last ? subjectOf(last) : "The terminal", { terminalId });
  }

  async explainCommand(commandId?: string): Promise<void> {
    const { failure } = this.status;
    const subject = failure && failure.id === commandId ? subjectOf(failure) : "An earlier command";
    return commandId ? this.assistant.explain(await this.server.running(), subject, { commandId }) : this.explain();
  }

  async ask(): Promise<void> {
    const { connection, terminalId, selection } = await this.activeContext();
    const prompt = await vscode.window.showInputBox({
      title: selection ? "Ask about the selection" : "Ask about the terminal",
      prompt: "Recent commands and their output go with it, redacted.",
    });
    if (prompt?.trim()) await this.assistant.ask(connection, prompt, terminalId);
  }

  async searchHistory(): Promise<void> {
    const line = await pickFromHistory(await this.server.running());
    if (line === undefined) return;
    try {
      const terminal = vscode.window.activeTerminal;
      if (!terminal) throw new Error("no terminal is open");
      this.terminals.type(terminal, line, false);
    } catch (error) {
      await vscode.env.clipboard.writeText(line);
      showMessage("Information", `The command was copied instead: ${messageOf(error)}.`);
    }
  }

  async copyContext(): Promise<void> {
    const { connection, terminalId } = await this.activeContext();
    await vscode.env.clipboard.writeText((await connection.request("terminal/context", { terminalId })).markdown);
    vscode.window.setStatusBarMessage("$(check) Copied the terminal's context, redacted", 4000);
  }
}
