import { readFile, stat } from "node:fs/promises";
import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import { InputError, messageOf } from "../domain/errors.js";
import { decodeText } from "../system/text.js";
import { MAX_ROWS_BYTES, megabytes } from "./limits.js";

const ROW_FILE = /\.(jsonl|ndjson|json)(\.gz)?$/i;

export async function readRowFile(path: string): Promise<string> {
  if (!ROW_FILE.test(path)) {
    throw new InputError(
      `${path}: expected a folder of tasks, or rows in a .jsonl, .json, .jsonl.gz or .json.gz file`,
    );
  }
  if ((await stat(path)).size > MAX_ROWS_BYTES) throw tooLarge(path);
  const bytes = await readFile(path);
  return decodeText(/\.gz$/i.test(path) ? await decompress(bytes, path) : bytes, path);
}

function decompress(bytes: Buffer, path: string): Promise<Buffer> {
  return promisify(gunzip)(bytes, { maxOutputLength: MAX_ROWS_BYTES }).catch((error: unknown) => {
    if (error instanceof RangeError) throw tooLarge(path);
    throw new InputError(`${path}: this is not a whole gzip file (${messageOf(error)})`);
  });
}

function tooLarge(path: string): InputError {
  return new InputError(`${path}: its rows are over the limit of ${megabytes(MAX_ROWS_BYTES)}`);
}
