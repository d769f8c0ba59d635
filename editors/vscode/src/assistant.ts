import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import type { Connection } from "./connection";
import { applyFix, verbOf } from "./fixes";
import { lacksModel, report } from "./messages";
import type { Content, Page } from "./page";
import type { Reply, Topic } from "./protocol";
import { openSettings } from "./settings";
import { messageOf } from "./text";

const setUp = (askAgain: () => Promise<void>): Content["buttons"] => [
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
    const mine = (this.current = new vscode.CancellationTokenSource());
    let content: Content = { subject, text: "", state: "Asking the model…", buttons: [{ title: "Stop", press: () => { mine.cancel(); } }] };
    const update = (change: Partial<Content>) => {
      content = { ...content, ...change };
      if (this.current === mine) this.page.show(content);
    };
    this.page.open(title);
    update({});
    const id = randomUUID();
    const pieces = connection.onText(id, ({ text }) => { update({ text: content.text + text, state: "Writing…" }); });
    try {
      const { markdown, fixes = [] } = await send(id, mine.token);
      const buttons = fixes.map((fix) => ({ title: verbOf(fix), line: fix.terminalCommand, press: () => applyFix(fix).then(undefined, report) }));
      update({ text: markdown, state: "", buttons });
    } catch (error) {
      const askAgain = async () => {
        if (this.current === mine && !mine.token.isCancellationRequested) await this.stream(connection, title, subject, send);
      };
      update({ state: mine.token.isCancellationRequested ? "Stopped." : messageOf(error), buttons: lacksModel(error) ? setUp(askAgain) : [] });
    } finally {
      pieces.dispose();
    }
  }
}
