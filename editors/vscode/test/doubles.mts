import assert from "node:assert/strict";
import { standIn } from "./standin.mjs";
import type { Mark } from "./standin/extension.js";
import { actions, actionsAt, broken, editor, page } from "./window.mjs";
import { put, read, until, work } from "./world.mjs";

async function shownAre(file: string, count: number): Promise<void> {
  await until(`${count} of termlsp's problems in ${file}`, async () => (await standIn("shown", `${work}/${file}`)).length === count);
}

/** Starts from a mark that hides the problem, so that the problem's return shows that the other mark was judged. */
async function onlyFirstHides(file: string, double: Mark, ...others: Mark[]): Promise<void> {
  await standIn("mark", `${work}/${file}`, [double]);
  await shownAre(file, 0);
  await standIn("mark", `${work}/${file}`, others);
  await shownAre(file, 1);
  await standIn("mark", `${work}/${file}`, []);
}

export async function doublesAreHidden(): Promise<void> {
  put("main.c", broken);
  put("closed.c", broken);
  put("crash.py", "print(totl)\n");
  put("lint", "#!/bin/sh\necho 'closed.py:1:8: F401 `os` imported but unused'\nexit 1\n");
  put("closed.py", "import os\n");
  await page.locator(".view-line", { hasText: "cuont" }).waitFor();
  await editor.run("python3 crash.py");
  await editor.run("./lint");
  await editor.run("gcc -fsyntax-only main.c closed.c");
  await editor.errors(4);

  const eventsBefore = await standIn("diagnosticEvents");
  const clangd: Mark = { place: [5, 19, 24], severity: "Error", message: "Use of undeclared identifier 'cuont'", code: "undeclared_var_use" };
  await onlyFirstHides("main.c", clangd,
    { ...clangd, severity: "Warning" },
    { place: [5, 19, 24], severity: "Hint", message: "Unknown word: cuont" },
    { place: [5, 4, 10], severity: "Error", message: "Do not use printf" },
    { ...clangd, place: [4, 19, 24] });
  await onlyFirstHides("closed.py",
    { place: [1, 0, 6], severity: "Error", message: "Unused import", code: "F401" },
    { place: [1, 0, 9], severity: "Error", message: "Missing docstring", code: "D100" });
  await onlyFirstHides("crash.py",
    { place: [1, 0, 11], severity: "Error", message: "NameError: name 'totl' is not defined" },
    { place: [1, 6, 10], severity: "Error", message: 'Name "totl" is not defined' });

  await standIn("mark", `${work}/main.c`, [clangd]);
  await shownAre("main.c", 0);
  await shownAre("closed.c", 1);
  await actionsAt("cuont");
  assert.match((await actions.allInnerTexts()).join(), /Change `cuont` to `count`[^]*Rerun gcc/);
  await editor.screenshot("hidden-double");
  const events = await standIn("diagnosticEvents") - eventsBefore;
  assert.ok(events <= 17, `10 changes of the stand-in's and 7 of termlsp's have made ${events} events`);
  await page.keyboard.press("Enter");
  await page.keyboard.press("Control+S");
  await standIn("mark", `${work}/main.c`, []);
  await until("the saved file", () => !read("main.c").includes("cuont"));
  for (const file of ["closed.c", "crash.py", "closed.py"]) put(file, "");
  await editor.run("gcc -fsyntax-only main.c closed.c");
  await editor.errors(0);
}
