import { readFile, stat } from "node:fs/promises";
import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import { InputError, messageOf } from "../domain/errors.js";
import { MAX_ROWS_BYTES, megabytes } from "../domain/task-limits.js";
import { decodeText } from "../system/text.js";

const ROW_FILE = /\.(jsonl|ndjson|json)(\.gz)?$/i;
const PARQUET_FILE = /\.parquet$/i;

/** The text of a JSON file, or the records of a Parquet file. */
export async function readRowFile(path: string): Promise<string | unknown[]> {
  if (!ROW_FILE.test(path) && !PARQUET_FILE.test(path)) {
    throw new InputError(
      `${path}: expected a folder of tasks, or rows in a .jsonl, .json, .jsonl.gz, .json.gz or .parquet file`,
    );
  }
  if ((await stat(path)).size > MAX_ROWS_BYTES) throw tooLarge(path);
  const bytes = await readFile(path);
  if (PARQUET_FILE.test(path)) return readParquet(bytes, path);
  return decodeText(/\.gz$/i.test(path) ? await decompress(bytes, path) : bytes, path);
}

function decompress(bytes: Buffer, path: string): Promise<Buffer> {
  return promisify(gunzip)(bytes, { maxOutputLength: MAX_ROWS_BYTES }).catch((error: unknown) => {
    if (error instanceof RangeError) throw tooLarge(path);
    throw new InputError(`${path}: this is not a whole gzip file (${messageOf(error)})`);
  });
}

async function readParquet(bytes: Buffer, path: string): Promise<unknown[]> {
  // The decompressors take long to load, and few commands need them.
  const { parquetMetadata, parquetReadObjects } = await import("hyparquet");
  const { compressors } = await import("hyparquet-compressors");
  const file = new Uint8Array(bytes).buffer;
  try {
    const metadata = parquetMetadata(file);
    const size = metadata.row_groups.reduce((sum, group) => sum + group.total_byte_size, 0n);
    if (size > MAX_ROWS_BYTES) throw tooLarge(path);
    return await parquetReadObjects({ file, metadata, compressors });
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new InputError(`${path}: this is not a whole Parquet file (${messageOf(error)})`);
  }
}

function tooLarge(path: string): InputError {
  return new InputError(`${path}: its rows are over the limit of ${megabytes(MAX_ROWS_BYTES)}`);
}
