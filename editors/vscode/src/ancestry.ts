import { execFile } from "node:child_process";
import { readFile } from "node:fs/promises";
import { promisify } from "node:util";

async function parentOf(pid: number): Promise<number> {
  if (process.platform === "linux") { // Containers often have no ps.
    return Number(/^PPid:\s*(\d+)/m.exec(await readFile(`/proc/${pid}/status`, "utf8"))?.[1]);
  }
  return Number((await promisify(execFile)("ps", ["-o", "ppid=", "-p", String(pid)])).stdout);
}

/** Lists a process's ancestors, parent first, as far as they can be found. */
export async function ancestorsOf(pid: number): Promise<number[]> {
  const parent = await parentOf(pid).catch(() => 0);
  return parent > 1 ? [parent, ...(await ancestorsOf(parent))] : [];
}
