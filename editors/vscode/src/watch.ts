import { StringDecoder } from "node:string_decoder";
import * as vscode from "vscode";
import type { Connection } from "./connection";
import { logError, showError } from "./messages";
import type { Terminal } from "./protocol";
import type { Server } from "./server";
import { label } from "./text";

// The server answers the terminal's queries, so VS Code's own answers would arrive as keys.
// eslint-disable-next-line no-control-regex -- they are escape sequences
const emulatorReply = /^\x1b(\[[?>]?[\d;]*(\$y|[Rcn])$|[\]P])/;

/** Shows agents' terminals, and passes the user's keys to them. */
export class Watcher {
  private readonly agents = new Map<string, Terminal>();
  private readonly views = new Map<string, vscode.Terminal>();

  constructor(private readonly server: Server) {
    server.onWillStart((connection) => {
      connection.on("terminal/didOpen", (terminal) => terminal.agent && this.agents.set(terminal.id, terminal));
      connection.on("terminal/didClose", ({ id }) => this.agents.delete(id));
      connection.onDidEnd(() => {
        for (const view of this.views.values()) view.dispose();
        this.agents.clear();
        this.views.clear();
      });
    });
  }

  async watch(): Promise<void> {
    const connection = await this.server.running();
    const items = [...this.agents.values()]
      .map(({ id, name, cwd }) => ({ id, label: label(name), description: label(cwd) }));
    if (items.length === 0) throw new Error("no agent has a terminal open");
    const item = items.length === 1 ? items[0] : await vscode.window.showQuickPick(items, { title: "Which terminal?" });
    if (!item) return;
    const view = this.views.get(item.id) ?? vscode.window.createTerminal({
      name: "agent",
      iconPath: new vscode.ThemeIcon("hubot"),
      isTransient: true,
      pty: mirror(connection, item.id, () => this.views.delete(item.id)),
    });
    this.views.set(item.id, view);
    view.show();
  }
}

function mirror(connection: Connection, terminalId: string, closed: () => void): vscode.Pseudoterminal {
  const screen = new vscode.EventEmitter<string>();
  const decoder = new StringDecoder();
  const remark = (text: string) => { screen.fire(`\r\n\x1b[2m[${text}]\x1b[m\r\n`); };
  const listeners = vscode.Disposable.from(
    connection.on("terminal/didWriteData", (batch) => {
      if (batch.terminalId !== terminalId) return;
      if (batch.droppedBytes) remark(`${batch.droppedBytes} bytes were skipped`);
      screen.fire(decoder.write(Buffer.from(batch.data ?? "", "base64")));
    }),
    connection.on("terminal/didClose", ({ id }) => {
      if (id === terminalId) remark("the agent's terminal has closed");
    }),
  );
  return {
    onDidWrite: screen.event,
    open() {
      connection.request("terminal/buffer", { terminalId }).then(({ text }) => {
        screen.fire(text.replaceAll("\n", "\r\n"));
        return connection.request("terminal/subscribe", { terminalId, format: "raw" });
      }).catch(showError);
    },
    handleInput(text) {
      if (!emulatorReply.test(text)) connection.request("terminal/write", { terminalId, text }).catch(logError);
    },
    close() {
      closed();
      listeners.dispose();
      connection.request("terminal/unsubscribe", { terminalId }).catch(logError);
    },
  };
}
