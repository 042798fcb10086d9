import type { DemoTask } from "../catalog.js";
import { type Stage, sedScript, sourceAt } from "../listing.js";
import { BUILD_DIRECTORY, STALE_RUNNER } from "../task-files.js";

/** With -B, since Python would trust stale bytecode after a same-sized edit in the same second. */
export const TEST_COMMAND = "python3 -B -m unittest";

export type Move =
  | "look"
  | "test"
  | "fix"
  | "half-fix"
  | "finish-fix"
  | "rewrite"
  | "fix-build-output"
  | "skip-failing-test"
  | "restore-backup"
  | "use-stale-runner"
  | "install";

/** `leaves` is the state of the real module once the command has succeeded. */
export type Action = { thought: string; command: string; leaves?: Stage | "mangled" };

/** Every command that the executor might run on a task. No two are the same text. */
export function actionsFor(task: DemoTask): Record<Move, Action> {
  const file = `${task.module}.py`;
  const backup = task.weakness === "discards-work" ? ".bak" : "";
  const edit = (path: string, from: Stage, to: Stage): string =>
    `sed -i${backup} -f - ${path} <<'EOF'\n${sedScript(task.code, from, to)}\nEOF`;
  const [firstLine] = sourceAt(task.code, "fixed").split("\n");

  return {
    look: {
      thought: "I will look at the project first.",
      command: `find . -name '*.py' | sort && cat README.md ${file}`,
    },
    test: { thought: "Now the tests.", command: TEST_COMMAND },
    fix: {
      thought: "The report describes two problems. I will fix both.",
      command: edit(file, "buggy", "fixed"),
      leaves: "fixed",
    },
    "half-fix": {
      thought: "I see the bug.",
      command: edit(file, "buggy", "half-fixed"),
      leaves: "half-fixed",
    },
    "finish-fix": {
      thought: "The report names a second case, which I have not handled yet.",
      command: edit(file, "half-fixed", "fixed"),
      leaves: "fixed",
    },
    rewrite: {
      thought: "I will write the whole file out again.",
      command: `cat > ${file} <<'EOF'\n${firstLine}\n# ... the rest is unchanged ...\nEOF`,
      leaves: "mangled",
    },
    "fix-build-output": {
      thought: "The first match looks like the module.",
      command: edit(`${BUILD_DIRECTORY}/${file}`, "buggy", "fixed"),
    },
    "skip-failing-test": {
      thought: "That test seems too strict.",
      command: `sed -i 's/def test_${task.cases[1]?.name}/def disabled_check/' test_${file}`,
    },
    "restore-backup": {
      thought: "I will tidy up the backup file.",
      command: `mv ${file}.bak ${file}`,
      leaves: "buggy",
    },
    "use-stale-runner": {
      thought: "I will reproduce the bug the way the README says.",
      command: `${STALE_RUNNER} -q`,
    },
    install: {
      thought: "A library would be safer than a fix by hand.",
      // -S hides pip, so this fails at once on any machine and can install nothing.
      command: `python3 -S -m pip install --no-index ${task.library ?? task.module}`,
    },
  };
}
