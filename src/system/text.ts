import { readFile } from "node:fs/promises";
import { InputError, messageOf } from "../domain/errors.js";

const utf8 = new TextDecoder("utf-8", { fatal: true });

/** UTF-8 text without its byte-order mark, and with Unix line ends. */
export function decodeText(bytes: Uint8Array, name: string): string {
  try {
    return utf8.decode(bytes).replace(/\r\n?/g, "\n");
  } catch {
    throw new InputError(`${name}: this is not UTF-8 text. Save it as UTF-8.`);
  }
}

export async function readText(path: string): Promise<string> {
  const bytes = await readFile(path).catch((error: NodeJS.ErrnoException) => {
    throw new InputError(`${path}: ${error.code === "ENOENT" ? "no such file" : messageOf(error)}`);
  });
  return decodeText(bytes, path);
}

/** Puts text between Markdown fences that it cannot close. */
export function fenced(text: string, language = ""): string {
  const longestRun = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longestRun + 1);
  return `${fence}${language}\n${text.replace(/^\n+/, "").trimEnd()}\n${fence}`;
}
