// Stands in for the other extensions of a user: a language server, and a provider of language models.
// The scenarios call its methods through test/standin.mts.
import { renameSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { homedir } from "node:os";
import { json } from "node:stream/consumers";
import * as vscode from "vscode";

export interface Mark {
  /** The line from 1, and the first and the last column from 0. */
  place: [number, number, number];
  severity: "Error" | "Warning" | "Hint";
  message: string;
  code?: string;
}

/** The API for providers is newer than the typings. */
interface Registry {
  registerLanguageModelChatProvider(vendor: string, provider: object): vscode.Disposable;
}

const marks = vscode.languages.createDiagnosticCollection("standin");
const modelsChanged = new vscode.EventEmitter<void>();
let modelIds: string[] = [];
const exhausted = new Set<string>();
let reply = "";
let gate = Promise.withResolvers<undefined>();
let diagnosticEvents = 0;
const prompts: { model: string; text: string }[] = [];

const provider = {
  onDidChangeLanguageModelChatInformation: modelsChanged.event,
  provideLanguageModelChatInformation: () => modelIds.map((id) => ({
    id,
    name: `Stand-in ${id}`,
    family: id,
    version: "1",
    maxInputTokens: 100_000,
    maxOutputTokens: 4000,
    capabilities: {},
    requiresAuthorization: true, // VS Code then asks for consent, as it does for Copilot's models.
  })),
  provideTokenCount: () => 1,
  async provideLanguageModelChatResponse(
    { id }: { id: string },
    messages: { content: vscode.LanguageModelTextPart[] }[],
    _options: unknown,
    progress: vscode.Progress<vscode.LanguageModelTextPart>,
  ) {
    prompts.push({ model: id, text: messages.flatMap(({ content }) => content.map(({ value }) => value)).join("\n") });
    if (exhausted.has(id)) throw vscode.LanguageModelError.Blocked("no requests are left this month");
    progress.report(new vscode.LanguageModelTextPart(reply.slice(0, 12)));
    await gate.promise;
    progress.report(new vscode.LanguageModelTextPart(reply.slice(12)));
  },
};

function diagnosticOf({ place: [line, start, end], severity, message, code }: Mark): vscode.Diagnostic {
  const range = new vscode.Range(line - 1, start, line - 1, end);
  const diagnostic = new vscode.Diagnostic(range, message, vscode.DiagnosticSeverity[severity]);
  diagnostic.source = "standin";
  diagnostic.code = code;
  return diagnostic;
}

const methods = {
  mark(file: string, list: Mark[]) {
    marks.set(vscode.Uri.file(file), list.map(diagnosticOf));
  },
  /** The messages that termlsp shows for a file. */
  shown: (file: string) => vscode.languages.getDiagnostics(vscode.Uri.file(file))
    .filter(({ source }) => source === "termlsp").map(({ message }) => message),
  diagnosticEvents: () => diagnosticEvents,
  offerModels(ids: string[]) {
    modelIds = ids;
    modelsChanged.fire();
  },
  exhaust(id: string) {
    exhausted.add(id);
  },
  /** The reply stops after its first 12 characters, until it is released. */
  script(text: string) {
    reply = text;
    gate = Promise.withResolvers();
  },
  release() {
    gate.resolve(undefined);
  },
  prompts: () => prompts,
  /** Sends keys that the editor would keep for itself. */
  press(keys: string) {
    vscode.window.activeTerminal?.sendText(keys, false);
  },
};

export type Methods = typeof methods;

export function activate(): void {
  (vscode.lm as unknown as Registry).registerLanguageModelChatProvider("standin", provider);
  vscode.languages.onDidChangeDiagnostics(() => diagnosticEvents++);
  const server = createServer((request, response) => {
    void json(request).then((call) => {
      const [name, ...args] = call as [keyof Methods, ...unknown[]];
      const result: unknown = Reflect.apply(methods[name].bind(methods), undefined, args);
      response.end(JSON.stringify({ result }));
    });
  });
  server.listen(0, "127.0.0.1", () => {
    const file = `${homedir()}/standin.port`;
    writeFileSync(`${file}.new`, String((server.address() as AddressInfo).port));
    renameSync(`${file}.new`, file);
  });
}
