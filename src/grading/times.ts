import type { FileTree } from "../domain/files.js";
import { quote } from "../system/shell.js";
import type { Changes } from "./changes.js";

const STEP_SECONDS = 1e-5;

/**
 * The files to upload, and a command that sets the times of the others. A product dated in the
 * future would never be rebuilt from the hidden tests, so such times are pulled back, in their order.
 */
export function withPastTimes(
  { written, retimed = [] }: Changes,
  now: number,
): { written: FileTree; touching: string } {
  const times = [
    ...written.flatMap((entry) => (entry.kind === "file" && entry.modified) || []),
    ...retimed.map(([, time]) => time),
  ];
  const cutoff = now - 1;
  const late = [...new Set(times.filter((time) => time > cutoff))].sort((a, b) => a - b);
  const moved = new Map(late.map((time, rank) => [time, cutoff + rank * STEP_SECONDS]));
  const past = (time: number): number => moved.get(time) ?? time;
  return {
    written: written.map((entry) =>
      entry.kind === "file" && entry.modified
        ? { ...entry, modified: past(entry.modified) }
        : entry,
    ),
    touching: retimed
      .map(([path, time]) => `touch -chm -d @${past(time).toFixed(6)} -- ${quote(path)}`)
      .join("\n"),
  };
}
