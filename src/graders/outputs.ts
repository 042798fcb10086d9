import type { FileTree } from "../domain/files.js";
import { GRADER_LIMITS, type Item } from "../domain/grader.js";
import type { RunTask } from "../domain/run.js";
import type { Episode } from "../store/episodes.js";
import type { Store } from "../store/store.js";

export type EpisodeOutput = Item & { episode: string; purpose: string };

export function outputIn(written: FileTree, path: string): string | undefined {
  const entry = written.find((candidate) => candidate.path === path);
  return entry?.kind === "file" ? entry.content.toString() : undefined;
}

export function itemOf({ id, family, hash }: RunTask, output: string): Item {
  return { task: id, family, hash, output };
}

/** What each of these episodes wrote to `path`, if it wrote something that a grader can take. */
export async function outputsOf(
  { content }: Store,
  tasks: readonly RunTask[],
  episodes: readonly Episode[],
  path: string,
): Promise<EpisodeOutput[]> {
  const outputs: EpisodeOutput[] = [];
  for (const { id: episode, purpose, work, task: position } of episodes) {
    const task = tasks[position];
    if (!task || !work?.changes) continue;
    const output = outputIn(await content.getTree(work.changes.written), path);
    if (output === undefined || output.length > GRADER_LIMITS.outputCharacters) continue;
    outputs.push({ episode, purpose, ...itemOf(task, output) });
  }
  return outputs;
}

/** Names an output of a task, whatever white space a spreadsheet has left around it. */
export function identityOf({ task, output }: Pick<Item, "task" | "output">): string {
  return JSON.stringify([task, output.trim()]);
}

export function distinct<T extends Pick<Item, "task" | "output">>(items: readonly T[]): T[] {
  return [...new Map(items.map((item) => [identityOf(item), item])).values()];
}
