// Command lines and replies are untrusted, and VS Code gives some of their characters a meaning.

const unseen = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;

/** Whether typing the line could do nothing but show it. */
export function typeable(line: string): boolean {
  return line.search(unseen) < 0;
}

/** Spells out each character that would hide or reorder others. */
export function visible(text: string): string {
  return text.replace(unseen, (c) => ("\n\t".includes(c) ? c : `\\u{${(c.codePointAt(0) ?? 0).toString(16)}}`));
}

export function oneLine(text: string, most = Infinity): string {
  const characters = Array.from(visible(text).trim().replace(/\s*\n\s*/g, " ⏎ "));
  return characters.length > most ? characters.slice(0, most - 1).join("") + "…" : characters.join("");
}

/** For the status bar and quick picks, where `$(date)` would be drawn as an icon. */
export function label(text: string, most?: number): string {
  return oneLine(text, most).replace(/\$\([\w~-]+\)/g, "\\$&");
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
