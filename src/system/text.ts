import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { InputError, messageOf } from "../domain/errors.js";

const utf8 = new TextDecoder("utf-8", { fatal: true });

/** UTF-8 text without its byte-order mark, and with Unix line ends. */
export function decodeText(bytes: Uint8Array, name: string): string {
  if (bytes.includes(0)) throw notText(name);
  try {
    return utf8.decode(bytes).replace(/\r\n?/g, "\n");
  } catch {
    throw new InputError(`${name}: this is not UTF-8 text. Save it as UTF-8.`);
  }
}

export function notText(name: string): InputError {
  return new InputError(
    `${name}: this is not UTF-8 text. It holds NUL bytes, as UTF-16 does. Save it as UTF-8.`,
  );
}

export async function readBytes(path: string, maxMegabytes: number): Promise<Buffer> {
  const end = maxMegabytes * 2 ** 20;
  const blameFile = (error: NodeJS.ErrnoException): never => {
    throw new InputError(`${path}: ${error.code === "ENOENT" ? "no such file" : messageOf(error)}`);
  };
  // A pipe has no size, so the reading stops too.
  const { size } = await stat(path).catch(blameFile);
  const bytes = size <= end && (await buffer(createReadStream(path, { end })).catch(blameFile));
  if (bytes && bytes.length <= end) return bytes;
  throw new InputError(`${path}: this is over the limit of ${maxMegabytes} MB.`);
}

export async function readText(path: string, maxMegabytes = 1): Promise<string> {
  return decodeText(await readBytes(path, maxMegabytes), path);
}

/** Puts text between Markdown fences that it cannot close. */
export function fenced(text: string, language = ""): string {
  const longestRun = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longestRun + 1);
  return `${fence}${language}\n${text.replace(/^\n+/, "").trimEnd()}\n${fence}`;
}
