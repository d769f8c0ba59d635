import * as vscode from "vscode";
import { foregroundJob } from "./processes";
import type { Start } from "./protocol";
import type { Terminals } from "./terminals";
import { label, typeable } from "./text";
import { eventually } from "./waiting";

interface Item extends vscode.QuickPickItem {
  terminal: vscode.Terminal;
  start?: Start;
}

function itemOf(terminal: vscode.Terminal, start?: Start): Item {
  const name = label(terminal.name);
  if (!start || !typeable(start.commandLine)) {
    return { terminal, label: `$(terminal) ${name}`, detail: "Shows the terminal, for you to restart its command." };
  }
  const then = mayRun(terminal, start) ? "runs this line again" : "inserts this line";
  return {
    terminal,
    start,
    label: `$(debug-restart) ${label(start.commandLine)}`,
    description: name,
    detail: `Presses Ctrl-C, and ${then}.`,
  };
}

/** A line that has changed the shell's directory would do something else the second time. */
function mayRun(terminal: vscode.Terminal, { vouched, cwd }: Start): boolean {
  return vouched && terminal.shellIntegration?.cwd?.fsPath === vscode.Uri.file(cwd).fsPath;
}

/** The commands that could not be followed after a reload, and the offer to restart them. */
export class Unfollowed {
  private readonly commands = new Map<vscode.Terminal, Start | undefined>();
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;

  constructor(
    context: vscode.ExtensionContext,
    private readonly terminals: Terminals,
  ) {
    context.subscriptions.push(
      vscode.window.onDidStartTerminalShellExecution(({ terminal }) => { this.remove(terminal); }),
      vscode.window.onDidCloseTerminal((terminal) => { this.remove(terminal); }),
    );
  }

  /** The commands' lines, or for a line that is not known its terminal's name. */
  get names(): string[] {
    return Array.from(this.commands, ([terminal, start]) => start?.commandLine ?? terminal.name);
  }

  add(terminal: vscode.Terminal, start?: Start): void {
    if (!vscode.window.terminals.includes(terminal)) return;
    this.commands.set(terminal, start);
    this.changed.fire();
  }

  private remove(terminal: vscode.Terminal): void {
    if (this.commands.delete(terminal)) this.changed.fire();
  }

  /** Asks even if there is only one, so that no line runs which the user has not seen. */
  async offerRestart(): Promise<void> {
    if (this.commands.size === 0) throw new Error("no running command is known to need a restart");
    const item = await vscode.window.showQuickPick(
      Array.from(this.commands, ([terminal, start]) => itemOf(terminal, start)),
      { title: "Not followed since the window was reloaded" },
    );
    item?.terminal.show();
    if (item?.start && this.commands.has(item.terminal)) await this.restart(item.terminal, item.start);
  }

  private async restart(terminal: vscode.Terminal, start: Start): Promise<void> {
    const shouldRun = mayRun(terminal, start);
    const pid = await terminal.processId;
    // VS Code announces a start, and its end, when a command that it has not seen start ends.
    const wasAnnounced = () => !this.commands.has(terminal);
    const hasStopped = async () => (pid ? foregroundJob(pid).then((job) => !job, wasAnnounced) : wasAnnounced());
    terminal.sendText("\x03", false);
    await eventually("the command to stop", async () => (await hasStopped()) && !this.terminals.isFollowed(terminal));
    this.remove(terminal);
    this.terminals.type(terminal, start.commandLine, shouldRun);
  }
}
