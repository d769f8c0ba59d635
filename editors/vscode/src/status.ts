import * as vscode from "vscode";
import type { Check, Command, Fix } from "./protocol";
import type { Server } from "./server";
import { label, oneLine } from "./text";
import type { Unfollowed } from "./unfollowed";

// These exit codes are no failures. They come from Ctrl-C, a broken pipe, and Ctrl-Z on macOS and on Linux.
const interruptions = [130, 141, 146, 148];

export function failed({ exitCode }: Command): boolean {
  return exitCode !== null && exitCode !== 0 && !interruptions.includes(exitCode);
}

/** The icons of the states of a check that are worth showing. */
const checkIcons: Record<string, string | undefined> = { running: "sync~spin", passed: "pass", failed: "error" };

/**
 * The status bar item. It shows how the newest check stands. Any other failure takes its place, until that
 * terminal starts its next command or closes. It shows the commands that are not followed, beside a failure only as
 * an icon.
 */
export class Status {
  failure?: Command;
  private fix?: Fix;
  private check?: Check;
  private readonly item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Left, 40);

  constructor(
    context: vscode.ExtensionContext,
    private readonly server: Server,
    private readonly unfollowed: Unfollowed,
  ) {
    this.item.name = "termlsp";
    context.subscriptions.push(
      this.item,
      server.onDidChange(() => { this.draw(); }),
      unfollowed.onDidChange(() => { this.draw(); }),
      server.onWillStart((connection) => {
        connection.on("terminal/didStartCommand", ({ terminalId }) => {
          if (terminalId === this.failure?.terminalId) this.set(undefined);
        });
        connection.on("terminal/didExecuteCommand", (command) => {
          if (command.origin === "agent") return;
          if (failed(command)) this.set(command);
          // The earlier commands of a `termlsp shell` that has just linked come without their starts.
          else if (command.terminalId === this.failure?.terminalId) this.set(undefined);
        });
        connection.on("quickFix/didFind", ({ commandId, fixes }) => {
          if (commandId === this.failure?.id) this.set(this.failure, fixes[0]);
        });
        connection.on("terminal/didClose", ({ id }) => {
          if (id === this.failure?.terminalId) this.set(undefined);
        });
        connection.on("check/didChange", (check) => {
          const isNew = check.commandId !== this.check?.commandId;
          this.check = check;
          // A newer check is the news, though a watcher's further reports are not.
          if (isNew && check.commandId !== this.failure?.id) this.set(undefined);
          this.draw();
        });
        connection.onDidEnd(() => {
          this.check = undefined;
          this.set(undefined);
        });
      }),
    );
  }

  dismiss(commandId?: string): void {
    if (!commandId || commandId === this.failure?.id) this.set(undefined);
  }

  private set(failure?: Command, fix?: Fix): void {
    this.failure = failure;
    this.fix = fix;
    this.draw();
  }

  private draw(): void {
    const { item, failure, fix, check, server: { problem } } = this;
    const icon = checkIcons[check?.state ?? ""];
    const isOwnFailure = failure?.id === check?.commandId && !fix;
    const showsCheck = check && icon && (!failure || isOwnFailure);
    const isBad = problem ?? (showsCheck ? check.state === "failed" : failure);
    const { names } = this.unfollowed;
    item.backgroundColor = isBad ? new vscode.ThemeColor("statusBarItem.warningBackground") : undefined;
    if (problem) {
      item.text = "$(debug-disconnect) termlsp";
      item.tooltip = `${problem}\nClick to try again.`;
      item.command = "termlsp.restart";
    } else if (names.length > 0 && !isBad) {
      const subject = names.length > 1 ? `${names.length} commands` : label(names.join(), 30);
      item.text = `$(eye-closed) ${subject}: not followed`;
      item.tooltip = `${names.map((name) => oneLine(name, 300)).join("\n")}\n` +
        "Since the window was reloaded, termlsp does not see this output. Click to restart.";
      item.command = "termlsp.restartUnfollowed";
    } else if (showsCheck) {
      item.text = `$(${icon}) ${label(check.commandLine, 30)}: ${check.text}`;
      item.tooltip = `${oneLine(check.commandLine, 300)}\nClick to run the last check again.`;
      item.command = "termlsp.rerun";
    } else if (failure) {
      const hint = fix ? ` $(lightbulb) ${label(fix.terminalCommand ?? fix.title, 30)}` : "";
      item.text = `$(error) ${label(failure.commandLine, 30)}${hint}`;
      item.tooltip = `${oneLine(failure.commandLine, 300)}\n` +
        `Failed with exit code ${String(failure.exitCode)}. Click for fixes.`;
      item.command = { title: "Fix", command: "termlsp.showFixes", arguments: [failure] };
    } else {
      item.text = "$(terminal) termlsp";
      item.tooltip = "termlsp is watching your terminals. Click for its commands.";
      item.command = { title: "Commands", command: "workbench.action.quickOpen", arguments: [">termlsp: "] };
    }
    if (names.length > 0 && isBad && !problem) item.text += " $(eye-closed)";
    item.show();
  }
}
