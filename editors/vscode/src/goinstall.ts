// An editor that is started from a dock often has neither go nor its programs on PATH, so go is not asked.
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";

/** Lists the directories in which `go install` may have put a program, the likeliest first. */
export function goInstallDirectories(): string[] {
  const written = writtenSettings();
  const valuesOf = (name: string) => [process.env[name], written.get(name)].filter((value) => value !== undefined);
  const goPaths = [...valuesOf("GOPATH").flatMap((list) => list.split(path.delimiter)), path.join(os.homedir(), "go")];
  return [...valuesOf("GOBIN"), ...goPaths.map((dir) => path.join(dir, "bin"))];
}

/** Reads what `go env -w` has set. */
function writtenSettings(): Map<string, string> {
  const file = process.env.GOENV || path.join(configDirectory(), "go", "env");
  try {
    const text = path.isAbsolute(file) ? fs.readFileSync(file, "utf8") : ""; // GOENV may be "off".
    return new Map(Array.from(text.matchAll(/^(\w+)=(.*)$/gm), ([, name = "", value = ""]) => [name, value]));
  } catch {
    return new Map();
  }
}

/** The directory that Go's os.UserConfigDir gives. */
function configDirectory(): string {
  if (process.platform === "win32") return process.env.APPDATA ?? "";
  if (process.platform === "darwin") return path.join(os.homedir(), "Library", "Application Support");
  return process.env.XDG_CONFIG_HOME || path.join(os.homedir(), ".config");
}
