import * as fs from "node:fs/promises";
import * as os from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";

/**
 * Reads a setting that the user has set. A workspace's value may be a stranger's, and a default would override
 * the user's config.toml, so neither counts.
 */
export function userSetting(key: string): unknown {
  return vscode.workspace.getConfiguration("termlsp").inspect(key)?.globalValue;
}

// Each provider has its own stored key, so that a change of provider never sends one the key of another.
const secretName = (provider: string) => `apiKey.${provider}`;

interface Manifest {
  contributes: { configuration: { id: string; properties: object }[] };
}

/** The server's settings. Those that are unset are null, which undoes an earlier value. */
export async function serverSettings(context: vscode.ExtensionContext): Promise<object> {
  const keys = (context.extension.packageJSON as Manifest).contributes.configuration
    .filter((section) => section.id !== "termlsp")
    .flatMap((section) => Object.keys(section.properties))
    .map((key) => key.replace("termlsp.", ""));
  const provider = userSetting("ai.provider");
  const apiKey = typeof provider === "string" ? await context.secrets.get(secretName(provider)) : undefined;
  return { ...Object.fromEntries(keys.map((key) => [key, userSetting(key) ?? null])), "ai.apiKey": apiKey ?? null };
}

/** Asks for a provider and its key, and returns whether a key was stored. */
export async function setApiKey(secrets: vscode.SecretStorage): Promise<boolean> {
  const provider = await vscode.window.showQuickPick(
    [{ label: "anthropic" }, { label: "openai", description: "or a compatible server, at termlsp.ai.baseUrl" }],
    { title: "Whose key is it?" },
  );
  if (!provider) return false;
  const key = await vscode.window.showInputBox({
    title: `API key for ${provider.label}`,
    prompt: "It is kept in VS Code's secret storage. Leave it empty to forget the stored key.",
    password: true,
    ignoreFocusOut: true,
  });
  if (key === undefined) return false;
  if (key.trim() === "") {
    await secrets.delete(secretName(provider.label));
    return false;
  }
  await secrets.store(secretName(provider.label), key.trim());
  await vscode.workspace.getConfiguration("termlsp")
    .update("ai.provider", provider.label, vscode.ConfigurationTarget.Global);
  return true;
}

/** In a remote window the settings are the remote machine's, and the usual tab does not list them. */
export function openSettings(query: string): Thenable<unknown> {
  const scope = vscode.env.remoteName ? "Remote" : "Global";
  return vscode.commands.executeCommand(`workbench.action.open${scope}Settings`, { query });
}

export async function openSettingsFile(): Promise<void> {
  const xdg = process.env.XDG_CONFIG_HOME ?? "";
  const file = path.join(path.isAbsolute(xdg) ? xdg : path.join(os.homedir(), ".config"), "termlsp", "config.toml");
  await fs.mkdir(path.dirname(file), { recursive: true });
  await fs.appendFile(file, "", { mode: 0o600 });
  await vscode.window.showTextDocument(vscode.Uri.file(file));
}
