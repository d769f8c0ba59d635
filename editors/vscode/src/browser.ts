import * as vscode from "vscode";
import type { WebPage } from "./protocol";
import type { Server } from "./server";
import { label, oneLine } from "./text";

interface Item extends vscode.QuickPickItem {
  accept: () => Promise<void>;
}

const iconOf = (page: WebPage) => (page.watched ? "$(eye)" : "$(globe)");
const shortened = (url: string) => url.replace(/^https?:\/\/|\/$/g, "");

/** Completes what people type for an address: a port alone, or a host with no scheme. */
function addressOf(typed: string): string {
  if (/^:?\d+(\/|$)/.test(typed)) return `http://localhost:${typed.replace(/^:/, "")}`;
  return typed.includes("://") ? typed : `http://${typed}`;
}

/** Offers the local addresses that commands have printed. The server opens them, and reports their errors. */
export class Browser {
  /** The newest is first. */
  private pages: WebPage[] = [];
  private readonly item = vscode.window.createStatusBarItem("page", vscode.StatusBarAlignment.Left, 39);

  constructor(
    context: vscode.ExtensionContext,
    private readonly server: Server,
  ) {
    this.item.name = "termlsp: Open and Watch";
    this.item.command = "termlsp.openAndWatch";
    context.subscriptions.push(
      this.item,
      server.onWillStart((connection) => {
        connection.on("page/didChange", ({ pages }) => { this.set(pages ?? []); });
        connection.onDidEnd(() => { this.set([]); });
      }),
    );
  }

  async openAndWatch(): Promise<void> {
    const [newest] = this.pages;
    if (!newest) return this.askForAddress();
    if (this.pages.length === 1 && !newest.watched) return this.watch(newest.url);
    const items: Item[] = this.pages.map((page) => ({
      label: `${iconOf(page)} ${label(page.url)}`,
      description: page.watched ? "Reload" : "Open and watch",
      detail: page.commandLine && label(page.commandLine),
      accept: () => this.watch(page.url),
    }));
    items.push({ label: "$(add) Another address…", accept: () => this.askForAddress() });
    if (this.pages.some((page) => page.watched)) {
      items.push({ label: "$(eye-closed) Stop watching", accept: () => this.stopWatching() });
    }
    const item = await vscode.window.showQuickPick(items, { title: "Which page?" });
    await item?.accept();
  }

  async stopWatching(): Promise<void> {
    const watched = this.pages.filter((page) => page.watched);
    if (watched.length === 0) throw new Error("no page is being watched");
    if (watched.length === 1) return this.close();
    const items: Item[] = watched.map(({ url }) => ({ label: label(url), accept: () => this.close(url) }));
    items.push({ label: "All of them", accept: () => this.close() });
    const item = await vscode.window.showQuickPick(items, { title: "Stop watching which page?" });
    await item?.accept();
  }

  private async askForAddress(): Promise<void> {
    const typed = await vscode.window.showInputBox({
      title: "Open and watch a page",
      prompt: "Its errors will appear in Problems.",
      placeHolder: "localhost:5173",
    });
    if (typed?.trim()) await this.watch(addressOf(typed.trim()));
  }

  private async watch(url: string): Promise<void> {
    const connection = await this.server.running();
    const opened = connection.execute("termlsp.watchPage", url);
    vscode.window.setStatusBarMessage(`$(sync~spin) Opening ${label(shortened(url), 30)}`, opened);
    await opened;
  }

  private async close(...urls: string[]): Promise<void> {
    const connection = await this.server.running();
    await connection.execute("termlsp.closePage", ...urls);
  }

  private set(oldestFirst: WebPage[]): void {
    this.pages = oldestFirst.toReversed();
    const page = this.pages.find(({ watched }) => watched) ?? this.pages[0];
    if (!page) {
      this.item.hide();
      return;
    }
    const others = this.pages.length > 1 ? ` +${this.pages.length - 1}` : "";
    this.item.text = `${iconOf(page)} ${label(shortened(page.url), 30)}${others}`;
    this.item.tooltip = page.watched
      ? `The errors of ${oneLine(page.url, 300)} appear in Problems.\nClick to reload it, or to stop.`
      : `Click to open ${oneLine(page.url, 300)}, and to see its errors in Problems.`;
    this.item.show();
  }
}
