// The extension's entry point. Start at activate, which builds the parts and registers the commands.
import * as vscode from "vscode";
import { Actions } from "./actions";
import { confirm, registerMcp } from "./agents";
import { Assistant } from "./assistant";
import { findBinary } from "./binary";
import { Browser } from "./browser";
import { runDoctor } from "./doctor";
import { Doubles } from "./doubles";
import { log, logError, showError } from "./messages";
import { EditorModel } from "./model";
import { Page } from "./page";
import { profileOptions, registerProfile } from "./profile";
import type { Command } from "./protocol";
import { Server } from "./server";
import { openSettings, openSettingsFile, setApiKey } from "./settings";
import { Status } from "./status";
import { Survivors } from "./survivors";
import { Terminals } from "./terminals";
import { Unfollowed } from "./unfollowed";
import { Watcher } from "./watch";

/** The server's commands that type into a terminal. */
const typing = ["termlsp.fix", "termlsp.autofix", "termlsp.rerun", "termlsp.rerunTest", "termlsp.rerunFailed"];

let active: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const doubles = new Doubles(context);
  const server: Server = new Server(context, {
    handleDiagnostics: (uri, diagnostics, next) => { doubles.set(uri, diagnostics, next); },
    // This is called for the server's own commands, which code actions run.
    async executeCommand(command, args, next) {
      const id = args[0] as string | undefined;
      // The server would write an explanation to a file, so it is streamed into the page instead.
      if (command === "termlsp.explain") return actions.explainCommand(id);
      await next(command, args);
      if (command === "termlsp.clear") status.dismiss(id);
      else if (id && typing.includes(command)) terminals.reveal(id, command !== "termlsp.fix").catch(logError);
    },
  });
  active = server;
  const terminals = new Terminals(context, server);
  const unfollowed = new Unfollowed(context, terminals);
  const status = new Status(context, server, unfollowed);
  const browser = new Browser(context, server);
  const editorModel = new EditorModel(context, server);
  const watcher = new Watcher(server);
  const assistant = new Assistant(new Page(vscode.Uri.joinPath(context.extensionUri, "media")), editorModel);
  const actions: Actions = new Actions(server, terminals, status, assistant, editorModel);

  const commands: Record<string, (argument?: Partial<Command>) => unknown> = {
    // The status bar passes a Command, and a menu passes a terminal.
    showFixes: (argument) => actions.fix(argument?.commandLine === undefined ? undefined : (argument as Command)),
    explainTerminal: () => actions.explain(),
    ask: () => actions.ask(),
    searchHistory: () => actions.searchHistory(),
    copyContext: () => actions.copyContext(),
    newTerminal: async () => { vscode.window.createTerminal(await profileOptions(server)).show(); },
    watchAgent: () => watcher.watch(),
    openAndWatch: () => browser.openAndWatch(),
    stopWatching: () => browser.stopWatching(),
    restartUnfollowed: () => unfollowed.offerRestart(),
    chooseModel: () => editorModel.choose(),
    setApiKey: async () => {
      if (!(await setApiKey(context.secrets))) return false;
      server.sendSettings(); // The events that would send them may come only after the next question.
      await server.running();
      return true;
    },
    openSettings: () => openSettings(`@ext:${context.extension.id}`),
    openSettingsFile,
    doctor: () => runDoctor(findBinary(context.extensionPath)),
    showLog: () => { log.show(); },
    restart: () => { server.restart(); },
  };
  context.subscriptions.push(
    log,
    registerProfile(server),
    registerMcp(server),
    new Survivors(context.workspaceState, server, terminals, unfollowed),
    server.onWillStart((connection) => {
      connection.answer("command/confirm", confirm);
      connection.onDidEnd(() => { doubles.clear(); });
    }),
    ...Object.entries(commands).map(([name, run]) =>
      vscode.commands.registerCommand(`termlsp.${name}`, (argument?: Partial<Command>) =>
        Promise.resolve(argument).then(run).catch(showError))),
  );
  server.restart();
}

export async function deactivate(): Promise<void> {
  await active?.stop();
}
