/**
 * Agents' settings often hold keys. A harness is stored, shown to the optimizer and printed in
 * reports, and a sandbox has no network to use a key on, so a mark takes each one's place.
 */
import { z } from "zod";
import { type HarnessFile, type HarnessFiles, SECRET_MARK } from "../domain/harness.js";
import { hashBytes } from "../domain/hash.js";
import { parseJson } from "../models/json.js";

const SETTINGS_FILE = /(^|\/)(\.\w+\/[^/]+|\.mcp|opencode)\.(jsonc?|toml)$/;
const PERSONAL_FILE = /(^|\/)(CLAUDE\.local\.md|settings\.local\.json)$/;

/** What stands between a name and its value: in JSON, in TOML, in a shell or in a list of arguments. */
const THEN = String.raw`(?:\\?["']?\s{0,4}[:=]\s{0,4}|(?<=-\w+)",\s{0,16})\\?["']?`;
const SECRET = new RegExp(
  [
    String.raw`(?<=(?:(?:api|access|secret|private|license)[-_]?key|token|secret|_pat)${THEN})[\w+/.~-]{12,}=*`,
    String.raw`(?<=(?:pass(?:word|wd|phrase)|_pass|_pwd|webhook(?:_url)?)${THEN})[^\s"'\\$,{[][^\s"'\\]+`,
    String.raw`(?<=\b(?:bearer|basic) )[\w+/.~-]{12,}=*`,
    String.raw`(?<=:\/\/[\w.-]{1,64}:)[^\s"'@/$]+(?=@)`,
    String.raw`\b(?:sk-|gh[pousr]_|github_pat_|xox[abp]-)[\w-]{16,}`,
  ].join("|"),
  "gi",
);
/** The name of a variable, a switch, a path or a mark. */
const HARMLESS = new RegExp(
  String.raw`^([A-Z_]+|(true|false|null),?|[.~]?\/.*|${SECRET_MARK}\w+)$`,
);
const MARK = new RegExp(`${SECRET_MARK}[0-9a-f]{4}`, "g");
/** A number, a switch, or a variable that tunes the agent itself. */
const PLAIN_VARIABLE =
  /^((CLAUDE|BASH|MCP|MAX|DISABLE|ENABLE)_\w+=[\w.-]{0,11}|\w+=(\d{0,3}|true|false))$/;

const personalSchema = z.looseObject({
  env: z.record(z.string(), z.coerce.string()).optional(),
  permissions: z.object({ deny: z.unknown().optional() }).optional(),
});

/** One person's own file, which is not committed. No optimizer edits it, and no report or export has it. */
export function isPersonal(path: string): boolean {
  return PERSONAL_FILE.test(path);
}

/** Enough to tell one file's secrets apart, and too little to guess one by. */
function markOf(secret: string): string {
  return SECRET_MARK + hashBytes(secret).slice(0, 4);
}

export function withMarks(files: HarnessFiles): HarnessFiles {
  return Object.fromEntries(
    Object.entries(files).map(([path, file]) => [path, withoutSecrets(path, file)]),
  );
}

export function withoutSecrets(path: string, file: HarnessFile): HarnessFile {
  if (typeof file !== "string" || !SETTINGS_FILE.test(path)) return file;
  const text = isPersonal(path) ? withoutPrivateValues(file) : file;
  return text.replace(SECRET, (found) => (HARMLESS.test(found) ? found : markOf(found)));
}

/** Any variable there may be a secret, and so may any command that was once approved. */
function withoutPrivateValues(text: string): string {
  const settings = personalSchema.safeParse(parseJson(text.trimStart())).data;
  if (!settings) return "[left out, since it cannot be read]\n";
  const variables = Object.entries(settings.env ?? {}).map(([name, value]) => [
    name,
    PLAIN_VARIABLE.test(`${name}=${value}`) ? value : markOf(value),
  ]);
  const env = settings.env && Object.fromEntries(variables);
  return `${JSON.stringify({ ...settings, env }, null, 2)}\n`;
}

/** Puts back those of its secrets that the file in the user's folder, `saved`, still holds. */
export function withSecrets(marked: HarnessFile, saved: HarnessFile | undefined): HarnessFile {
  if (typeof marked !== "string" || typeof saved !== "string") return marked;
  const secrets = new Map(saved.match(SECRET)?.map((secret) => [markOf(secret), secret]));
  return marked.replace(MARK, (mark) => secrets.get(mark) ?? mark);
}
