import * as vscode from "vscode";
import type { Connection } from "./connection";
import { isInteractive } from "./interactive";
import { logError } from "./messages";
import { argumentsOf, foregroundJob, isAlive, printTo } from "./processes";
import type { Command, Start } from "./protocol";
import type { Server } from "./server";
import type { Terminals } from "./terminals";
import type { Unfollowed } from "./unfollowed";
import { eventually } from "./waiting";

/** What is stored of a running command. Its line is not: the server's history has that, if it may be kept at all. */
interface Note {
  commandId: string;
  /** The ids that earlier servers gave the command, as long as their problems stand. */
  earlierIds: string[];
  isVouched: boolean;
  isInteractive: boolean;
}

const storageKey = "runningCommands";

/** The marks of shell integration for the end of a prompt, and for the start of a command's output. */
const startMarks = "\x1b]633;B\x07\x1b]633;C\x07";

/** After a longer time without this window, the terminal may be running another command, which may be private. */
const maxAbsenceMs = 120_000;

/**
 * Follows the commands that go on running through a reload of the window.
 *
 * VS Code gives an extension the output only of a command that it has seen start. So the marks of a start are
 * printed to that terminal once more. They are invisible, and the command does not get them.
 */
export class Survivors {
  /** By the process id of the terminal's shell, which a reload does not change. */
  private readonly notes: Map<number, Note>;
  /** The notes from before the reload, until their terminal has come back. */
  private readonly unclaimed: Map<number, Note>;
  private readonly listeners: vscode.Disposable;

  constructor(
    private readonly storage: vscode.Memento,
    private readonly server: Server,
    private readonly terminals: Terminals,
    private readonly unfollowed: Unfollowed,
  ) {
    const stored = storage.get<[number, Note][]>(storageKey, []);
    this.notes = new Map(stored.filter(([pid]) => isAlive(pid)));
    this.unclaimed = new Map(this.notes);
    this.listeners = vscode.Disposable.from(
      server.onWillStart((connection) => { this.listen(connection); }),
      server.onDidChange(() => {
        for (const terminal of vscode.window.terminals) this.claim(terminal).catch(logError);
      }),
      vscode.window.onDidOpenTerminal((terminal) => this.claim(terminal).catch(logError)),
    );
  }

  dispose(): void {
    this.listeners.dispose();
  }

  private listen(connection: Connection): void {
    const ended = (terminalId: string) => {
      const pid = this.terminals.observedAs(terminalId)?.pid;
      if (pid) this.store(pid, undefined);
    };
    const listeners = vscode.Disposable.from(
      connection.on("terminal/didStartCommand", (command) => { this.started(connection, command).catch(logError); }),
      connection.on("terminal/didExecuteCommand", ({ terminalId }) => { ended(terminalId); }),
      // A `termlsp shell` that takes a terminal's place finds the next server by itself.
      connection.on("terminal/didClose", ({ id }) => { ended(id); }),
    );
    // A server that stops ends every command, though they run on.
    connection.onDidEnd(() => { listeners.dispose(); });
  }

  private store(pid: number, note: Note | undefined): void {
    this.unclaimed.delete(pid);
    if (note) this.notes.set(pid, note);
    else this.notes.delete(pid);
    this.storage.update(storageKey, [...this.notes]).then(undefined, logError);
  }

  private async started(connection: Connection, command: Command): Promise<void> {
    const { pid, run } = this.terminals.observedAs(command.terminalId) ?? {};
    if (!pid || !run) return;
    const earlier = this.notes.get(pid);
    const earlierIds = earlier ? idsOf(earlier) : [];
    const note = {
      commandId: command.id,
      earlierIds,
      isVouched: run.start.vouched,
      isInteractive: isInteractive(command.commandLine),
    };
    this.store(pid, note);
    if (!earlier) return;
    // What an earlier server has found is the newest that is known, until the command says more.
    await run.printed;
    await dropProblems(connection, earlierIds);
    if (this.notes.get(pid) === note) this.store(pid, { ...note, earlierIds: [] });
  }

  private async claim(terminal: vscode.Terminal): Promise<void> {
    const pid = await terminal.processId;
    const note = pid && this.unclaimed.get(pid);
    const { connection } = this.server;
    if (!pid || !note || !connection) return;
    this.unclaimed.delete(pid);
    const start = await recall(connection, note);
    try {
      await this.follow(terminal, pid, start);
    } catch (error) {
      logError(error);
      if (!note.isInteractive) this.unfollowed.add(terminal, start);
      await dropProblems(connection, idsOf(note));
    }
  }

  private async follow(terminal: vscode.Terminal, pid: number, recalled?: Start): Promise<void> {
    await eventually("the terminal's shell integration", () => terminal.shellIntegration !== undefined);
    const job = await foregroundJob(pid);
    if (this.terminals.isFollowed(terminal)) return;
    if (!job) {
      this.store(pid, undefined);
      return;
    }
    // A line that the history does not have may be private, and the space keeps it so.
    const start = recalled ?? { commandLine: ` ${await argumentsOf(job).catch(() => "command")}`, cwd: "", vouched: false };
    await this.terminals.resume(terminal, start, () => printTo(pid, startMarks));
  }
}

const idsOf = (note: Note) => [...note.earlierIds, note.commandId];

async function dropProblems(connection: Connection, commandIds: string[]): Promise<void> {
  for (const id of commandIds) await connection.execute("termlsp.clear", id).catch(logError);
}

/** Finds a command's line in the history, where the last server has put it as it stopped. */
async function recall(connection: Connection, note: Note): Promise<Start | undefined> {
  const found = await connection.request("history/search", { query: "" }).catch(logError);
  const command = found?.commands.find(({ id }) => id === note.commandId);
  if (!command?.endedAt || Date.now() - Date.parse(command.endedAt) > maxAbsenceMs) return undefined;
  const isMasked = command.commandLine.includes("[REDACTED");
  return isMasked ? undefined : { commandLine: command.commandLine, cwd: command.cwd, vouched: note.isVouched };
}
