import { setTimeout } from "node:timers/promises";

const patienceMs = 15_000;

/** Polls for a state of a terminal for which there is no one event, and fails if it does not come. */
export async function eventually(what: string, isThere: () => boolean | Promise<boolean>): Promise<void> {
  const deadline = Date.now() + patienceMs;
  while (!(await isThere())) {
    if (Date.now() > deadline) throw new Error(`waited in vain for ${what}`);
    await setTimeout(100);
  }
}
