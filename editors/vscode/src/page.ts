import { randomUUID } from "node:crypto";
import MarkdownIt from "markdown-it";
import * as vscode from "vscode";

// A reply may repeat hostile output, and loading an image would send its address away unasked.
const markdown = new MarkdownIt({ html: false }).disable("image");

export interface Content {
  subject: string;
  text: string;
  state: string;
  buttons: { title: string; line?: string; press: () => unknown }[];
}

/** The panel beside the editor that shows Markdown as it arrives. */
export class Page {
  private panel?: vscode.WebviewPanel;
  private content?: Content;
  private version = 0;
  private readonly closing = new vscode.EventEmitter<void>();
  readonly onDidClose = this.closing.event;

  constructor(private readonly media: vscode.Uri) {}

  open(title: string): void {
    this.panel ??= this.create();
    this.panel.title = title;
    this.panel.reveal(undefined, true);
  }

  show(content: Content): void {
    // A press counts only for the buttons that were on show.
    if (content.buttons !== this.content?.buttons) this.version++;
    this.content = content;
    void this.panel?.webview.postMessage({
      version: this.version,
      subject: content.subject,
      html: markdown.render(content.text),
      state: content.state,
      buttons: content.buttons.map(({ title, line }) => ({ title, line })),
    });
  }

  private create(): vscode.WebviewPanel {
    const panel = vscode.window.createWebviewPanel(
      "termlsp.answer",
      "termlsp",
      { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
      { enableScripts: true, enableFindWidget: true, localResourceRoots: [this.media] },
    );
    const { webview } = panel;
    const nonce = randomUUID();
    const address = (name: string) => webview.asWebviewUri(vscode.Uri.joinPath(this.media, name)).toString();
    const policy = `default-src 'none'; style-src ${webview.cspSource}; script-src 'nonce-${nonce}'`;
    webview.html = `<!DOCTYPE html>
      <meta charset="utf-8">
      <meta http-equiv="Content-Security-Policy" content="${policy}">
      <link rel="stylesheet" href="${address("page.css")}">
      <header></header><main></main><p role="status"></p><footer></footer>
      <script nonce="${nonce}" src="${address("page.js")}"></script>`;
    webview.onDidReceiveMessage((message: "ready" | { version: number; index: number }) => {
      if (!this.content) return;
      if (message === "ready") this.show(this.content);
      else if (message.version === this.version) this.content.buttons[message.index]?.press();
    });
    panel.onDidDispose(() => {
      this.panel = undefined;
      this.closing.fire();
    });
    return panel;
  }
}
