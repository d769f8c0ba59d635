import * as vscode from "vscode";

const isOurs = (diagnostic: vscode.Diagnostic) => diagnostic.source === "termlsp";

/** The language client keeps a diagnostic's `data`, though VS Code's type does not have it. */
const kindOf = (diagnostic: vscode.Diagnostic) => (diagnostic as { data?: { kind?: string } }).data?.kind;

function codeOf({ code }: vscode.Diagnostic): string | undefined {
  const value = typeof code === "object" ? code.value : code;
  return value?.toString().toLowerCase().replace(/^ts(?=\d+$)/, ""); // tsc's TS2322 is the editor's 2322.
}

/** Leaves only a text's words, since tools differ in their quotes and capitals. */
const wordsOf = (text: string) => ` ${(text.toLowerCase().match(/[\p{L}\p{N}_]+/gu) ?? []).join(" ")} `;

/** Checks that one message says all that the first line of another does. A single word would prove nothing. */
function repeats(whole: vscode.Diagnostic, part: vscode.Diagnostic): boolean {
  const words = wordsOf(part.message.split("\n", 1)[0] ?? "");
  return words.trim().includes(" ") && wordsOf(whole.message).includes(words);
}

/** Decides whether another source's diagnostic already tells the user what ours would. */
function isDouble(ours: vscode.Diagnostic, other: vscode.Diagnostic): boolean {
  const { line } = ours.range.start;
  const isOnLine = other.range.start.line <= line && line <= other.range.end.line;
  const isMilder = other.severity > ours.severity;
  if (!isOnLine || isMilder) return false;
  if (repeats(other, ours)) return true;
  // That a test has failed or a program has crashed is news, whatever a compiler or a linter thinks of the line.
  const kind = kindOf(ours);
  if (kind !== "compile" && kind !== "lint") return false;
  if (repeats(ours, other)) return true;
  const ourCode = codeOf(ours);
  const otherCode = codeOf(other);
  if (ourCode && otherCode) return ourCode === otherCode;
  // Two compilers, such as gcc and clangd, put one error in different words, but in the same place.
  const isCompileError = kind === "compile" && ours.severity === vscode.DiagnosticSeverity.Error;
  return isCompileError && other.range.start.line === line && ours.range.intersection(other.range) !== undefined;
}

type Publish = (uri: vscode.Uri, diagnostics: vscode.Diagnostic[]) => void;

interface File {
  uri: vscode.Uri;
  all: vscode.Diagnostic[];
  shown?: vscode.Diagnostic[];
  publish: Publish;
}

/**
 * Holds back the server's diagnostics for as long as another source shows the same. The server still has them,
 * so it goes on offering their code actions.
 */
export class Doubles {
  private readonly files = new Map<string, File>();

  constructor(context: vscode.ExtensionContext) {
    context.subscriptions.push(vscode.languages.onDidChangeDiagnostics(({ uris }) => {
      for (const uri of uris) {
        const file = this.files.get(uri.toString());
        if (file) show(file);
      }
    }));
  }

  /** Takes all that the server has for a file, and publishes those that are no doubles. */
  set(uri: vscode.Uri, all: vscode.Diagnostic[], publish: Publish): void {
    const file = { uri, all, publish };
    if (all.length > 0) this.files.set(uri.toString(), file);
    else this.files.delete(uri.toString());
    show(file);
  }

  clear(): void {
    this.files.clear();
  }
}

function show(file: File): void {
  const others = vscode.languages.getDiagnostics(file.uri).filter((diagnostic) => !isOurs(diagnostic));
  const wanted = file.all.filter((ours) => !others.some((other) => isDouble(ours, other)));
  // Publishing fires the event that has led here, so publishing the same again would never end.
  const isSame = file.shown?.length === wanted.length && file.shown.every((shown, index) => shown === wanted[index]);
  if (isSame) return;
  file.shown = wanted;
  file.publish(file.uri, wanted);
}
