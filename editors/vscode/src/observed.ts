import type * as vscode from "vscode";
import type { Connection } from "./connection";
import { logError } from "./messages";
import type { Run } from "./run";
import { typeable } from "./text";

/** Relays one of VS Code's terminals to the server, in the order in which things happened. */
export class Observed {
  readonly id: Promise<string>;
  /** These two are set once the server has answered. */
  knownId?: string;
  pid?: number;
  private queue: Promise<unknown>;
  private isDetached = false;

  constructor(
    private readonly connection: Connection,
    private readonly terminal: vscode.Terminal,
  ) {
    this.id = this.observe();
    this.queue = this.id.catch(logError);
  }

  private async observe(): Promise<string> {
    this.pid = await this.terminal.processId;
    const params = { name: this.terminal.name, pid: this.pid, cwd: this.terminal.shellIntegration?.cwd?.fsPath };
    const { id } = await this.connection.request("terminal/observe", params);
    this.knownId = id;
    return id;
  }

  private enqueue(step: (terminalId: string) => Promise<unknown>): void {
    this.queue = this.queue.then(() => this.id).then(step).catch(logError);
  }

  private feed(terminalId: string, text: string): Promise<void> {
    return this.connection.notify("terminal/feed", { terminalId, data: Buffer.from(text).toString("base64") });
  }

  follow(run: Run): void {
    const output = run.read();
    this.enqueue(async (terminalId) => {
      await this.connection.notify("terminal/beginCommand", { terminalId, ...run.start });
      for await (const text of output) {
        if (this.isDetached) return;
        await this.feed(terminalId, text);
      }
      if (this.isDetached) return;
      await this.connection.notify("terminal/endCommand", { terminalId, exitCode: await run.exitCode });
    });
  }

  /** Stops relaying, because the server has gone. */
  detach(): void {
    this.isDetached = true;
  }

  /** The server sees no prompts, so without this it would type a fix in a directory that the shell has left. */
  moved(cwd: vscode.Uri): void {
    const escaped = cwd.fsPath.replace(/[\\;\p{Cc}]/gu, (c) => `\\x${c.charCodeAt(0).toString(16).padStart(2, "0")}`);
    this.enqueue((terminalId) => this.feed(terminalId, `\x1b]633;P;Cwd=${escaped}\x07`));
  }

  closed(): void {
    this.enqueue((terminalId) => this.connection.request("terminal/close", { terminalId }));
  }

  type(line: string, execute: boolean): void {
    if (!typeable(line)) throw new Error("the line holds control or invisible characters, so it is not typed");
    this.terminal.show(execute); // A line that runs needs no key, so the focus stays where it is.
    // VS Code does not say what is on the prompt. Ctrl-E Ctrl-U cuts it, and Ctrl-Y brings it back.
    if (/^(bash|zsh|fish|gitbash|wsl)$/.test(this.terminal.state.shell ?? "")) {
      this.terminal.sendText(`\x05\x15${line}`, execute);
    } else if (execute && this.terminal.shellIntegration) {
      this.terminal.shellIntegration.executeCommand(line); // This clears the prompt itself.
    } else {
      this.terminal.sendText(line, false);
    }
  }
}
