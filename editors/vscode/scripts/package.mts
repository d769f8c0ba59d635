// npm run package -- [--target linux-x64] [--binary PATH] [--out FILE]
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { parseArgs } from "node:util";
import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";
import { buildProgram, ownTarget } from "./program.mjs";
import { type Schema, settingsSections } from "./settings.mjs";

interface Manifest {
  version: string;
  contributes: { configuration: object[] };
}

const { target: givenTarget, binary, out } = parseArgs({
  options: { target: { type: "string" }, binary: { type: "string" }, out: { type: "string" } },
}).values;
const target = givenTarget ?? ownTarget();

const fromCaller = (file: string) => path.resolve(process.env.INIT_CWD ?? ".", file);
const readJSON = (file: string): unknown => JSON.parse(fs.readFileSync(file, "utf8"));
const stage = fs.mkdtempSync(path.join(os.tmpdir(), "termlsp-vsix"));
try {
  const bundled = path.join(stage, "bin", target?.startsWith("win32") ? "termlsp.exe" : "termlsp");
  fs.mkdirSync(path.dirname(bundled));
  if (binary) fs.cpSync(fromCaller(binary), bundled, { dereference: true });
  else buildProgram(bundled, target);
  fs.chmodSync(bundled, 0o755);

  const manifest = readJSON("package.json") as Manifest;
  manifest.contributes.configuration.push(...settingsSections(readJSON("../../docs/settings.schema.json") as Schema));
  const shipped = { ...manifest, scripts: undefined, devDependencies: undefined };
  fs.writeFileSync(path.join(stage, "package.json"), JSON.stringify(shipped, null, 2));
  fs.writeFileSync(path.join(stage, ".vscodeignore"), "");
  for (const file of ["README.md", "media", "../../LICENSE"]) fs.cpSync(file, path.join(stage, path.basename(file)), { recursive: true });
  await build({
    entryPoints: ["src/extension.ts"],
    outfile: path.join(stage, "extension.js"),
    bundle: true,
    minify: true,
    platform: "node",
    target: "node22",
    external: ["vscode"],
  });
  const defaultName = `termlsp-${givenTarget ? `${givenTarget}-` : ""}${manifest.version}.vsix`;
  await createVSIX({
    cwd: stage,
    packagePath: out ? fromCaller(out) : path.resolve(defaultName),
    target,
    dependencies: false,
    allowMissingRepository: true,
  });
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
} finally {
  fs.rmSync(stage, { recursive: true });
}
