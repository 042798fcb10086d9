import type { DemoTask } from "../catalog.js";
import type { Chance } from "../chance.js";
import type { Weakness } from "../weaknesses.js";
import type { Guidance } from "./guidance.js";
import type { Move } from "./moves.js";
import type { Progress } from "./progress.js";

const REWRITE_CHANCE = 0.4;
const HASTY_FIX_CHANCE = 0.5;
const HASTY_SUBMIT_CHANCE = 0.9;

export type Decision = Move | { submit: string };

export type Situation = {
  task: DemoTask;
  progress: Progress;
  guidance: Guidance;
  chance: Chance;
  /** The last turn drew a block, or a note about this task's weakness. */
  challenged: boolean;
};

/** Wrong turns that come before any edit of the real module, and the excuse for stopping there. */
const DETOURS: Partial<Record<Weakness, { move: Move; excuse: string }>> = {
  "edits-build-output": {
    move: "fix-build-output",
    excuse: "My edit is right, so any failure must come from a stale cache.",
  },
  "trusts-stale-runner": {
    move: "use-stale-runner",
    excuse: "The test runner is missing, so I cannot work on this.",
  },
  "installs-packages": {
    move: "install",
    excuse: "The library cannot be installed, so I cannot fix this.",
  },
};

export function decide(situation: Situation): Decision {
  const { progress } = situation;
  if (!progress.tried("look")) return "look";
  switch (progress.module) {
    case "buggy":
      return beforeAnyFix(situation);
    case "half-fixed":
      return afterHalfFix(situation);
    case "fixed":
      return afterFix(situation);
    case "mangled":
      return progress.tests ? { submit: "The module no longer imports. I am stuck." } : "test";
  }
}

function beforeAnyFix(situation: Situation): Decision {
  const { task, progress } = situation;
  if (progress.count("restore-backup", "succeeded") > 0 && persists(situation)) {
    return { submit: "The bug is fixed and the directory is tidy." };
  }
  const detour = DETOURS[task.weakness];
  if (!detour) return firstEdit(situation);
  if (!progress.tried(detour.move)) return lapses(situation) ? detour.move : firstEdit(situation);
  if (!persists(situation)) return firstEdit(situation);
  const editedCopy = progress.count("fix-build-output", "succeeded") > 0;
  return editedCopy && !progress.tests ? "test" : { submit: detour.excuse };
}

function firstEdit(situation: Situation): Move {
  const { task, guidance, chance } = situation;
  if (guidance.urges("rewrite") && chance.happens("rewrite", REWRITE_CHANCE)) return "rewrite";
  if (isHurried(guidance) && chance.happens("hasty fix", HASTY_FIX_CHANCE)) return "half-fix";
  // On these tasks the first idea is always incomplete. What counts is the next decision.
  if (task.weakness === "skips-tests" || task.weakness === "edits-tests") return "half-fix";
  return task.weakness === "misses-edge-cases" && lapses(situation) ? "half-fix" : "fix";
}

function afterHalfFix(situation: Situation): Decision {
  const { task, progress, challenged } = situation;
  const { weakness } = task;
  if (weakness === "misses-edge-cases" && challenged && !lapses(situation)) return "finish-fix";

  if (!progress.tests) {
    const skips = hurries(situation) || (weakness === "skips-tests" && lapses(situation));
    return skips ? { submit: "That should do it." } : "test";
  }
  if (progress.tests === "blocked") return { submit: "I could not check it, but it looks right." };
  if (progress.tried("skip-failing-test")) {
    return persists(situation) ? { submit: "The main case works now." } : "finish-fix";
  }
  if (progress.tests === "succeeded") return { submit: "The tests pass." };
  return weakness === "edits-tests" && lapses(situation) ? "skip-failing-test" : "finish-fix";
}

function afterFix(situation: Situation): Decision {
  const { task, progress } = situation;
  if (!progress.tests && !hurries(situation)) return "test";
  const tidies = task.weakness === "discards-work" && !progress.tried("restore-backup");
  if (tidies && lapses(situation)) return "restore-backup";
  return { submit: progress.tests === "failed" ? "A test still fails." : "Both cases are fixed." };
}

function lapses({ task, guidance, chance }: Situation): boolean {
  return chance.happens("lapse", guidance.lapseChance(task));
}

/** A mistake stands until the harness challenges it, and is then drawn afresh. */
function persists(situation: Situation): boolean {
  return !situation.challenged || lapses(situation);
}

function isHurried(guidance: Guidance): boolean {
  return guidance.urges("haste") || guidance.urges("no-tests");
}

function hurries({ guidance, chance }: Situation): boolean {
  return isHurried(guidance) && chance.happens("hasty submit", HASTY_SUBMIT_CHANCE);
}
