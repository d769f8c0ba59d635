import assert from "node:assert/strict";
import { standIn } from "./standin.mjs";
import { editor, page, picks, toasts } from "./window.mjs";
import { put, work } from "./world.mjs";

const offer = page.locator('.statusbar-item[id="termlsp.termlsp.page"]');

export async function pageIsWatched(): Promise<void> {
  put("index.html", '<!DOCTYPE html><link rel="icon" href="data:,"><script src="shop.js"></script>\n');
  put("shop.js", "const cart = null;\nconsole.log(cart.total);\n");

  await editor.command("termlsp: Open and Watch a Page");
  await editor.input("Open and watch", "not an address");
  await toasts.filter({ hasText: "not an address" }).waitFor();
  await editor.command("Notifications: Clear All Notifications");

  await editor.run("clear");
  await editor.enter("python3 -m http.server --bind 127.0.0.1 0");
  await offer.filter({ hasText: /127\.0\.0\.1:\d+/ }).locator(".codicon-globe").waitFor();
  assert.equal(await toasts.count(), 0);
  await offer.click();
  await editor.errors(1);
  assert.match((await standIn("shown", `${work}/shop.js`)).join(), /Cannot read properties of null/);
  await offer.locator(".codicon-eye").waitFor();
  await editor.screenshot("page");

  put("index.html", '<!DOCTYPE html><link rel="icon" href="data:,">\n');
  await offer.click();
  await editor.pick("Reload");
  await editor.errors(0);

  await picks.first().waitFor({ state: "hidden" });
  await offer.click();
  await editor.pick("Stop watching");
  await offer.locator(".codicon-globe").waitFor();
  await editor.focusTerminal();
  await page.keyboard.press("Control+C");
  await offer.waitFor({ state: "hidden" });
  await toasts.filter({ hasText: "no window" }).first().waitFor();
  await editor.command("Notifications: Clear All Notifications");
}
