import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import type { Connection } from "./connection";
import { applyFix, verbOf } from "./fixes";
import { lacksModel, showError } from "./messages";
import type { EditorModel } from "./model";
import type { Content, Page } from "./page";
import type { Reply, Topic } from "./protocol";
import { openSettings } from "./settings";
import { messageOf } from "./text";

/** A button for a command that returns whether there is now a model to ask. */
const setupButton = (title: string, command: string, askAgain: () => Promise<void>): Content["buttons"][number] => ({
  title,
  press: async () => {
    if (await vscode.commands.executeCommand<boolean>(command)) await askAgain();
  },
});

const setupButtons = (askAgain: () => Promise<void>, editorHasModels: boolean): Content["buttons"] => [
  ...(editorHasModels ? [setupButton("Choose Another Model", "termlsp.chooseModel", askAgain)] : []),
  setupButton("Set API Key", "termlsp.setApiKey", askAgain),
  { title: "Open Settings", press: () => openSettings("termlsp.ai") },
];

/** Streams one reply at a time into the page. */
export class Assistant {
  private current?: vscode.CancellationTokenSource;

  constructor(
    private readonly page: Page,
    private readonly editorModel: EditorModel,
  ) {
    page.onDidClose(() => this.current?.cancel());
  }

  explain(connection: Connection, subject: string, topic: Topic): Promise<void> {
    return this.stream(connection, "Explanation", subject, (partialResultToken, token) =>
      connection.request("assist/explain", { ...topic, partialResultToken }, token));
  }

  ask(connection: Connection, prompt: string, terminalId?: string): Promise<void> {
    return this.stream(connection, "Answer", prompt, (partialResultToken, token) =>
      connection.request("assist/ask", { prompt, terminalId, partialResultToken }, token));
  }

  private async stream(
    connection: Connection,
    title: string,
    subject: string,
    send: (partialResultToken: string, token: vscode.CancellationToken) => Promise<Reply>,
  ): Promise<void> {
    this.current?.cancel();
    const request = new vscode.CancellationTokenSource();
    this.current = request;
    const stop = { title: "Stop", press: () => { request.cancel(); } };
    let content: Content = { subject, text: "", state: "Asking the model…", buttons: [stop] };
    const update = (change: Partial<Content>) => {
      content = { ...content, ...change };
      if (this.current === request) this.page.show(content);
    };
    this.page.open(title);
    update({});
    const id = randomUUID();
    const pieces = connection.onText(id, ({ text }) => { update({ text: content.text + text, state: "Writing…" }); });
    const editorModel = { hasFailed: false };
    const failures = this.editorModel.onDidFail(() => { editorModel.hasFailed = true; });
    try {
      await this.editorModel.findIfMissing();
      const { markdown, fixes = [] } = await send(id, request.token);
      const buttons = fixes.map((fix) => ({
        title: verbOf(fix),
        line: fix.terminalCommand,
        press: () => applyFix(fix).then(undefined, showError),
      }));
      update({ text: markdown, state: "", buttons });
    } catch (error) {
      const askAgain = async () => {
        const isStillWanted = this.current === request && !request.token.isCancellationRequested;
        if (isStillWanted) await this.stream(connection, title, subject, send);
      };
      update({
        state: request.token.isCancellationRequested ? "Stopped." : messageOf(error),
        buttons: lacksModel(error) || editorModel.hasFailed ? setupButtons(askAgain, editorModel.hasFailed) : [],
      });
    } finally {
      pieces.dispose();
      failures.dispose();
    }
  }
}
