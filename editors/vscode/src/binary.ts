import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { goInstallDirectories } from "./goinstall";
import { userSetting } from "./settings";

const suffix = process.platform === "win32" ? ".exe" : "";

/** Finds the program that the settings name, else the bundled one, else an installed one. */
export function findBinary(extensionPath: string): string {
  const setting = userSetting("path");
  const chosen = typeof setting === "string" ? setting.replace(/^~(?=[/\\])/, os.homedir()) : "";
  const directories = [...(process.env.PATH ?? "").split(path.delimiter), ...goInstallDirectories()];
  const installed = (name: string) => directories.map((dir) => path.join(dir, name));
  const candidates = chosen
    ? [chosen, ...installed(chosen)]
    : [path.join(extensionPath, "bin", `termlsp${suffix}`), ...installed(`termlsp${suffix}`)];
  // A relative path would let a workspace supply the program.
  const found = candidates.find((file) => path.isAbsolute(file) && isProgram(file));
  if (found) return found;
  throw new Error(
    chosen
      ? `termlsp was not found at ${chosen}. Correct the setting termlsp.path.`
      : "termlsp was not found. Install it with `go install ./cmd/termlsp` in a clone, or set termlsp.path.",
  );
}

function isProgram(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}
