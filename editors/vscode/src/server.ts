import * as vscode from "vscode";
import type { Middleware } from "vscode-languageclient/node";
import { findBinary } from "./binary";
import { Connection } from "./connection";
import { log, logError, showMessage } from "./messages";
import { serverSettings } from "./settings";
import { messageOf } from "./text";

// A server that crashes this often is not started again, since it would only go on crashing.
const maxCrashes = 4;
const crashWindowMs = 180_000;

/** Keeps one server running, and says once why when it cannot. */
export class Server {
  connection?: Connection;
  problem?: string;
  private missing = false;
  private crashes: number[] = [];
  /** Restarts and changes of settings are chained to this promise, so that they happen one at a time. */
  private pending = Promise.resolve();
  private queued = false;
  private readonly starting = new vscode.EventEmitter<Connection>();
  private readonly changed = new vscode.EventEmitter<void>();
  /** Add handlers on this event, since wrapped terminals send messages as soon as the server is up. */
  readonly onWillStart = this.starting.event;
  readonly onDidChange = this.changed.event;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly middleware: Middleware,
  ) {
    context.subscriptions.push(
      context.secrets.onDidChange(() => { this.sendSettings(); }),
      vscode.workspace.onDidChangeConfiguration((event) => {
        if (event.affectsConfiguration("termlsp.path")) this.restart();
        else if (event.affectsConfiguration("termlsp")) this.sendSettings();
      }),
      // The command may have been the one that installs termlsp.
      vscode.window.onDidEndTerminalShellExecution(() => {
        if (this.missing) this.restart({ quietly: true });
      }),
    );
  }

  get keepsCrashing(): boolean {
    return this.recentCrashes().length > 1;
  }

  private recentCrashes(): number[] {
    return this.crashes.filter((time) => Date.now() - time < crashWindowMs);
  }

  /** Waits for any start, or change of settings, that is under way. */
  async running(): Promise<Connection> {
    await this.pending;
    if (!this.connection) throw new Error(this.problem ?? "the server is not running");
    return this.connection;
  }

  restart({ quietly = false } = {}): void {
    if (this.queued) return;
    this.queued = true;
    this.pending = this.pending.then(async () => {
      this.queued = false;
      await this.stop();
      try {
        this.connection = await this.start();
        this.problem = undefined;
      } catch (error) {
        this.problem = messageOf(error);
        if (!quietly) this.showProblem(this.problem);
      }
      this.changed.fire();
    });
  }

  sendSettings(): void {
    this.pending = this.pending.then(async () => {
      await this.connection?.notify("workspace/didChangeConfiguration", {
        settings: { termlsp: await serverSettings(this.context) },
      });
    }).catch(logError);
  }

  async stop(): Promise<void> {
    const old = this.connection;
    this.connection = undefined;
    await old?.stop();
  }

  private async start(): Promise<Connection> {
    this.missing = true;
    const binary = findBinary(this.context.extensionPath);
    this.missing = false;
    const connection: Connection = new Connection(binary, await serverSettings(this.context), this.middleware, () => {
      if (connection === this.connection) this.recover();
      else died.reject(new Error("it exited"));
    });
    const died = Promise.withResolvers<never>();
    this.starting.fire(connection);
    try {
      await Promise.race([connection.start(), died.promise]);
    } catch (error) {
      await connection.stop();
      throw new Error(`termlsp could not be started from ${binary}: ${messageOf(error)}`, { cause: error });
    }
    log.info(`Started ${binary}`);
    return connection;
  }

  private recover(): void {
    this.crashes = [...this.recentCrashes(), Date.now()];
    if (this.crashes.length < maxCrashes) {
      showMessage("Warning", "termlsp stopped unexpectedly, and is restarting.", { "Show Log": ["termlsp.showLog"] });
      this.restart();
      return;
    }
    this.problem = "termlsp keeps stopping, so it was not restarted.";
    this.showProblem(this.problem);
    void this.stop();
    this.changed.fire();
  }

  private showProblem(problem: string): void {
    log.error(problem);
    showMessage("Error", problem, {
      ...(this.missing ? { "Open Settings": ["termlsp.openSettings"] } : { "Show Log": ["termlsp.showLog"] }),
      Retry: ["termlsp.restart"],
    });
  }
}
