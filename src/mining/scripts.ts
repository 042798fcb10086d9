import { type FileEntry, type FileTree, textFile } from "../domain/files.js";
import { REQUIRED_TESTS, WHOLE_OUTPUT } from "../grading/verifier.js";
import { quote } from "../system/shell.js";
import { type Change, type Overlay, textOf } from "./change.js";
import { replaceInlineTests } from "./inline-tests.js";
import { Rejection } from "./rejection.js";

const LOGS = "/logs/verifier";

/** The user's command or the ecosystem's, with the commit's test files in place of `{tests}`. */
export function testCommandOf(change: Change, given: string | undefined): string {
  const tests = change.tests.map(({ path }) => path);
  const manifest = (path: string): string => textOf(change.hidden.written, path);
  const command = given ?? change.ecosystem.testCommand({ tests, manifest });
  if (!command) throw new Rejection("its test runner is neither Jest nor Vitest; give --test");
  // A runner would take a name that begins with a dash for an option.
  const words = tests.map((path) => quote(path.startsWith("-") ? `./${path}` : path));
  return command.replaceAll("{tests}", () => words.join(" "));
}

/** The task's `tests` folder, but for the list of the tests that count. */
export function testFiles(change: Change, command: string, packages: FileTree): FileTree {
  const { ecosystem, inlineTests } = change;
  const hidden = { ...change.hidden, written: [...change.hidden.written, ...packages] };
  return [
    script("test.sh", [
      // The test runner is among the packages, so an agent's own must not stand in for them.
      packages.length > 0 ? "find . -name node_modules -prune -exec rm -rf {} +" : undefined,
      ...apply(hidden, "/tests"),
      ...inlineTests.map(({ path }) => replaceInlineTests(path, `/tests/inline/${path}`)),
      ecosystem.beforeTests,
      `bash -c ${quote(command)} >${LOGS}/${WHOLE_OUTPUT} 2>&1`,
      "status=$?",
      `cat ${LOGS}/${WHOLE_OUTPUT}`,
      ecosystem.afterTests,
      `echo $((status == 0)) >${LOGS}/reward.txt`,
      `if [ -f /tests/${REQUIRED_TESTS} ]; then cp /tests/${REQUIRED_TESTS} ${LOGS}; fi`,
    ]),
    ...under("files", hidden.written),
    ...under("inline", inlineTests),
  ];
}

export function solutionFiles({ solution }: Change): FileTree {
  return [script("solve.sh", apply(solution, "/solution")), ...under("files", solution.written)];
}

export function under(folder: string, files: FileTree): FileEntry[] {
  return files.map((entry) => ({ ...entry, path: `${folder}/${entry.path}` }));
}

function apply({ written, deleted }: Overlay, from: string): string[] {
  return [
    ...deleted.map((path) => `rm -f -- ${quote(path)}`),
    ...(written.length > 0 ? [`cp -RP --remove-destination ${from}/files/. .`] : []),
  ];
}

function script(name: string, lines: readonly (string | undefined)[]): FileEntry {
  const text = ["#!/bin/bash", "cd /app", ...lines].filter(Boolean).join("\n");
  return textFile(name, `${text}\n`, 0o755);
}
