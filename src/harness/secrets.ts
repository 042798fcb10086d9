/**
 * Agents' settings often hold keys. A harness is stored, shown to the optimizer and printed in
 * reports, and a sandbox has no network to use a key on, so a mark takes each one's place.
 */

import type { HarnessFile } from "../domain/harness.js";
import { hashBytes } from "../domain/hash.js";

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
/** The name of a variable, a number, a path or a mark. */
const HARMLESS = /^([A-Z_]+|\d+|[.~]?\/.*|PAWL_SECRET_\w+)$/;
const MARK = /PAWL_SECRET_[0-9a-f]{4}/g;

/** Enough to tell one file's secrets apart, and too little to guess one by. */
function markOf(secret: string): string {
  return `PAWL_SECRET_${hashBytes(secret).slice(0, 4)}`;
}

export function withoutSecrets(path: string, file: HarnessFile): HarnessFile {
  if (typeof file !== "string" || !SETTINGS_FILE.test(path)) return file;
  return file.replace(SECRET, (found) => (HARMLESS.test(found) ? found : markOf(found)));
}

/** Puts back those of its secrets that the file in the user's folder, `saved`, still holds. */
export function withSecrets(marked: HarnessFile, saved: HarnessFile | undefined): HarnessFile {
  if (typeof marked !== "string" || typeof saved !== "string") return marked;
  const secrets = new Map(saved.match(SECRET)?.map((secret) => [markOf(secret), secret]));
  return marked.replace(MARK, (mark) => secrets.get(mark) ?? mark);
}
