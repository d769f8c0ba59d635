// The scenarios in which the user has no provider, and VS Code has models.
import assert from "node:assert/strict";
import { standIn } from "./standin.mjs";
import { actions, actionsAt, answer, editor, fixesLoaded, page, picks, status, statusSays, toasts } from "./window.mjs";
import { put, read, until, work } from "./world.mjs";

const dialog = page.locator(".monaco-dialog-box");
const lastPrompt = async () => (await standIn("prompts")).at(-1);

async function explain(): Promise<void> {
  await editor.focusTerminal();
  await page.keyboard.press("Shift+Alt+E");
}

/** Waits until the extension has read the setting. */
export async function chosenIs(choice: string): Promise<void> {
  await until(`${choice} to be ticked`, async () => {
    await editor.command("termlsp: Choose the Editor's Model");
    const row = picks.filter({ hasText: choice });
    await row.waitFor();
    const isTicked = await row.locator(".codicon-check").count() > 0;
    await page.keyboard.press("Escape");
    return isTicked;
  });
}

export async function consentComesFirst(): Promise<void> {
  await standIn("offerModels", ["large", "quick-mini"]);
  await editor.run("git stauts");
  await statusSays("git status");
  await status.click();
  await fixesLoaded();
  assert.match(await picks.last().innerText(), /the editor's model is asked only to explain/);
  assert.equal(await dialog.count(), 0);

  await editor.pick("Explain");
  await dialog.filter({ hasText: "with secrets masked" }).waitFor();
  await editor.screenshot("consent");
  await dialog.getByRole("button", { name: "Cancel" }).click();
  await answer.getByText("Stand-in quick-mini: termlsp was not allowed").waitFor();
  await answer.getByRole("button", { name: "Set API Key" }).waitFor();

  // Only a request that has not begun shows the provider that Stop has come through: VS Code tells it of no other.
  await explain();
  await dialog.waitFor();
  await editor.press("Stop");
  await answer.getByText("Stopped.").waitFor();
  await dialog.getByRole("button", { name: "Allow" }).click();
  assert.deepEqual(await standIn("prompts"), []);
}

export async function replyStreams(): Promise<void> {
  const secret = `ghp_${"a1B2c3".repeat(6)}`;
  put("refusal.txt", `the server has refused ${secret}\n`);
  await editor.run("clear; cat refusal.txt; false");
  await standIn("script", "**Streamed** by the editor's model.");
  await explain();
  await answer.locator("strong", { hasText: "Streamed" }).waitFor();
  await standIn("release");
  await answer.getByText("by the editor's model.").waitFor();
  assert.equal((await standIn("prompts")).length, 1, "the stopped question was sent");
  const prompt = (await lastPrompt())?.text ?? "";
  assert.match(prompt, /the server has refused ghp_\[REDACTED\]/);
  assert.ok(!prompt.includes(secret));

  await standIn("script", "Held for now and for ever");
  await editor.focusTerminal();
  await page.keyboard.press("Shift+Alt+A");
  await editor.input("Ask about", "Which token is it?");
  await answer.getByText("Held for").waitFor();
  await editor.press("Stop");
  await answer.getByText("Stopped.").waitFor();
  await standIn("release");
  assert.match((await lastPrompt())?.text ?? "", /Which token is it\?/);
}

export async function sourceIsMended(): Promise<void> {
  await editor.command("View: Close All Editor Groups");
  put("crash.py", "print(1 / 0)\n");
  await editor.quickOpen(`${work}/crash.py`, "crash.py");
  await editor.run("python3 crash.py");
  await editor.errors(1);
  await standIn("script", "It divides by zero.\n```diff\n--- a/crash.py\n+++ b/crash.py\n@@ -1 +1 @@\n-print(1 / 0)\n+print(1 / 2)\n```");
  await standIn("release");
  await actionsAt("print");
  const titles = await actions.allInnerTexts();
  const index = titles.findIndex((title) => title.includes("Mend with AI"));
  assert.ok(index >= 0, `Mend is not among ${titles.join()}`);
  for (let row = 0; row < index; row++) await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await toasts.getByRole("button", { name: "Apply" }).click();
  await until("the patch", () => read("crash.py") === "print(1 / 2)\n");
  await editor.errors(0);
}

export async function anotherIsChosen(): Promise<void> {
  await standIn("exhaust", "quick-mini");
  await explain();
  await answer.getByText(/Stand-in quick-mini: .*quota.*no requests are left/).waitFor();
  await editor.screenshot("quota");
  await standIn("script", "The large one answers.");
  await standIn("release");
  await editor.press("Choose Another Model");
  await editor.pick("standin/large");
  await answer.getByText("The large one answers.").waitFor();
  assert.equal((await lastPrompt())?.model, "large");

  await editor.command("termlsp: Choose the Editor's Model");
  await editor.pick("None");
  await chosenIs("None");
  await explain();
  await answer.getByText("no AI provider is ready").waitFor();
  await editor.command("View: Close All Editor Groups");
}
