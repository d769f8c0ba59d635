import * as vscode from "vscode";
import type { Connection } from "./connection";
import { logError } from "./messages";
import { typeable } from "./text";

/**
 * VS Code attaches a reader in a microtask, and so drops the output that came with the start
 * event: for an instant command, all of it. Running that one task at once keeps it.
 */
function readFromStart(execution: vscode.TerminalShellExecution): AsyncIterable<string> {
  const original = globalThis.queueMicrotask;
  globalThis.queueMicrotask = (task) => { task(); };
  try {
    return execution.read();
  } finally {
    globalThis.queueMicrotask = original;
  }
}

/** Relays one of VS Code's terminals to the server, in the order in which things happened. */
export class Observed {
  readonly id: Promise<string>;
  private queue: Promise<unknown>;
  private finish?: (exitCode: number | null) => void;

  constructor(
    private readonly connection: Connection,
    private readonly terminal: vscode.Terminal,
  ) {
    this.id = this.observe();
    this.queue = this.id.catch(logError);
  }

  private async observe(): Promise<string> {
    const pid = await this.terminal.processId;
    const params = { name: this.terminal.name, pid, cwd: this.terminal.shellIntegration?.cwd?.fsPath };
    return (await this.connection.request("terminal/observe", params)).id;
  }

  private enqueue(step: (terminalId: string) => Promise<unknown>): void {
    this.queue = this.queue.then(() => this.id).then(step).catch(logError);
  }

  private feed(terminalId: string, text: string): Promise<void> {
    return this.connection.notify("terminal/feed", { terminalId, data: Buffer.from(text).toString("base64") });
  }

  began(execution: vscode.TerminalShellExecution): void {
    this.ended(null);
    const { value: commandLine, confidence, isTrusted } = execution.commandLine;
    // Where the shell names no command, VS Code reads one off the screen.
    // It may then get a line that was abandoned with Ctrl-C, or a line together with its output.
    const isCertain = confidence === vscode.TerminalShellExecutionCommandLineConfidence.High;
    const misread = !isCertain && /\n|\^C$/.test(commandLine);
    if (misread || commandLine.trim() === "") return;
    const output = readFromStart(execution);
    const exitCode = new Promise<number | null>((resolve) => (this.finish = resolve));
    this.enqueue(async (terminalId) => {
      const cwd = execution.cwd?.fsPath ?? "";
      const vouched = isTrusted && isCertain;
      await this.connection.notify("terminal/beginCommand", { terminalId, commandLine, cwd, vouched });
      // The output of a terminal that is killed never ends, so it is not waited for then.
      const relayed = (async () => { for await (const text of output) await this.feed(terminalId, text); })();
      await Promise.race([relayed, exitCode.then(() => (this.terminal.exitStatus ? undefined : relayed))]);
      await this.connection.notify("terminal/endCommand", { terminalId, exitCode: await exitCode });
    });
  }

  ended(exitCode: number | null): void {
    this.finish?.(exitCode);
    this.finish = undefined;
  }

  /** The server sees no prompts, so without this it would type a fix in a directory that the shell has left. */
  moved(cwd: vscode.Uri): void {
    const escaped = cwd.fsPath.replace(/[\\;\p{Cc}]/gu, (c) => `\\x${c.charCodeAt(0).toString(16).padStart(2, "0")}`);
    this.enqueue((terminalId) => this.feed(terminalId, `\x1b]633;P;Cwd=${escaped}\x07`));
  }

  closed(): void {
    this.ended(null);
    this.enqueue((terminalId) => this.connection.request("terminal/close", { terminalId }));
  }

  type(line: string, execute: boolean): void {
    if (this.finish) throw new Error("the terminal is not at a prompt");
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
