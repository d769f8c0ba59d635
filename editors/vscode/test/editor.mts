// Drives code-server in Chromium as a person would.
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import * as path from "node:path";
import { chromium, type FrameLocator, type Locator, type Page } from "playwright-core";
import { given, home, patience, put, until, work } from "./world.mjs";

const data = path.join(home, ".local/share/code-server");
export const extensions = path.join(data, "extensions");
// conda-forge's code-server would keep extensions in its own directory. It also runs the first node on PATH, and needs
// the one beside it.
const ownExtensions = ["--extensions-dir", extensions];
const PATH = [path.dirname(which("code-server")), given("PATH")].join(path.delimiter);
const env = { ...process.env, PATH, EXTENSIONS_GALLERY: "{}", SHELL: which("bash") };

function which(program: string): string {
  return execFileSync("sh", ["-c", 'command -v "$0"', program], { encoding: "utf8" }).trim();
}

export function install(vsix: string): void {
  execFileSync("code-server", [...ownExtensions, "--install-extension", vsix], { env });
}

export function setMachineSettings(settings: object): void {
  put(path.join(data, "Machine/settings.json"), settings);
}

async function serve(): Promise<{ server: ChildProcess; address: string }> {
  put(path.join(data, "User/settings.json"), {
    "terminal.integrated.gpuAcceleration": "off", // so that its text is in the DOM
    "terminal.integrated.stickyScroll.enabled": false,
    "terminal.integrated.initialHint": false,
    "workbench.quickOpen.closeOnFocusLost": false, // a terminal or a webview that is slow to open takes the focus late
    "workbench.startupEditor": "none",
    "workbench.colorTheme": "Default Dark Modern",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "window.dialogStyle": "custom",
    "editor.minimap.enabled": false,
    "extensions.ignoreRecommendations": true,
    "git.enabled": false,
    "remote.autoForwardPorts": false,
  });
  const flags = "--bind-addr 127.0.0.1:0 --auth none --disable-telemetry --disable-update-check --disable-workspace-trust --disable-proxy";
  const server = spawn("code-server", [...ownExtensions, ...flags.split(" ")], { env, detached: true, stdio: ["ignore", "pipe", "ignore"] });
  process.on("exit", () => { endGroup(server); });
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));
  let log = "";
  server.stdout.on("data", (text: Buffer) => (log += text.toString()));
  const address = () => /listening on (http:\S+)/.exec(log)?.[1];
  await until("code-server", () => address() !== undefined);
  return { server, address: address() ?? "" };
}

function endGroup(leader: ChildProcess): void {
  if (leader.pid && leader.exitCode === null && !leader.signalCode) process.kill(-leader.pid, "SIGKILL");
}

export class Editor {
  readonly status: Locator;
  readonly toasts: Locator;
  readonly picks: Locator;
  readonly problems: Locator;
  readonly terminal: Locator;
  readonly answer: FrameLocator;

  private constructor(
    readonly page: Page,
    private readonly server: ChildProcess,
  ) {
    this.status = page.locator('.statusbar-item[id="termlsp.termlsp.status"]');
    this.toasts = page.locator(".notification-toast", { hasText: "termlsp" });
    this.picks = page.locator(".quick-input-widget .monaco-list-row");
    this.problems = page.locator('.statusbar-item[id="status.problems"]');
    this.terminal = page.locator(".terminal-wrapper.active");
    this.answer = page.frameLocator("iframe.webview").frameLocator("#active-frame");
  }

  static async start(): Promise<Editor> {
    const { server, address } = await serve();
    const browser = await chromium.launchPersistentContext(path.join(home, "chromium"), {
      executablePath: which("chromium"),
      viewport: { width: 1000, height: 600 },
      permissions: ["clipboard-read", "clipboard-write"],
      args: ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
    });
    browser.setDefaultTimeout(patience);
    const page = browser.pages()[0] ?? (await browser.newPage());
    await page.goto(`${address}?folder=${encodeURIComponent(work)}`);
    const editor = new Editor(page, server);
    await editor.status.waitFor({ timeout: 3 * patience });
    return editor;
  }

  async close(): Promise<void> {
    await this.page.context().close();
    endGroup(this.server);
    await once(this.server, "exit");
  }

  async reload(): Promise<void> {
    const loaded = this.page.waitForEvent("load");
    await this.command("Developer: Reload Window");
    await loaded;
    await this.status.waitFor();
  }

  async screenshot(name: string): Promise<void> {
    if (process.env.SCREENSHOTS) await this.page.screenshot({ path: path.join(process.env.SCREENSHOTS, `${name}.png`) });
  }

  async quickOpen(text: string, row = text): Promise<void> {
    await this.page.keyboard.press("F1");
    await this.page.locator(".quick-input-box input").fill(text);
    await this.pick(row);
  }

  command(title: string): Promise<void> {
    return this.quickOpen(`>${title}`, title);
  }

  async pick(text: string): Promise<void> {
    await this.picks.filter({ hasText: text }).first().click();
  }

  async input(title: string, text: string): Promise<void> {
    await this.page.locator(".quick-input-title", { hasText: title }).waitFor();
    const box = this.page.locator(".quick-input-box input");
    await box.fill(text);
    await box.press("Enter");
  }

  /** Presses a button of the answer. A webview that has had the focus takes it back at times that no test can wait for. */
  async press(name: string): Promise<void> {
    const button = this.answer.getByRole("button", { name });
    await button.waitFor();
    await button.dispatchEvent("click");
  }

  async screen(): Promise<string> {
    const rows = await this.terminal.locator(".xterm-rows > div").allTextContents();
    return rows.map((row) => row.replaceAll("\u00a0", " ").trimEnd()).join("\n").trimEnd();
  }

  async shows(pattern: RegExp): Promise<void> {
    await until(`${String(pattern)} in the terminal`, async () => pattern.test(await this.screen()));
  }

  /** The number in the prompt, which counts the prompts so far. */
  async promptNumber(): Promise<number> {
    let number = 0;
    await until("a prompt", async () => (number = Number(/(\d+)\$$/.exec(await this.screen())?.[1])) > 0);
    return number;
  }

  async focusTerminal(): Promise<void> {
    await this.terminal.locator("textarea").focus();
  }

  async enter(line: string): Promise<void> {
    await this.focusTerminal();
    await this.page.keyboard.type(line);
    await this.page.keyboard.press("Enter");
  }

  /** Enters a line, and waits for the next prompt. */
  async run(line: string): Promise<void> {
    const number = await this.promptNumber();
    await this.enter(line);
    await this.shows(new RegExp(`\\b${number + 1}\\$$`));
  }

  async errors(count: number): Promise<void> {
    await until(`${count} errors`, async () => parseInt(await this.problems.innerText()) === count);
  }

  /** Selects a row of the terminal by a triple click, and returns its middle. */
  async select(text: string): Promise<[number, number]> {
    const box = await this.terminal.locator(".xterm-rows > div", { hasText: text }).last().boundingBox();
    if (!box) throw new Error(`${text} is not on the screen`);
    const point: [number, number] = [box.x + 30, box.y + box.height / 2];
    await this.page.mouse.click(...point, { clickCount: 3 });
    return point;
  }

  clipboard(): Promise<string> {
    return this.page.evaluate(() => navigator.clipboard.readText());
  }
}
