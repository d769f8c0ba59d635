// What vscode_test.go provides: a home, a workspace and a scripted model.
import * as fs from "node:fs";
import * as path from "node:path";
import { setTimeout } from "node:timers/promises";

/** Bounds every wait. Only a failing test reaches it. */
export const patience = 120_000;

export function given(name: string): string {
  const value = process.env[name];
  if (!value) throw new Error(`${name} is not set; run the scenarios with \`go test\``);
  return value;
}

export const home = given("HOME");
export const work = given("WORK");

/** Writes a file, executable if it starts with "#!". A relative name is in the workspace. */
export function put(name: string, content: string | object): void {
  const file = path.resolve(work, name);
  const text = typeof content === "string" ? content : JSON.stringify(content);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, text, { mode: text.startsWith("#!") ? 0o700 : 0o600 });
}

export const read = (name: string): string => fs.readFileSync(path.resolve(work, name), "utf8");

export const exists = (name: string): boolean => fs.existsSync(path.resolve(work, name));

/** Polls for what gives no event. */
export async function until(what: string, done: () => boolean | Promise<boolean>): Promise<void> {
  const deadline = Date.now() + patience;
  while (!(await done())) {
    if (Date.now() > deadline) throw new Error(`timed out waiting for ${what}`);
    await setTimeout(50);
  }
}

function control(action: string, form: Record<string, string> = {}): Promise<Response> {
  return fetch(`${given("MODEL_CONTROL")}/${action}`, { method: "POST", body: new URLSearchParams(form), signal: AbortSignal.timeout(patience) });
}

interface ModelRequest {
  Path: string;
  User: string;
  Header: Record<string, string[] | undefined>;
}

export const model = {
  /** The reply stops after its first 12 characters, until it is released. */
  script: (text: string) => control("script", { text }),
  release: () => control("release"),
  abandoned: () => control("abandoned"),
  lastRequest: async () => ((await (await control("requests")).json()) as ModelRequest[] | null)?.at(-1),
};
