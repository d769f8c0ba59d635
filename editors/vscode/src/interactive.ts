const words = (list: string) => new Set(list.split(" "));

const sessions = words("vi vim nvim view nano pico emacs hx helix kak micro less more most man top htop btop tig lazygit "
  + "ssh mosh telnet sftp tmux screen zellij su psql mysql sqlite3 mongosh redis-cli gdb lldb dlv pdb ipython irb pry "
  + "iex erl ghci jshell claude codex aider termlsp");
/** These give a prompt unless they are given a script. */
const interpreters = words("sh bash zsh fish nu pwsh powershell cmd wsl python node deno bun ruby lua php julia R");
const launchers = words("sudo doas env time command exec nice npx uv poetry bundle run");

function isSession(call: string): boolean {
  const all = call.trim().split(/\s+/);
  const first = all.findIndex((word) => !launchers.has(word) && !/^(-|\w+=)/.test(word));
  const [path = "", ...args] = all.slice(first);
  const program = path.replace(/^.*[/\\]|\.exe$/g, "");
  const hasScript = args.some((word) => !word.startsWith("-")) && !args.includes("-i");
  const entersContainer = /^(docker|podman|kubectl)$/.test(program) && args.some((word) => /^-(it|ti)$/.test(word));
  return sessions.has(program) || entersContainer || (interpreters.has(program.replace(/[\d.]+$/, "")) && !hasScript);
}

/** Guesses whether a line opens an editor, a remote session or a REPL, in which a restart would lose the user's work. */
export function isInteractive(line: string): boolean {
  return line.split(/[;&|\n]+/).some(isSession);
}
