import * as vscode from "vscode";
import type { Command, Fix } from "./protocol";
import type { Server } from "./server";
import { label, oneLine } from "./text";

// These exit codes are no failures. They come from Ctrl-C, a broken pipe, and Ctrl-Z on macOS and on Linux.
const interruptions = [130, 141, 146, 148];

export function failed({ exitCode }: Command): boolean {
  return exitCode !== null && exitCode !== 0 && !interruptions.includes(exitCode);
}

/** The status bar item. It shows the last failure, until a command succeeds in that terminal or it closes. */
export class Status {
  failure?: Command;
  private fix?: Fix;
  private readonly item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Left, 40);

  constructor(
    context: vscode.ExtensionContext,
    private readonly server: Server,
  ) {
    this.item.name = "termlsp";
    context.subscriptions.push(
      this.item,
      server.onDidChange(() => { this.draw(); }),
      server.onWillStart((connection) => {
        connection.on("terminal/didExecuteCommand", (command) => {
          if (command.origin === "agent") return;
          if (failed(command)) this.set(command);
          else if (command.terminalId === this.failure?.terminalId) this.set(undefined);
        });
        connection.on("quickFix/didFind", ({ commandId, fixes }) => {
          if (commandId === this.failure?.id) this.set(this.failure, fixes[0]);
        });
        connection.on("terminal/didClose", ({ id }) => {
          if (id === this.failure?.terminalId) this.set(undefined);
        });
        connection.onDidEnd(() => { this.set(undefined); });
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
    const { item, failure, fix, server: { problem } } = this;
    item.backgroundColor = problem || failure ? new vscode.ThemeColor("statusBarItem.warningBackground") : undefined;
    if (problem) {
      item.text = "$(debug-disconnect) termlsp";
      item.tooltip = `${problem}\nClick to try again.`;
      item.command = "termlsp.restart";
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
    item.show();
  }
}
