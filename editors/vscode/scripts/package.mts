// npm run package -- [--target linux-x64 --binary PATH] [--out FILE]
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { parseArgs } from "node:util";
import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";
import { type Schema, settingsSections } from "./settings.mjs";

interface Manifest {
  version: string;
  contributes: { configuration: object[] };
}

const { target, binary, out } = parseArgs({
  options: { target: { type: "string" }, binary: { type: "string" }, out: { type: "string" } },
}).values;
if (binary && !target) {
  console.error("--binary needs --target, such as linux-x64 or darwin-arm64");
  process.exit(2);
}

const fromCaller = (file: string) => path.resolve(process.env.INIT_CWD ?? ".", file);
const readJSON = (file: string): unknown => JSON.parse(fs.readFileSync(file, "utf8"));
const stage = fs.mkdtempSync(path.join(os.tmpdir(), "termlsp-vsix"));
try {
  const manifest = readJSON("package.json") as Manifest;
  manifest.contributes.configuration.push(...settingsSections(readJSON("../../docs/settings.schema.json") as Schema));
  const shipped = { ...manifest, scripts: undefined, devDependencies: undefined };
  fs.writeFileSync(path.join(stage, "package.json"), JSON.stringify(shipped, null, 2));
  fs.writeFileSync(path.join(stage, ".vscodeignore"), "");
  for (const file of ["README.md", "media", "../../LICENSE"]) fs.cpSync(file, path.join(stage, path.basename(file)), { recursive: true });
  if (binary) {
    const bundled = path.join(stage, "bin", target?.startsWith("win32") ? "termlsp.exe" : "termlsp");
    fs.cpSync(fromCaller(binary), bundled, { dereference: true });
    fs.chmodSync(bundled, 0o755);
  }
  await build({
    entryPoints: ["src/extension.ts"],
    outfile: path.join(stage, "extension.js"),
    bundle: true,
    minify: true,
    platform: "node",
    target: "node22",
    external: ["vscode"],
  });
  await createVSIX({
    cwd: stage,
    packagePath: out ? fromCaller(out) : path.resolve(`termlsp-${target ? `${target}-` : ""}${manifest.version}.vsix`),
    target,
    dependencies: false,
    allowMissingRepository: true,
  });
} finally {
  fs.rmSync(stage, { recursive: true });
}
