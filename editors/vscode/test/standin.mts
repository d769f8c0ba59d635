// Installs and calls the extension in test/standin.
import * as path from "node:path";
import { build } from "esbuild";
import type { Methods } from "./standin/extension.js";
import { exists, home, put, read, until } from "./world.mjs";

export async function installStandIn(extensions: string): Promise<void> {
  const directory = path.join(extensions, "test.standin-1.0.0");
  put(path.join(directory, "package.json"), {
    name: "standin",
    publisher: "test",
    version: "1.0.0",
    engines: { vscode: "^1.104.0" },
    main: "extension.js",
    activationEvents: ["onStartupFinished"],
    contributes: { languageModelChatProviders: [{ vendor: "standin", displayName: "Stand-in" }] },
  });
  await build({
    entryPoints: ["test/standin/extension.ts"],
    outdir: directory,
    bundle: true,
    platform: "node",
    external: ["vscode"],
  });
}

export async function standIn<M extends keyof Methods>(
  name: M,
  ...args: Parameters<Methods[M]>
): Promise<ReturnType<Methods[M]>> {
  const portFile = `${home}/standin.port`;
  await until("the stand-in extension", () => exists(portFile));
  const response = await fetch(`http://127.0.0.1:${read(portFile)}`, { method: "POST", body: JSON.stringify([name, ...args]) });
  return ((await response.json()) as { result: ReturnType<Methods[M]> }).result;
}
