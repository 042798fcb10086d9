import { existsSync, statfsSync } from "node:fs";
import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";

const MIB = 2 ** 20;
/** Room for the replies in flight. */
const RESERVE_MIB = 64;
const BALLAST_MIB = 4;

/** Says so if the disk under `directory` is too full to go on with. */
export function diskShortage(directory: string): string | undefined {
  const { bavail, bsize } = statfsSync(directory);
  if (bavail * bsize >= RESERVE_MIB * MIB) return undefined;
  return `the disk under ${directory} is full, with under ${RESERVE_MIB} MiB free`;
}

/** Holds some space, and gives it up when the disk is full, so that a pause can still be recorded. */
export async function tendBallast(directory: string): Promise<void> {
  const file = join(directory, "ballast");
  if (diskShortage(directory)) await rm(file, { force: true });
  else if (!existsSync(file)) await writeFile(file, Buffer.alloc(BALLAST_MIB * MIB));
}
