import * as vscode from "vscode";
import { ResponseError } from "vscode-languageclient/node";
import { messageOf } from "./text";

export const log = vscode.window.createOutputChannel("termlsp", { log: true });

/** A button's title, and the command that it runs with its arguments. */
export type Buttons = Record<string, [string, ...unknown[]]>;

export function showMessage(level: "Information" | "Warning" | "Error", text: string, buttons: Buttons = {}): void {
  const unlinked = text.replaceAll("](", "] ("); // A link in a notification could run a command.
  void vscode.window[`show${level}Message`](unlinked, ...Object.keys(buttons)).then((choice) => {
    const command = buttons[choice ?? ""];
    return command && vscode.commands.executeCommand(...command);
  });
}

export function lacksModel(error: unknown): boolean {
  return error instanceof ResponseError && (error.data as { reason?: string } | undefined)?.reason === "noProvider";
}

export function showError(error: unknown): void {
  showMessage("Warning", `termlsp: ${messageOf(error)}`);
}

/** For work that nobody asked for, and whose failure therefore deserves no notification. */
export function logError(error: unknown): void {
  log.warn(messageOf(error));
}
