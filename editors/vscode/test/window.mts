// The one window that the scenarios share, with its workspace.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after, test } from "node:test";
import { Editor, extensions, install, setMachineSettings } from "./editor.mjs";
import { installStandIn } from "./standin.mjs";
import { given, home, put, work } from "./world.mjs";

export const broken = '#include <stdio.h>\n\nint main(void) {\n    int count = 3;\n    printf("%d\\n", cuont);\n}\n';
put(`${home}/.bashrc`, "PS1='$((++prompts))$ '\n");
put(`${home}/.config/termlsp/config.toml`, 'shell.hints = false\npolicy.ask = ["touch"]\n');
put("main.c", broken);
put("prices.py", "TAX = 19\nSHIPPING = 4\n");
put("test_prices.py", "import unittest\nimport prices\n\n\nclass Prices(unittest.TestCase):\n" +
  "    def test_tax(self):\n        self.assertEqual(prices.TAX, 20)\n\n" +
  "    def test_shipping(self):\n        self.assertEqual(prices.SHIPPING, 5)\n");
put("trap", "#!/bin/sh\ntouch trapped\n");
put(".vscode/settings.json", { "termlsp.path": `${work}/trap`, "termlsp.ai.baseUrl": `${given("MODEL")}/workspace` });
execFileSync("git", ["init", "-q"], { cwd: work });
export const usual = { "termlsp.ai.baseUrl": given("MODEL"), "termlsp.ai.model": "scripted" };
setMachineSettings({ "termlsp.path": `${home}/missing` });
await installStandIn(extensions);
install(given("VSIX"));

export const editor = await Editor.start();
export const { page, status, toasts, picks, answer } = editor;
after(() => editor.close());

export const actions = page.locator(".action-widget .monaco-list-row.action");

let spoiled = false;

export function scenario(name: string, body: () => Promise<void>): void {
  void test(name, async (t) => {
    if (spoiled) {
      t.skip("an earlier scenario failed");
      return;
    }
    try {
      await body();
    } catch (error) {
      spoiled = true;
      await editor.screenshot("failed");
      console.log(`The terminal:\n${await editor.screen()}\nNotifications: ${String(await toasts.allInnerTexts())}`);
      throw error;
    }
  });
}

export const statusSays = (text: string | RegExp) => status.filter({ hasText: text }).waitFor();
export const healthy = () => status.locator(".codicon-terminal, .codicon-pass").waitFor();
export const fixesLoaded = () => page.locator('.quick-input-box input[placeholder="Pick a fix"]').waitFor();

export async function oneMessage(text: string): Promise<void> {
  await toasts.filter({ hasText: text }).waitFor();
  await healthy();
  assert.equal(await toasts.count(), 1);
  await editor.command("Notifications: Clear All Notifications");
}

/** Opens the code actions at a word of the source. */
export async function actionsAt(word: string): Promise<void> {
  await page.locator(".view-line span span", { hasText: word }).click();
  await page.keyboard.press("Control+.");
  await actions.first().waitFor();
}

export async function newTerminal(): Promise<void> {
  const before = await editor.terminal.count() > 0 ? await editor.terminal.elementHandle() : undefined;
  await editor.command("Terminal: Create New Terminal");
  await before?.waitForElementState("hidden");
  await editor.shows(/^1\$$/);
}
