import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import type { Connection } from "./connection";
import { applyFix, verbOf } from "./fixes";
import { lacksModel, showError } from "./messages";
import type { Content, Page } from "./page";
import type { Reply, Topic } from "./protocol";
import { openSettings } from "./settings";
import { messageOf } from "./text";

const setupButtons = (askAgain: () => Promise<void>): Content["buttons"] => [
  {
    title: "Set API Key",
    press: async () => {
      if (await vscode.commands.executeCommand<boolean>("termlsp.setApiKey")) await askAgain();
    },
  },
  { title: "Open Settings", press: () => openSettings("termlsp.ai") },
];

/** Streams one reply at a time into the page. */
export class Assistant {
  private current?: vscode.CancellationTokenSource;

  constructor(private readonly page: Page) {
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
    try {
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
        buttons: lacksModel(error) ? setupButtons(askAgain) : [],
      });
    } finally {
      pieces.dispose();
    }
  }
}
