import { parse } from "yaml";
import { z } from "zod";

const FRONT_MATTER = /^---[ \t]*\n((?:.*\n)*?)---[ \t]*(?:\n|$)/;
/** A value that YAML would take for more than text, unless it is in quotes. */
const BARE_VALUE = /^([\w-]+):[ \t]+((?![>|"'])(?=.*(?:[[\]{}*&#!%@`]|: )).+)$/gm;

const fieldsSchema = z.record(z.string(), z.unknown());

/** `fields` is missing if the text has no front matter, or one that cannot be read. */
export type Page = { fields: Record<string, unknown> | undefined; body: string };

/** Agents forgive values such as `[a] [b]` and `Use when: …`, which are no YAML. */
export function readFrontMatter(text: string): Page {
  const [whole, header = ""] = FRONT_MATTER.exec(text) ?? [];
  if (whole === undefined) return { fields: undefined, body: text };
  const quoted = (): string =>
    header.replace(BARE_VALUE, (_, key, value) => `${key}: ${JSON.stringify(value)}`);
  return { fields: fieldsOf(header) ?? fieldsOf(quoted()), body: text.slice(whole.length) };
}

export function fieldsOf(yaml: string): Page["fields"] {
  try {
    return fieldsSchema.parse(parse(yaml, { logLevel: "error", uniqueKeys: false }));
  } catch {
    return undefined;
  }
}

/** On one line. Empty if the field is missing, or is no text. */
export function textField({ fields }: Page, name: string): string {
  const value = z.union([z.string(), z.number()]).catch("").parse(fields?.[name]);
  return String(value).replace(/\s+/g, " ").trim();
}
