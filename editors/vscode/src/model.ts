import { setTimeout } from "node:timers/promises";
import * as vscode from "vscode";
import { LSPErrorCodes, ResponseError } from "vscode-languageclient/node";
import type { Connection } from "./connection";
import { logError } from "./messages";
import type { Completion } from "./protocol";
import type { Server } from "./server";
import { userSetting } from "./settings";
import { failed } from "./status";
import { label, messageOf, oneLine } from "./text";

type Model = vscode.LanguageModelChat;

const setting = "editorModel";
const off = "off";
const justification = "termlsp sends the terminal output and the source that you ask it about, with secrets masked.";

/** A window that is smaller has no room for a failure together with its source. */
const minUsefulTokens = 8000;
/** A provider that is slow to list its models must not hold up a user who has a provider of their own. */
const maxListingMs = 3000;

const keyOf = (model: Model) => `${model.vendor}/${model.id}`;

/** The lower, the better. The API does not tell a price or the user's favourite, so the costly models are avoided by name. */
function rankOf(model: Model): number {
  if (model.maxInputTokens < minUsefulTokens) return 3;
  if (model.id === "auto") return 0;
  return /\b(mini|haiku|flash)\b/i.test(`${model.id} ${model.family}`) ? 1 : 2;
}

const bestOf = (models: Model[]) => models.toSorted((a, b) => rankOf(a) - rankOf(b))[0];

/** Lists the models. That sends nothing to them, and asks for no consent. */
async function listModels(): Promise<Model[]> {
  const lm = vscode.lm as Partial<typeof vscode.lm> | undefined; // Some forks of VS Code have none.
  return (await lm?.selectChatModels?.()) ?? [];
}

async function findModel(): Promise<Model | undefined> {
  const chosen = userSetting(setting);
  if (chosen === off) return undefined;
  const models = await listModels();
  // No other stands in for the chosen one, which may have been chosen because it runs on this machine.
  return chosen ? models.find((model) => keyOf(model) === chosen) : bestOf(models);
}

/** The server puts the model's name before this. */
function reasonOf(error: unknown): string {
  const detail = oneLine(messageOf(error), 300);
  switch (error instanceof vscode.LanguageModelError ? error.code : undefined) {
    case "NoPermissions":
      return "termlsp was not allowed to use this model. Ask again to allow it, or set a key of your own.";
    case "Blocked":
      return `the request was refused, perhaps because the quota is used up: ${detail}`;
    case "NotFound":
      return "this model is no longer available";
    default:
      return detail;
  }
}

/** Lends the server one of VS Code's language models. The server uses it only when the user asks, and has no provider. */
export class EditorModel {
  private model?: Model;
  /** Searches are numbered, so that a slow one does not undo a later one. */
  private searches = 0;
  private newestAnswered = 0;
  private readonly failing = new vscode.EventEmitter<void>();
  readonly onDidFail = this.failing.event;

  constructor(
    context: vscode.ExtensionContext,
    private readonly server: Server,
  ) {
    const lm = vscode.lm as Partial<typeof vscode.lm> | undefined;
    context.subscriptions.push(
      server.onWillStart((connection) => {
        connection.answer("model/complete", (completion, token) => this.complete(connection, completion, token));
        // Some releases never fire onDidChangeChatModels, and a failure is when a model will be wanted.
        connection.on("terminal/didExecuteCommand", (command) => {
          if (failed(command)) void this.findIfMissing();
        });
      }),
      server.onDidChange(() => this.refresh()),
      lm?.onDidChangeChatModels?.(() => this.refresh()) ?? vscode.Disposable.from(),
      vscode.extensions.onDidChange(() => this.refresh()),
      vscode.window.onDidChangeWindowState(({ focused }) => focused && this.findIfMissing()),
      vscode.workspace.onDidChangeConfiguration((event) =>
        event.affectsConfiguration(`termlsp.${setting}`) && this.refresh()),
    );
  }

  get isLent(): boolean {
    return this.model !== undefined;
  }

  /** Looks for a model that has come since the last look, as after the user has signed in. */
  async findIfMissing(): Promise<void> {
    if (!this.model) await Promise.race([this.refresh(), setTimeout(maxListingMs)]);
  }

  /** Lets the user choose the model, and returns whether there is one now. */
  async choose(): Promise<boolean> {
    const models = await listModels();
    const best = bestOf(models);
    const choices = [
      { value: "", label: "Automatic", description: best ? label(best.name) : "VS Code has no model now" },
      ...models.map((model) => ({ value: keyOf(model), label: label(model.name), description: label(keyOf(model)) })),
      { value: off, label: "None", description: "Never use VS Code's models" },
    ];
    const current = userSetting(setting) ?? "";
    const choice = await vscode.window.showQuickPick(
      choices.map((item) => (item.value === current ? { ...item, label: `${item.label} $(check)` } : item)),
      { title: "Which of VS Code's models?", placeHolder: "It is used only if you have set no provider of your own" },
    );
    if (!choice) return false;
    await vscode.workspace.getConfiguration("termlsp").update(setting, choice.value, vscode.ConfigurationTarget.Global);
    await this.refresh();
    return this.isLent;
  }

  private async refresh(): Promise<void> {
    const search = ++this.searches;
    const model = (await findModel().catch(logError)) ?? undefined;
    if (search < this.newestAnswered) return;
    this.newestAnswered = search;
    this.model = model;
    const description = model && { name: model.name, contextTokens: model.maxInputTokens };
    await this.server.connection?.notify("model/didChange", { model: description ?? null });
  }

  private async complete(connection: Connection, completion: Completion, token: vscode.CancellationToken) {
    const { model } = this;
    if (!model) throw new ResponseError(LSPErrorCodes.RequestFailed, "VS Code has no language model now.");
    // The stable API has no system role, and some providers refuse two messages of the user's in a row.
    const prompt = vscode.LanguageModelChatMessage.User(completion.messages.map(({ content }) => content).join("\n\n"));
    let whole = "";
    try {
      const reply = await model.sendRequest([prompt], { justification }, token);
      for await (const text of reply.text) {
        if (token.isCancellationRequested) break;
        whole += text;
        await connection.sendText(completion.partialResultToken, text);
      }
    } catch (error) {
      if (!token.isCancellationRequested) {
        this.failing.fire();
        void this.refresh(); // The model may have gone.
        throw new ResponseError(LSPErrorCodes.RequestFailed, reasonOf(error));
      }
    }
    if (token.isCancellationRequested) throw new ResponseError(LSPErrorCodes.RequestCancelled, "cancelled");
    return { text: whole };
  }
}
