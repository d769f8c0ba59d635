// The part of docs/protocol.md that the extension uses.
import type { Command as EditorCommand } from "vscode-languageclient/node";

export interface Terminal {
  id: string;
  name: string;
  kind: string;
  cwd: string;
  pid?: number;
  agent?: boolean;
}

export interface Command {
  id: string;
  terminalId: string;
  commandLine: string;
  cwd: string;
  exitCode: number | null;
  startedAt: string;
  endedAt?: string;
  origin: string;
}

export interface Start {
  commandLine: string;
  cwd: string;
  vouched: boolean;
}

export interface WebPage {
  url: string;
  commandLine?: string;
  watched: boolean;
}

export interface Fix {
  id: string;
  commandId: string;
  kind: string;
  title: string;
  description: string;
  relevance: string;
  source: string;
  terminalCommand?: string;
  shouldExecute?: boolean;
  command?: EditorCommand;
}

export interface Check {
  state: string;
  text: string;
  commandId: string;
  commandLine: string;
}

export interface Confirmation {
  command: string;
  cwd: string;
  assessment: { risk: string; reasons: string[] | null };
  reason?: string;
  mayRemember?: boolean;
}

export interface Approval {
  approved: boolean;
  remember?: "run" | "always";
}

export interface Reply {
  markdown: string;
  fixes?: Fix[];
}

interface TerminalRef {
  terminalId: string;
}

export interface Topic extends Partial<TerminalRef> {
  commandId?: string;
  text?: string;
}

interface Streamed {
  partialResultToken: string;
}

export interface Completion extends Streamed {
  messages: { role: string; content: string }[];
}

/** Each request's params and result. */
export interface Requests {
  "terminal/observe": [{ name: string; cwd?: string; pid?: number }, Terminal];
  "terminal/close": [TerminalRef, null];
  "terminal/write": [TerminalRef & { text: string }, null];
  "terminal/subscribe": [TerminalRef & { format: "raw" }, null];
  "terminal/unsubscribe": [TerminalRef, null];
  "terminal/buffer": [TerminalRef, { text: string }];
  "terminal/lastCommand": [Partial<TerminalRef>, Command | null];
  "terminal/context": [Partial<TerminalRef>, { markdown: string }];
  "quickFix/provide": [{ commandId: string; ai: boolean }, { fixes: Fix[]; aiError?: string }];
  "assist/explain": [Topic & Streamed, Reply];
  "assist/ask": [Partial<TerminalRef> & Streamed & { prompt: string }, Reply];
  "history/search": [{ query: string }, { commands: Command[] }];
  "workspace/executeCommand": [{ command: string; arguments: string[] }, unknown];
}

export interface Notifications {
  "terminal/beginCommand": TerminalRef & Start;
  "terminal/feed": TerminalRef & { data: string };
  "terminal/endCommand": TerminalRef & { exitCode: number | null };
  "terminal/didFocus": TerminalRef;
  "terminal/didChangeSelection": TerminalRef & { text: string | null };
  "model/didChange": { model: { name: string; contextTokens?: number } | null };
  "workspace/didChangeConfiguration": { settings: { termlsp: object } };
}

export interface ServerNotifications {
  "terminal/didOpen": Terminal;
  "terminal/didClose": Terminal;
  "terminal/didStartCommand": Command;
  "terminal/didExecuteCommand": Command;
  "terminal/didWriteData": TerminalRef & { data?: string; droppedBytes?: number };
  "quickFix/didFind": TerminalRef & { commandId: string; fixes: Fix[] };
  "check/didChange": Check;
  "page/didChange": { pages: WebPage[] | null };
}

export interface ServerRequests {
  "terminal/sendText": [TerminalRef & { text: string; execute: boolean }, null];
  "command/confirm": [Confirmation, Approval];
  "model/complete": [Completion, { text: string }];
}
