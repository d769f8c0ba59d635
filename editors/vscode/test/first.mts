// The end of the README's steps, which internal/e2e has followed: the extension is as `termlsp setup` has installed it.
import { Editor } from "./editor.mjs";

const editor = await Editor.start();
try {
  await editor.quickOpen("main.c");
  await editor.command("Terminal: Create New Terminal");
  await editor.shows(/[$#]$/);
  await editor.enter("gcc main.c");
  await editor.errors(1);
  await editor.page.locator(".squiggly-error").waitFor();
  await editor.shows(/1 error/); // This is the hint of the wrapper, which the rc file has started.
  await editor.screenshot("first");
} finally {
  await editor.close();
}
