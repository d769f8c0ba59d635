import * as vscode from "vscode";
import { Actions } from "./actions";
import { confirm, registerMcp } from "./agents";
import { Assistant } from "./assistant";
import { findBinary } from "./binary";
import { runDoctor } from "./doctor";
import { log, note, report } from "./messages";
import { Page } from "./page";
import { profileOptions, registerProfile } from "./profile";
import type { Command } from "./protocol";
import { Server } from "./server";
import { openSettings, openSettingsFile, setApiKey } from "./settings";
import { Status } from "./status";
import { Terminals } from "./terminals";
import { Watcher } from "./watch";

let active: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const server: Server = (active = new Server(context, {
    // The server's own commands, which code actions run.
    async executeCommand(command, args, next) {
      const id = args[0] as string | undefined;
      if (command === "termlsp.explain") return actions.explainCommand(id); // streamed, where the server would write a file
      await next(command, args);
      if (command === "termlsp.clear") status.dismiss(id);
      else if (id && command !== "termlsp.output") terminals.reveal(id).catch(note);
    },
  }));
  const terminals = new Terminals(context, server);
  const status = new Status(context, server);
  const watcher = new Watcher(server);
  const assistant = new Assistant(new Page(vscode.Uri.joinPath(context.extensionUri, "media")));
  const actions: Actions = new Actions(server, terminals, status, assistant);

  const commands: Record<string, (argument?: Partial<Command>) => unknown> = {
    // The status bar passes a Command, and a menu passes a terminal.
    showFixes: (argument) => actions.fix(argument?.commandLine === undefined ? undefined : (argument as Command)),
    explainTerminal: () => actions.explain(),
    ask: () => actions.ask(),
    searchHistory: () => actions.searchHistory(),
    copyContext: () => actions.copyContext(),
    newTerminal: async () => { vscode.window.createTerminal(await profileOptions(server)).show(); },
    watchAgent: () => watcher.watch(),
    setApiKey: async () => {
      if (!(await setApiKey(context.secrets))) return false;
      server.sendSettings(); // the events that would do so can come after the next question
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
    server.onWillStart((connection) => { connection.answer("command/confirm", confirm); }),
    ...Object.entries(commands).map(([name, run]) =>
      vscode.commands.registerCommand(`termlsp.${name}`, (argument?: Partial<Command>) => Promise.resolve(argument).then(run).catch(report))),
  );
  server.restart();
}

export async function deactivate(): Promise<void> {
  await active?.stop();
}
