/** Finds where today's harness holds what an older task asks the agent to write. */
import type { FileTree } from "../domain/files.js";
import { type HarnessFiles, pathsOf, textOf } from "../domain/harness.js";
import type { Task } from "../domain/task.js";
import { textOfTree, wordsIn } from "./copied-text.js";

/** A shorter line, such as `return result`, is in every program. */
const LINE_WORDS = 4;
/** So many words of a solution's new lines are no coincidence, and nor is half of them. */
const TELLING_WORDS = 24;
const SHELL_BOILERPLATE = /^\s*(#!|set -|cd |cp -RP |import |from \S+ import )/;

export type Giveaway = { path: string; tasks: string[] };

export function findGiveaways(files: HarnessFiles, tasks: readonly Task[]): Giveaway[] {
  const pages = pathsOf(files).map((path) => ({ path, words: wordsIn(textOf(files[path]) ?? "") }));
  const openings = new Set(
    pages.flatMap(({ words }) => words.map((_, at) => openingOf(words, at))),
  );
  const texts = pages.map(({ path, words }) => ({ path, text: ` ${words.join(" ")} ` }));
  const found = new Map<string, string[]>();
  for (const task of tasks) {
    const added = addedLines(task);
    const likely = added.filter((line) => openings.has(openingOf(line, 0)));
    if (likely.length === 0) continue;
    // What the task's own files say already is not given away.
    const known = ` ${wordsIn(textOfTree(task.files.environment)).join(" ")} `;
    const fresh = likely.filter((line) => !known.includes(` ${line.join(" ")} `));
    const enough = Math.min(TELLING_WORDS, added.flat().length / 2);
    for (const { path, text } of texts) {
      const told = fresh.filter((line) => text.includes(` ${line.join(" ")} `));
      if (told.flat().length >= enough) found.set(path, [...(found.get(path) ?? []), task.id]);
    }
  }
  return [...found].map(([path, ids]) => ({ path, tasks: ids }));
}

function openingOf(words: readonly string[], at: number): string {
  return words.slice(at, at + LINE_WORDS).join(" ");
}

/** As words. A solution that holds whole files repeats the lines of those that it replaces. */
function addedLines({ files: { solution, environment } }: Task): string[][] {
  const linesOf = (tree: FileTree): string[] =>
    textOfTree(tree)
      .split("\n")
      .map((line) => line.trim());
  const replaced = environment.filter(({ path }) =>
    solution.some((entry) => entry.path === `files/${path}`),
  );
  const old = new Set(linesOf(replaced));
  return [...new Set(linesOf(solution))]
    .filter((line) => !old.has(line) && !SHELL_BOILERPLATE.test(line))
    .map(wordsIn)
    .filter((words) => words.length >= LINE_WORDS);
}
