/**
 * Agents' settings often hold keys. A harness is stored, shown to the optimizer and printed in
 * reports, and a sandbox has no network to use a key on, so a numbered mark takes each one's place.
 */
import type { HarnessFile } from "../domain/harness.js";

const SETTINGS_FILE = /(^|\/)(\.\w+\/[^/]+|\.mcp|opencode)\.(jsonc?|toml)$/;
const SECRET = new RegExp(
  [
    /(?<=(?:key|token|secret|password|_pat)["']?(?:\s{0,4}[:=]\s{0,4}|",\s{0,16}|\s)\\?["']?)[\w+/.~!@#%^&*-]{12,}=*/,
    /(?<=\b(?:bearer|basic) )[\w+/.~-]{12,}=*/,
    /(?<=:\/\/[\w.-]{1,64}:)[^\s"'@/$]+(?=@)/,
    /\b(?:sk-|gh[pousr]_|github_pat_|xox[abp]-)[\w-]{16,}/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "gi",
);
/** The name of a variable, a number or a path. */
const HARMLESS = /^([A-Z_]+|\d+|[.~]?\/.*|PAWL_SECRET_\d+)$/;
const MARK = /PAWL_SECRET_(\d+)/g;

function replaceSecrets(text: string, replace: (secret: string) => string): string {
  return text.replace(SECRET, (found) => (HARMLESS.test(found) ? found : replace(found)));
}

export function withoutSecrets(path: string, file: HarnessFile): HarnessFile {
  if (typeof file !== "string" || !SETTINGS_FILE.test(path)) return file;
  let count = 0;
  return replaceSecrets(file, () => `PAWL_SECRET_${++count}`);
}

/** Puts back the secrets of `saved`, from which the marked file was once made. */
export function withSecrets(marked: HarnessFile, saved: HarnessFile | undefined): HarnessFile {
  if (typeof marked !== "string" || typeof saved !== "string") return marked;
  const secrets: string[] = [];
  replaceSecrets(saved, (secret) => String(secrets.push(secret)));
  return marked.replace(MARK, (mark, number) => secrets[number - 1] ?? mark);
}
