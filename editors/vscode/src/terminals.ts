import * as vscode from "vscode";
import type { Connection } from "./connection";
import { logError } from "./messages";
import { Observed } from "./observed";
import { ancestorsOf } from "./processes";
import type { Start } from "./protocol";
import { Run, startOf } from "./run";
import type { Server } from "./server";
import { eventually } from "./waiting";

const hasShell = (terminal: vscode.Terminal) => !("pty" in terminal.creationOptions);

/** Pairs VS Code's terminals with the server's. */
export class Terminals {
  private readonly observed = new Map<vscode.Terminal, Observed>();
  private readonly runs = new Map<vscode.Terminal, Run>();
  /** The commands that were running before a reload, and that VS Code is about to announce without their lines. */
  private readonly expected = new Map<vscode.Terminal, Start>();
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
      window.onDidStartTerminalShellExecution(({ terminal, execution }) => { this.begin(terminal, execution); }),
      window.onDidEndTerminalShellExecution(({ terminal, exitCode }) => { this.end(terminal, exitCode ?? null); }),
      window.onDidChangeTerminalShellIntegration(({ terminal, shellIntegration: { cwd } }) =>
        cwd && this.observed.get(terminal)?.moved(cwd)),
      window.onDidCloseTerminal((terminal) => {
        this.end(terminal, null);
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
      for (const observed of this.observed.values()) observed.detach();
      // A `termlsp shell` tells the next server of its commands itself.
      for (const terminal of this.runs.keys()) {
        void this.wrapperIn(terminal).then((id) => { if (id) this.end(terminal, null); });
      }
      this.observed.clear();
      this.wrapped.clear();
    });
  }

  private observe(terminal: vscode.Terminal): Observed | undefined {
    const { connection } = this.server;
    if (connection && !this.observed.has(terminal) && hasShell(terminal)) {
      const observed = new Observed(connection, terminal);
      this.observed.set(terminal, observed);
      const run = this.runs.get(terminal);
      if (this.server.keepsCrashing) run?.forgetOutput(); // That output may be the cause.
      if (run) observed.follow(run);
    }
    return this.observed.get(terminal);
  }

  private begin(terminal: vscode.Terminal, execution: vscode.TerminalShellExecution): void {
    this.end(terminal, null);
    const start = this.expected.get(terminal) ?? startOf(execution);
    this.expected.delete(terminal);
    if (!start || !hasShell(terminal)) return;
    const observed = this.observe(terminal);
    const run = new Run(start, execution, terminal);
    this.runs.set(terminal, run);
    observed?.follow(run);
  }

  private end(terminal: vscode.Terminal, exitCode: number | null): void {
    this.runs.get(terminal)?.end(exitCode);
    this.runs.delete(terminal);
  }

  /** Takes the next command that VS Code announces in a terminal for this one. It fails if none is announced. */
  async resume(terminal: vscode.Terminal, start: Start, announce: () => Promise<void>): Promise<void> {
    this.expected.set(terminal, start);
    try {
      await announce();
      await eventually("the command to be announced again", () => !this.expected.has(terminal));
    } finally {
      this.expected.delete(terminal);
    }
  }

  /** Whether a command is running in a terminal, and its output is being read. */
  isFollowed(terminal: vscode.Terminal): boolean {
    return this.runs.has(terminal);
  }

  /** Finds the shell and the running command of the ordinary terminal that the server knows by an id. */
  observedAs(terminalId: string): { pid?: number; run?: Run } | undefined {
    const [terminal, observed] = [...this.observed].find(([, { knownId }]) => knownId === terminalId) ?? [];
    return terminal && { pid: observed?.pid, run: this.runs.get(terminal) };
  }

  private async focus(terminal?: vscode.Terminal): Promise<void> {
    const terminalId = await this.idOf(terminal);
    if (terminalId) await this.server.connection?.notify("terminal/didFocus", { terminalId });
  }

  /** The id under which a terminal's commands are reported: that of a `termlsp shell` in it, else its own. */
  async idOf(terminal?: vscode.Terminal): Promise<string | undefined> {
    const observed = terminal && this.observed.get(terminal);
    if (!observed) return undefined;
    return (await this.wrapperIn(terminal)) ?? observed.id;
  }

  private async wrapperIn(terminal: vscode.Terminal): Promise<string | undefined> {
    const wrapped = [...this.wrapped];
    const pid = await terminal.processId;
    for (const [id, ancestors] of wrapped) {
      if (pid && (await ancestors).includes(pid)) return id;
    }
    return undefined;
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
    if (this.runs.has(terminal)) throw new Error("the terminal is not at a prompt");
    observed.type(line, execute);
  }
}
