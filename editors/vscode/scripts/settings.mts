// Makes the settings page from the server's schema, so that the two cannot drift.

export interface Schema {
  description?: string;
  default?: unknown;
  type?: string;
  enum?: unknown[];
  properties?: Record<string, Schema>;
}

// The other sections are for `termlsp shell` and `termlsp mcp`, which read only config.toml.
const titles = { ai: "AI", diagnostics: "Diagnostics", fixes: "Fixes", history: "History", buffer: "Buffer" };
const leftOut = ["ai.apiKey", "ai.autoHelp"];

const wrapperNote = " For `termlsp shell` and agents, also set it in [config.toml](command:termlsp.openSettingsFile).";
const notes: Record<string, string> = {
  "ai.provider": " [Set its key](command:termlsp.setApiKey).",
  "ai.exclude": wrapperNote,
  "history.enabled": wrapperNote,
  "history.exclude": wrapperNote,
  "history.output": wrapperNote,
};

function setting(key: string, { description = "", ...schema }: Schema): object {
  // Left alone, VS Code would show 0, or the first choice, for a setting that is unset.
  const unset = schema.default === undefined && schema.type !== "array" && (schema.type === "string"
    ? { default: "", enum: schema.enum && ["", ...schema.enum] }
    : { default: null, type: [schema.type, "null"] });
  return { ...schema, ...unset, scope: "machine", markdownDescription: description + (notes[key] ?? "") };
}

export function settingsSections(schema: Schema): object[] {
  return Object.entries(titles).map(([section, title], index) => ({
    id: `termlsp.${section}`,
    title,
    order: index + 1,
    properties: Object.fromEntries(
      Object.entries(schema.properties?.[section]?.properties ?? {})
        .filter(([name]) => !leftOut.includes(`${section}.${name}`))
        .map(([name, value]) => [`termlsp.${section}.${name}`, setting(`${section}.${name}`, value)]),
    ),
  }));
}
