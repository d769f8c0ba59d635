import * as vscode from "vscode";
import {
  CloseAction, ErrorAction, LanguageClient, ProgressType, RevealOutputChannelOn,
} from "vscode-languageclient/node";
import type { Middleware, StaticFeature } from "vscode-languageclient/node";
import { log, logError } from "./messages";
import type { Notifications, Requests, ServerNotifications, ServerRequests } from "./protocol";

/** Logs its errors without showing them: the library would give one crash several notifications. */
class QuietClient extends LanguageClient {
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}

const extendedProtocol: StaticFeature = {
  fillClientCapabilities(capabilities) {
    capabilities.experimental = { termlsp: { checkStatus: true } };
  },
  initialize() {},
  getState: () => ({ kind: "static" }),
  clear() {},
};

/** The connection to one server process. The ids of its terminals and commands are not valid after a restart. */
export class Connection {
  private readonly client: LanguageClient;
  private readonly listeners = new Map<string, vscode.EventEmitter<unknown>>();
  private readonly ending = new vscode.EventEmitter<void>();
  readonly onDidEnd = this.ending.event;

  constructor(
    readonly binary: string,
    settings: object,
    middleware: Middleware,
    crashed: () => void,
  ) {
    this.client = new QuietClient("termlsp", "termlsp", { command: binary, args: ["--stdio"] }, {
      documentSelector: [{ scheme: "file" }],
      initializationOptions: settings,
      initializationFailedHandler: () => false,
      outputChannel: log,
      revealOutputChannelOn: RevealOutputChannelOn.Never,
      middleware,
      errorHandler: {
        error: () => ({ action: ErrorAction.Continue, handled: true }),
        closed: () => {
          crashed();
          return { action: CloseAction.DoNotRestart, handled: true };
        },
      },
    });
    this.client.registerFeature(extendedProtocol);
  }

  start(): Promise<void> {
    return this.client.start();
  }

  async stop(): Promise<void> {
    this.ending.fire();
    this.ending.dispose();
    await this.client.dispose().catch(logError);
  }

  /** A termlsp process with this environment shows this window all that it runs. */
  get environment(): Record<string, string> {
    const info = this.client.initializeResult?.serverInfo as { editorId?: string } | undefined;
    return { TERMLSP_EDITOR: info?.editorId ?? "" };
  }

  request<M extends keyof Requests>(
    method: M,
    params: Requests[M][0],
    token?: vscode.CancellationToken,
  ): Promise<Requests[M][1]> {
    return token ? this.client.sendRequest(method, params, token) : this.client.sendRequest(method, params);
  }

  /** Runs one of the server's commands, past the middleware. */
  execute(command: string, ...args: string[]): Promise<unknown> {
    return this.request("workspace/executeCommand", { command, arguments: args });
  }

  notify<M extends keyof Notifications>(method: M, params: Notifications[M]): Promise<void> {
    return this.client.sendNotification(method, params).catch(logError);
  }

  on<M extends keyof ServerNotifications>(
    method: M,
    listener: (params: ServerNotifications[M]) => void,
  ): vscode.Disposable {
    let emitter = this.listeners.get(method);
    if (!emitter) { // The client takes only one handler for a method, so the listeners share an emitter.
      emitter = new vscode.EventEmitter();
      this.listeners.set(method, emitter);
      this.client.onNotification(method, emitter.fire.bind(emitter));
    }
    return emitter.event(listener as (params: unknown) => void);
  }

  answer<M extends keyof ServerRequests>(
    method: M,
    handler: (params: ServerRequests[M][0], token: vscode.CancellationToken) => Promise<ServerRequests[M][1]>,
  ): void {
    this.client.onRequest(method, handler);
  }

  sendText(token: string, text: string): Promise<void> {
    return this.client.sendProgress(new ProgressType<{ text: string }>(), token, { text });
  }

  onText(token: string, listener: (piece: { text: string }) => void): vscode.Disposable {
    return this.client.onProgress(new ProgressType<{ text: string }>(), token, listener);
  }
}
