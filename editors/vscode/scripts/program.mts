// Builds the program that goes into a VSIX.
import { spawnSync } from "node:child_process";
import * as fs from "node:fs";

/** Go's names for the two halves of a target of VS Code's, such as linux-x64. */
const systems: Record<string, string | undefined> = { linux: "linux", alpine: "linux", darwin: "darwin", win32: "windows" };
const processors: Record<string, string | undefined> = { x64: "amd64", arm64: "arm64", armhf: "arm" };

/** This machine's target. Where VS Code has no name for the machine, the VSIX must be one for any. */
export function ownTarget(): string | undefined {
  const system = fs.existsSync("/etc/alpine-release") ? "alpine" : process.platform;
  const processor = process.arch === "arm" ? "armhf" : process.arch;
  return systems[system] && processors[processor] ? `${system}-${processor}` : undefined;
}

function goPlatform(target: string): { GOOS: string; GOARCH: string } {
  const [system = "", processor = ""] = target.split("-");
  const GOOS = systems[system];
  const GOARCH = processors[processor];
  if (!GOOS || !GOARCH) throw new Error(`termlsp cannot be built for ${target}. A target is like linux-x64 or darwin-arm64.`);
  return { GOOS, GOARCH };
}

export function buildProgram(file: string, target?: string): void {
  const env = { ...process.env, CGO_ENABLED: "0", ...(target ? goPlatform(target) : {}) };
  // GOFLAGS may ask for the race detector, which needs cgo.
  const args = ["build", "-race=false", "-trimpath", "-ldflags=-s -w", "-o", file, "./cmd/termlsp"];
  const { error, status } = spawnSync("go", args, { cwd: "../..", env, stdio: "inherit" });
  if (error && "code" in error && error.code === "ENOENT") {
    throw new Error("go was not found on PATH. Install it from https://go.dev/dl, "
      + "or bundle a termlsp that you already have: npm run package -- --binary PATH");
  }
  if (error) throw error;
  if (status !== 0) throw new Error("go could not build termlsp.");
}
