import { statfsSync } from "node:fs";

const MIB = 2 ** 20;
/** Room for the replies in flight, and for recording the pause itself. */
const RESERVE_MIB = 64;

/** Says so if the disk under `directory` is too full to go on with. */
export function diskShortage(directory: string): string | undefined {
  const { bavail, bsize } = statfsSync(directory);
  if (bavail * bsize >= RESERVE_MIB * MIB) return undefined;
  return `the disk under ${directory} is full, with under ${RESERVE_MIB} MiB free`;
}
