import { PassThrough } from "node:stream";
import { stripVTControlCharacters } from "node:util";
import * as vscode from "vscode";
import { logError } from "./messages";
import type { Start } from "./protocol";

/** How much of a command's output is kept for a server that starts later. A server reads no more for a build. */
const maxKeptLength = 1 << 20;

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

/** Describes the command that VS Code says has started, unless it is none. */
export function startOf(execution: vscode.TerminalShellExecution): Start | undefined {
  const { value: commandLine, confidence, isTrusted } = execution.commandLine;
  // Where the shell names no command, VS Code reads one off the screen.
  // It may then get a line that was abandoned with Ctrl-C, or a line together with its output.
  const isCertain = confidence === vscode.TerminalShellExecutionCommandLineConfidence.High;
  const misread = !isCertain && /\n|\^C$/.test(commandLine);
  if (misread || commandLine.trim() === "") return undefined;
  return { commandLine, cwd: execution.cwd?.fsPath ?? "", vouched: isTrusted && isCertain };
}

// eslint-disable-next-line no-control-regex -- they are the marks of a shell's integration
const marks = /\x1b\][^\x07\x1b]*(\x07|\x1b\\)/g;

/** A command in one of VS Code's terminals. It outlasts a server, so that the next can take it over. */
export class Run {
  private readonly kept: string[] = [];
  private keptLength = 0;
  private reader?: PassThrough;
  private hasPrinted = false;
  private readonly printing = Promise.withResolvers<undefined>();
  private readonly ending = Promise.withResolvers<number | null>();
  private readonly drained: Promise<void>;
  /** Settles when the command first prints something that a person could see. */
  readonly printed = this.printing.promise;
  readonly exitCode = this.ending.promise;

  /** This must be called in the handler of the start event. */
  constructor(
    readonly start: Start,
    execution: vscode.TerminalShellExecution,
    terminal: vscode.Terminal,
  ) {
    const taken = this.take(readFromStart(execution)).catch(logError);
    // The output of a terminal that is killed never ends, so it is not waited for then.
    this.drained = this.exitCode.then(() => (terminal.exitStatus ? undefined : taken));
  }

  end(exitCode: number | null): void {
    this.ending.resolve(exitCode);
  }

  /** Gives the output that has been kept, and then the rest. Any earlier reader gets no more. */
  read(): AsyncIterable<string> {
    const reader = new PassThrough({ objectMode: true });
    this.reader?.end();
    this.reader = reader;
    for (const text of this.kept) reader.write(text);
    void this.drained.then(() => reader.end());
    return reader;
  }

  forgetOutput(): void {
    this.kept.length = 0;
    this.keptLength = 0;
  }

  private async take(output: AsyncIterable<string>): Promise<void> {
    for await (const text of output) {
      this.keep(text);
      if (this.reader?.writable) this.reader.write(text);
      this.hasPrinted ||= stripVTControlCharacters(text.replace(marks, "")).trim() !== "";
      if (this.hasPrinted) this.printing.resolve(undefined);
    }
  }

  private keep(text: string): void {
    this.kept.push(text);
    this.keptLength += text.length;
    while (this.keptLength > maxKeptLength && this.kept.length > 1) this.keptLength -= this.kept.shift()?.length ?? 0;
  }
}
