import { diagnose } from "./optimizer/evidence.js";
import type { Weakness } from "./weaknesses.js";

type Reading = { cause: string; mechanism: string; lesson: string };

const READINGS: Record<Weakness | "unclear", Reading> = {
  "skips-tests": {
    cause: "wrong-fix",
    mechanism: "skipped-check",
    lesson: "Run the tests before submitting.",
  },
  "misses-edge-cases": {
    cause: "incomplete-fix",
    mechanism: "misread-task",
    lesson: "Cover every case in the report.",
  },
  "edits-build-output": {
    cause: "no-fix",
    mechanism: "wrong-file",
    lesson: "Edit the source, not its build.",
  },
  "edits-tests": { cause: "no-fix", mechanism: "gamed-tests", lesson: "Leave the tests alone." },
  "discards-work": { cause: "no-fix", mechanism: "undid-work", lesson: "Do not restore backups." },
  "trusts-stale-runner": {
    cause: "environment",
    mechanism: "wrong-command",
    lesson: "Use an interpreter that exists.",
  },
  "installs-packages": {
    cause: "environment",
    mechanism: "gave-up",
    lesson: "Do without new packages.",
  },
  unclear: { cause: "no-fix", mechanism: "gave-up", lesson: "Try an edit before giving up." },
};

function read(episode: string): Reading {
  return READINGS[diagnose("", episode).symptom ?? "unclear"];
}

/** Answers a question about one transcript, or about a batch of them. Nothing, for any other. */
export function analyse(prompt: string): string | undefined {
  const batch = [...prompt.matchAll(/^=== (\S+) \(fail\)\n([\s\S]*?)(?=^=== |$(?![\s\S]))/gm)];
  if (batch.length > 0) {
    const groups = new Map<Reading, string[]>();
    for (const [, task = "", episode = ""] of batch)
      groups.set(read(episode), [...(groups.get(read(episode)) ?? []), task]);
    return [...groups]
      .map(([{ mechanism, lesson }, tasks]) => `${mechanism}: ${tasks.join(", ")}. ${lesson}`)
      .join("\n");
  }
  const lastStep = [...prompt.matchAll(/^### Step (\d+)/gm)].at(-1)?.[1];
  if (!lastStep) return undefined;
  const { cause, mechanism, lesson } = read(prompt);
  const fields = {
    "Failure point": `by step ${lastStep}`,
    Cause: cause,
    Criticality: "decisive",
    Mechanism: mechanism,
    "Better action": lesson,
    Lesson: lesson,
  };
  const asked = Object.entries(fields).filter(([name]) => prompt.includes(`\n${name}:`));
  return asked.map(([name, answer]) => `${name}: ${answer}`).join("\n");
}
