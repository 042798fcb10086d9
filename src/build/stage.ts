/** What the executor is given for one iteration. */
import { z } from "zod";
import type { Stage } from "../domain/build.js";
import { type FileTree, textFile } from "../domain/files.js";
import { claimSchema, standingSchema } from "../domain/finding.js";
import type { Task } from "../domain/task.js";
import { quote } from "../system/shell.js";

const FOLDER = "/build";

export const checksSchema = z.array(
  claimSchema
    .pick({ id: true, claim: true, check: true })
    .extend({ status: standingSchema.shape.status, output: z.string().optional() }),
);
export type Checks = z.infer<typeof checksSchema>;

/** The checks of this stage are in the instruction. The rest are files, which any agent can open. */
export function stageTask(
  checkout: Task,
  { iteration, plan }: Stage,
  checks: Checks,
  specification: string,
): { task: Task; uploads: Record<string, FileTree> } {
  const current = new Set(plan.priorities.flatMap(({ findings }) => findings));
  const section = (title: string, items: readonly string[]): string[] =>
    items.length > 0 ? [`# ${title}\n${items.join("\n")}`] : [];
  const bullet = (text: string): string => `- ${text}`;
  const instruction = [
    `Iteration ${iteration} of building the project in /app. Its specification is ${FOLDER}/SPEC.md. What you leave in /app is committed, less what .gitignore names. Independent QA then runs its checks; nothing that you say counts.`,
    ...section(
      "Priorities",
      plan.priorities.map(({ goal }) => bullet(goal)),
    ),
    ...section("Preserve", plan.preserve.map(bullet)),
    ...section("Acceptance checks", plan.acceptance.map(bullet)),
    ...section(
      "QA's checks for this stage",
      checks.filter(({ id }) => current.has(id)).map(inFull),
    ),
    ...section(
      `QA's other checks, each in ${FOLDER}/checks/<id>.sh`,
      checks
        .filter(({ id, check }) => check && !current.has(id))
        .map(({ id, status, claim }) => bullet(`${id} (${status}): ${claim}`)),
    ),
  ].join("\n\n");

  const accept = plan.acceptance.map((command) => `bash -ec ${quote(command)} || reward=0`);
  const test = ["reward=1", ...accept, "echo $reward >/logs/verifier/reward.txt"].join("\n");
  const scripts = checks.flatMap(({ id, check }) =>
    check ? textFile(`checks/${id}.sh`, `#!/bin/bash -e\n${check}\n`, 0o755) : [],
  );
  return {
    task: {
      ...checkout,
      instruction,
      files: { ...checkout.files, tests: [textFile("test.sh", test)] },
    },
    uploads: { [FOLDER]: [textFile("SPEC.md", specification), ...scripts] },
  };
}

function inFull({ id, status, claim, check, output }: Checks[number]): string {
  const printed = output ? `\nIt last printed:\n${output}` : "";
  return `## ${id} (${status}): ${claim}\n${check ?? "It has no check yet."}${printed}`;
}
