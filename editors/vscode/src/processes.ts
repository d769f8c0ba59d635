// What the system knows of a terminal's processes. On Linux this reads /proc, since containers often have no ps.
import { execFile } from "node:child_process";
import * as fs from "node:fs/promises";
import { promisify } from "node:util";

const hasProc = process.platform === "linux";

async function ps(pid: number, column: string): Promise<string> {
  return (await promisify(execFile)("ps", ["-o", `${column}=`, "-p", String(pid)])).stdout.trim();
}

/** The places of some numbers in /proc/PID/stat, counted from after the program's name. */
const statFields = { ppid: 1, pgid: 2, tpgid: 5 };

async function numberOf(pid: number, name: keyof typeof statFields): Promise<number> {
  if (!hasProc) return Number(await ps(pid, name));
  const stat = await fs.readFile(`/proc/${pid}/stat`, "utf8");
  return Number(stat.slice(stat.lastIndexOf(")") + 2).split(" ")[statFields[name]]);
}

/** Lists a process's ancestors, parent first, as far as they can be found. */
export async function ancestorsOf(pid: number): Promise<number[]> {
  const parent = await numberOf(pid, "ppid").catch(() => 0);
  return parent > 1 ? [parent, ...(await ancestorsOf(parent))] : [];
}

export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** Finds the job that has a shell's terminal. There is none at the prompt. It fails on Windows. */
export async function foregroundJob(shell: number): Promise<number | undefined> {
  if (process.platform === "win32") throw new Error("Windows does not say what runs in a terminal");
  const job = await numberOf(shell, "tpgid");
  return job > 0 && job !== (await numberOf(shell, "pgid")) ? job : undefined;
}

export async function argumentsOf(pid: number): Promise<string> {
  if (!hasProc) return ps(pid, "args");
  return (await fs.readFile(`/proc/${pid}/cmdline`, "utf8")).replaceAll("\0", " ").trim();
}

/** Prints to a shell's terminal, as a program in it would. It fails, and does not wait, if the output is paused. */
export async function printTo(shell: number, text: string): Promise<void> {
  const device = hasProc ? await fs.readlink(`/proc/${shell}/fd/0`) : `/dev/${await ps(shell, "tty")}`;
  if (!/^\/dev\/(pts\/|ttys)\d+$/.test(device)) throw new Error(`the shell's input, ${device}, is no terminal`);
  const { O_WRONLY, O_NOCTTY, O_NONBLOCK } = fs.constants;
  await fs.writeFile(device, text, { flag: O_WRONLY | O_NOCTTY | O_NONBLOCK });
}
