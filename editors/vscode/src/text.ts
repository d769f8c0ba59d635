// Command lines and replies are untrusted, and VS Code gives some of their characters a meaning.

const invisible = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;

/** Checks that a line has no character that a terminal would act on or hide. */
export function typeable(line: string): boolean {
  return line.search(invisible) < 0;
}

/** Spells out each character that would hide or reorder others. */
export function visible(text: string): string {
  return text.replace(invisible, (c) => ("\n\t".includes(c) ? c : `\\u{${(c.codePointAt(0) ?? 0).toString(16)}}`));
}

export function oneLine(text: string, maxLength = Infinity): string {
  const characters = Array.from(visible(text).trim().replace(/\s*\n\s*/g, " ⏎ "));
  return characters.length > maxLength ? characters.slice(0, maxLength - 1).join("") + "…" : characters.join("");
}

/** Prepares a text for the status bar or a quick pick, where `$(date)` would be drawn as an icon. */
export function label(text: string, maxLength?: number): string {
  return oneLine(text, maxLength).replace(/\$\([\w~-]+\)/g, "\\$&");
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
