// The scenarios share one window, in this order, because starting it takes most of the time.
import assert from "node:assert/strict";
import { Agent } from "./agent.mjs";
import { doublesAreHidden } from "./doubles.mjs";
import { setMachineSettings } from "./editor.mjs";
import * as lent from "./lent.mjs";
import { pageIsWatched } from "./pages.mjs";
import * as restarts from "./restarts.mjs";
import { standIn } from "./standin.mjs";
import {
  actions, actionsAt, answer, broken, editor, fixesLoaded, healthy, oneMessage, page, picks, scenario, status,
  statusSays, toasts, usual,
} from "./window.mjs";
import { exists, given, model, put, read, until } from "./world.mjs";

async function compileFailsThenPasses(): Promise<void> {
  put("main.c", broken);
  await editor.run("clear");
  await editor.run("gcc main.c");
  await editor.errors(1);
  await editor.command("View: Focus Problems");
  await page.locator(".markers-panel .monaco-list-row", { hasText: /cuont.*termlsp.*Ln 5, Col 20/ }).waitFor();
  await editor.command("Terminal: Focus Terminal");
  await editor.run("sed -i s/cuont/count/ main.c");
  await editor.run("gcc main.c");
  await editor.errors(0);
  await healthy();
}

async function typoIsFixed(): Promise<void> {
  await editor.run("clear");
  await editor.run("git stauts");
  await statusSays(/git stauts.*git status/);
  await page.keyboard.press("Shift+Alt+F");
  await picks.filter({ hasText: /git status.*Run/ }).waitFor();
  await page.keyboard.press("Enter");
  await editor.shows(/nothing added to commit/);
  await healthy();
  assert.equal(await toasts.count(), 0);
}

async function selectionIsExplained(word: string): Promise<void> {
  await editor.run(`clear; echo ${word} | tr a-z A-Z`);
  await model.script(`**Streamed** and then the rest, on ${word}. ![x](${given("MODEL")}/image) <img src=x>`);
  await page.mouse.click(...(await editor.select(word.toUpperCase())), { button: "right" });
  await page.getByRole("menuitem", { name: "Explain the Selection" }).hover();
  await page.keyboard.press("Enter");
  await answer.locator("header", { hasText: word.toUpperCase() }).waitFor();
  await answer.locator("strong", { hasText: "Streamed" }).waitFor();
  await model.release();
  await answer.getByText(`the rest, on ${word}`).waitFor();
  assert.equal(await answer.locator("img").count(), 0);
  assert.match((await model.lastRequest())?.User ?? "", new RegExp(`Selected text\\W*${word.toUpperCase()}`));
}

/** Outside the workspace, only a terminal that is known to be this window's is reported at all. */
async function reportedOnce(word: string): Promise<void> {
  const output = word.toUpperCase();
  await editor.run("cd /");
  await editor.run(`echo ${word} | tr a-z A-Z`);
  await until(`${output} in the context`, async () => {
    await editor.command("termlsp: Copy Terminal Context");
    return (await editor.clipboard()).includes(`${output}\n`);
  });
  assert.equal((await editor.clipboard()).split(`$ echo ${word} `).length, 2);
}

scenario("a missing binary gives one message, and the bundled one takes over", async () => {
  await toasts.filter({ hasText: "termlsp was not found" }).waitFor();
  await editor.screenshot("missing");
  setMachineSettings({});
  await oneMessage("termlsp was not found");
  assert.ok(!exists("trapped"), "the workspace chose the program");
});

scenario("so does a program on PATH that is not termlsp", async () => {
  setMachineSettings({ "termlsp.path": "false" });
  await toasts.filter({ hasText: "could not be started" }).waitFor();
  setMachineSettings({});
  await oneMessage("could not be started");
});

scenario("a compile error is a diagnostic until a run passes", async () => {
  await editor.command("View: Toggle Primary Side Bar Visibility");
  await editor.quickOpen("main.c");
  await editor.command("Terminal: Create New Terminal");
  await editor.terminal.locator(".terminal-command-decoration").first().waitFor();
  await compileFailsThenPasses();
});

scenario("a compiler's edit is applied, and one key runs it again", async () => {
  put("main.c", broken);
  await page.locator(".view-line", { hasText: "cuont" }).waitFor();
  await editor.run("clear");
  await editor.run("gcc main.c");
  await statusSays("gcc main.c: 1 error");
  await page.locator(".squiggly-error").waitFor();
  await actionsAt("cuont");
  assert.match(await actions.first().innerText(), /Change `cuont` to `count`/);
  await editor.screenshot("vscode");
  await page.keyboard.press("Enter");
  await editor.errors(0);
  await page.keyboard.press("Control+S");
  await until("the saved file", () => read("main.c") === broken.replace("cuont", "count"));
  await page.keyboard.press("Shift+Alt+R");
  await statusSays("gcc main.c: passed");
  await editor.screenshot("passed");
});

scenario("a problem that another source shows is hidden, and keeps its actions", doublesAreHidden);

scenario("one failed test is run again, and its mark goes", async () => {
  await editor.quickOpen("test_prices.py");
  await editor.run("clear");
  await editor.run("python3 -B -m unittest");
  await editor.errors(2);
  await statusSays("2 failed");
  put("prices.py", "TAX = 20\nSHIPPING = 5\n");
  await actionsAt("prices.TAX");
  await actions.filter({ hasText: "Rerun the 2 failed tests" }).waitFor();
  assert.match(await actions.first().innerText(), /Rerun the test test_prices.Prices.test_tax/);
  await editor.screenshot("actions");
  await page.keyboard.press("Enter");
  await editor.shows(/Ran 1 test/);
  await editor.errors(1);
  await statusSays("passed");
  await editor.screenshot("one-test");
  await editor.command("termlsp: Rerun the Failed Tests");
  await editor.errors(0);
  await editor.quickOpen("main.c");
  await editor.focusTerminal();
});

scenario("a typo is fixed by key, with no model", typoIsFixed);

scenario("a failure leaves the status bar when the next command starts", async () => {
  await editor.run("git stauts");
  await statusSays("git stauts");
  await editor.enter("cat");
  await healthy();
  await page.keyboard.press("Control+D");
});

scenario("an instant command keeps its output 30 times of 30", async () => {
  // A line that starts with an unknown word may be a password, and would be left out of the context.
  for (let n = 1; n <= 30; n++) await editor.run(`command nosuchprogram${n}x`);
  await statusSays("nosuchprogram30x");
  setMachineSettings({ "termlsp.ai.contextCommands": 40 });
  await until("all 30 commands in the context", async () => {
    await editor.command("termlsp: Copy Terminal Context");
    return (await editor.clipboard()).includes("nosuchprogram1x");
  });
  const kept = new Set((await editor.clipboard()).match(/nosuchprogram\d+x: command not found/g));
  assert.equal(kept.size, 30);
});

scenario("a command that still runs gives diagnostics, and Ctrl-C is no failure", async () => {
  put("served.c", broken);
  await editor.enter("gcc served.c; cat");
  await editor.errors(1);
  await page.keyboard.press("Control+C");
  await healthy();
  put("served.c", "");
  await editor.errors(0);
});

scenario("a printed address is offered, and its page's error is a diagnostic", pageIsWatched);

scenario("the editor's model gets nothing until the user asks, and consents", lent.consentComesFirst);

scenario("the editor's model streams, gets no secret, and can be stopped", lent.replyStreams);

scenario("the editor's model mends the source", lent.sourceIsMended);

scenario("a model whose quota is used up says so, and another can be chosen", lent.anotherIsChosen);

scenario("without a model, Explain says how to get one, and the key goes only to the user's address", async () => {
  // A user who has begun to set up a provider is not given the editor's model.
  setMachineSettings({ ...usual, "termlsp.editorModel": "standin/large" });
  await lent.chosenIs("standin/large");
  await editor.focusTerminal();
  await page.keyboard.press("Shift+Alt+E");
  await answer.getByRole("button", { name: "Set API Key" }).waitFor();
  await editor.screenshot("no-model");
  await editor.press("Set API Key");
  await editor.pick("openai");
  await model.script("A reply.");
  await model.release();
  await editor.input("API key", "scripted-key");
  await answer.locator("main", { hasText: "A reply." }).waitFor(); // with no need to ask again
  assert.deepEqual((await model.lastRequest())?.Header.Authorization, ["Bearer scripted-key"]);
  assert.doesNotMatch((await model.lastRequest())?.Path ?? "", /workspace/);
});

scenario("a selection is explained from the context menu, by the user's provider and not the editor's", async () => {
  const asked = (await standIn("prompts")).length;
  await selectionIsExplained("ordinary");
  assert.equal((await standIn("prompts")).length, asked);
});

scenario("Fix shows offline fixes while the model's load, and inserts what must not run", async () => {
  await model.script(JSON.stringify([{ command: "git log {branch} $(date)", description: "See the log", relevance: "low" }]));
  await editor.run("clear");
  await editor.run("git stauts");
  await page.keyboard.type("half typed");
  await statusSays("git status");
  await status.click();
  await picks.filter({ hasText: "git status" }).waitFor();
  await page.locator(".quick-input-progress.active").waitFor();
  assert.match(await picks.last().innerText(), /Explain/);
  await model.release();
  await fixesLoaded();
  assert.match((await picks.allInnerTexts()).join(), /git status[^]*Most likely[^]*git log \{branch\} \$\(date\)[^]*Less likely[^]*Explain/);
  await editor.screenshot("fixes");
  await editor.pick("git log");
  await editor.shows(/\d\$ git log \{branch\} \$\(date\)$/);
  await page.keyboard.press("Control+U");

  await model.script("It is a typo.");
  await model.release();
  await status.click();
  await fixesLoaded();
  await editor.pick("Explain");
  await answer.locator("header", { hasText: "$ git stauts" }).waitFor();
  await answer.locator("main", { hasText: "It is a typo." }).waitFor();
});

scenario("Ask streams an answer whose command runs only in its directory, and can be stopped", async () => {
  const ask = async (question: string) => {
    await editor.focusTerminal();
    await page.keyboard.press("Shift+Alt+A");
    await editor.input("Ask about", question);
  };
  await model.script("List them with:\n\n```sh\nls main.c\n```\n");
  await model.release();
  await ask("Which files are here?");
  await answer.getByRole("button", { name: "Run" }).waitFor();
  await editor.screenshot("answer");
  await editor.run("cd .git");
  await editor.press("Run");
  await oneMessage("the suggestion was made for");
  await editor.run("cd ..");
  await editor.press("Run");
  await editor.shows(/\$ ls main.c\nmain.c/);

  await model.script("Held for now and for ever");
  await ask("And then?");
  await answer.getByText("Held for").waitFor();
  await editor.press("Stop");
  await answer.getByText("Stopped.").waitFor();
  await model.abandoned();
});

scenario("the model's patch is shown, and applied on a yes", async () => {
  await editor.command("View: Close All Editor Groups");
  put("prices.py", "TAX = 19\nSHIPPING = 5\n");
  await editor.quickOpen("test_prices.py");
  await editor.run("python3 -B -m unittest");
  await editor.errors(1);
  await model.script("The tax is wrong.\n```diff\n--- a/prices.py\n+++ b/prices.py\n@@ -1 +1 @@\n-TAX = 19\n+TAX = 20\n```");
  await model.release();
  await actionsAt("prices.TAX");
  await actions.filter({ hasText: "Mend with AI" }).waitFor();
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await page.locator(".view-line", { hasText: /\+TAX.=.20/ }).waitFor();
  await toasts.filter({ hasText: "apply the AI's patch?" }).waitFor();
  await editor.screenshot("patch");
  await toasts.getByRole("button", { name: "Apply" }).click();
  await until("the patch", () => read("prices.py").startsWith("TAX = 20")); // code-server saves by itself
  await statusSays("1 failed");
  await status.click();
  await editor.errors(0);
});

scenario("a line from the history is inserted", async () => {
  await editor.focusTerminal();
  await page.keyboard.press("Shift+Alt+H");
  await page.getByPlaceholder("Words of a command").fill("nosuchprogram17x");
  await until("one match", async () => (await picks.count()) === 1);
  await editor.screenshot("history");
  await page.keyboard.press("Enter");
  await editor.shows(/\$ command nosuchprogram17x$/);
  await page.keyboard.press("Control+U");
});

scenario("a killed server gives one message, and the next follows what is running", async () => {
  await restarts.watcherOutlivesServer();
  await typoIsFixed();
});

scenario("a program that go has installed is found, and takes over what is running", restarts.installedProgramTakesOver);

scenario("the termlsp profile does all that too, and keeps VS Code's decorations", async () => {
  await editor.command("Create New Terminal (With Profile)");
  await editor.pick("termlsp");
  await editor.shows(/^1\$$/);
  await editor.run("false");
  await editor.terminal.locator(".terminal-command-decoration.error").waitFor();
  await editor.run("true");
  await editor.terminal.locator(".terminal-command-decoration.success").waitFor();
  await compileFailsThenPasses();
  await typoIsFixed();
  await selectionIsExplained("wrapped");
  await reportedOnce("far");
});

scenario("termlsp shell takes the place of the ordinary terminal that it runs in", async () => {
  await editor.command("Terminal: Create New Terminal");
  await editor.shows(/^1\$$/);
  await editor.enter("~/termlsp shell");
  await editor.shows(/\n1\$$/);
  await typoIsFixed();
  await reportedOnce("nested");
});

scenario("after a reload, what is running is followed again", restarts.watchersOutliveWindow);

scenario("what cannot be followed is shown, and restarted on a click", restarts.unfollowedIsRestarted);

scenario("an agent's command waits for a yes, and its terminal can be watched and typed into", async () => {
  const agent = await Agent.start();
  try {
    const dialog = page.locator(".monaco-dialog-box");
    for (const [button, outcome] of [["Deny", "denied"], ["Run", "exited"]] as const) {
      const run = agent.call("run_command", { command: "echo first line\ntouch approved", reason: "to leave a mark" });
      await dialog.filter({ hasText: /echo first line\s*touch approved[^]*Risk[^]*touch[^]*to leave a mark/ }).waitFor();
      await editor.screenshot("confirm");
      await dialog.getByRole("button", { name: button }).click();
      assert.equal((await run).status, outcome);
      assert.equal(exists("approved"), button === "Run");
    }
    const risky = { command: "rm -f approved" };
    const granted = agent.call("run_command", risky);
    await dialog.getByRole("button", { name: "Allow for This Run of the Server" }).click();
    assert.equal((await granted).status, "exited");
    assert.equal((await agent.call("run_command", risky)).status, "exited");
    await agent.call("run_command", { command: "ls nowhere" });
    const { requestId } = await agent.call("run_command", { command: 'read -rsp "Password: " word; echo "got ${#word}"', yieldMs: 500 });
    await editor.command("termlsp: Watch the Agent's Terminal");
    await editor.shows(/nowhere[^]*\nPassword:$/);
    assert.doesNotMatch(await status.innerText(), /nowhere/);
    await editor.enter("sesame");
    await editor.shows(/got 6/);
    await editor.screenshot("watch");
    assert.match((await agent.call("wait_for_command", { requestId })).output, /got 6/);
  } finally {
    agent.close();
  }
  await editor.shows(/terminal has closed/);
});

scenario("VS Code lists and starts the MCP server", async () => {
  await editor.command("MCP: List Servers");
  await editor.pick("termlsp");
  await editor.pick("Start Server");
  await page.locator(".output-view .view-line", { hasText: /Discovered.\d+.tools/ }).waitFor();
});

scenario("the doctor, the log and the settings open", async () => {
  await editor.command("View: Close All Editor Groups");
  await editor.command("termlsp: Run Doctor");
  await page.locator(".output-view .view-line", { hasText: /The.doctor.reads/ }).waitFor();
  await editor.screenshot("doctor");
  await editor.command("termlsp: Show Log");
  await page.locator(".output-view .view-line", { hasText: "Started" }).first().waitFor();
  await editor.command("termlsp: Open Settings");
  await page.locator(".setting-item-contents", { hasText: "an absolute path" }).waitFor();
  await editor.screenshot("settings");
});
