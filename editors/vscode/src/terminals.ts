import * as vscode from "vscode";
import { ancestorsOf } from "./ancestry";
import type { Connection } from "./connection";
import { logError } from "./messages";
import { Observed } from "./observed";
import type { Server } from "./server";

/** Pairs VS Code's terminals with the server's. */
export class Terminals {
  private readonly observed = new Map<vscode.Terminal, Observed>();
  /** The processes above each `termlsp shell`, one of which may be a terminal of ours. */
  private readonly wrapped = new Map<string, Promise<number[]>>();

  constructor(
    context: vscode.ExtensionContext,
    private readonly server: Server,
  ) {
    const { window } = vscode;
    context.subscriptions.push(
      server.onWillStart((connection) => { this.listen(connection); }),
      server.onDidChange(() => {
        for (const terminal of window.terminals) this.observe(terminal);
        this.focus(window.activeTerminal).catch(logError);
      }),
      window.onDidOpenTerminal((terminal) => this.observe(terminal)),
      window.onDidChangeActiveTerminal((terminal) => this.focus(terminal).catch(logError)),
      window.onDidStartTerminalShellExecution((event) => this.observe(event.terminal)?.began(event.execution)),
      window.onDidEndTerminalShellExecution((event) =>
        this.observed.get(event.terminal)?.ended(event.exitCode ?? null)),
      window.onDidChangeTerminalShellIntegration(({ terminal, shellIntegration: { cwd } }) =>
        cwd && this.observed.get(terminal)?.moved(cwd)),
      window.onDidCloseTerminal((terminal) => {
        this.observed.get(terminal)?.closed();
        this.observed.delete(terminal);
      }),
    );
  }

  private listen(connection: Connection): void {
    connection.on("terminal/didOpen", ({ id, kind, pid, agent }) => {
      if (kind === "wrapped" && pid && !agent) this.wrapped.set(id, ancestorsOf(pid));
    });
    connection.on("terminal/didClose", ({ id }) => this.wrapped.delete(id));
    connection.answer("terminal/sendText", async ({ terminalId, text, execute }) => {
      const terminal = await this.find((id) => id === terminalId);
      if (!terminal) throw new Error("the terminal has closed");
      this.type(terminal, text, execute);
      return null;
    });
    connection.onDidEnd(() => {
      for (const observed of this.observed.values()) observed.ended(null);
      this.observed.clear();
      this.wrapped.clear();
    });
  }

  private observe(terminal: vscode.Terminal): Observed | undefined {
    const { connection } = this.server;
    if (connection && !this.observed.has(terminal) && !("pty" in terminal.creationOptions)) {
      this.observed.set(terminal, new Observed(connection, terminal));
    }
    return this.observed.get(terminal);
  }

  private async focus(terminal?: vscode.Terminal): Promise<void> {
    const terminalId = await this.idOf(terminal);
    if (terminalId) await this.server.connection?.notify("terminal/didFocus", { terminalId });
  }

  /** The id under which a terminal's commands are reported: that of a `termlsp shell` in it, else its own. */
  async idOf(terminal?: vscode.Terminal): Promise<string | undefined> {
    const observed = terminal && this.observed.get(terminal);
    if (!observed) return undefined;
    const pid = await terminal.processId;
    for (const [id, ancestors] of this.wrapped) {
      if (pid && (await ancestors).includes(pid)) return id;
    }
    return observed.id;
  }

  private async find(matches: (id: string) => boolean): Promise<vscode.Terminal | undefined> {
    const terminals = [...this.observed.keys()];
    // A terminal that has not started has no id yet, and must not hold up the others.
    return Promise.any(terminals.map(async (terminal) => {
      if (matches((await this.idOf(terminal)) ?? "")) return terminal;
      throw new Error("another terminal");
    })).catch(() => undefined);
  }

  /** Shows the terminal of a command or a fix, whose ids start with their terminal's. */
  async reveal(id: string, preserveFocus: boolean): Promise<void> {
    (await this.find((terminalId) => id.startsWith(`${terminalId}-`)))?.show(preserveFocus);
  }

  type(terminal: vscode.Terminal, line: string, execute: boolean): void {
    const observed = this.observed.get(terminal);
    if (!observed) throw new Error("this terminal has no shell to type into");
    observed.type(line, execute);
  }
}
