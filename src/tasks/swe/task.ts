import { textFile } from "../../domain/files.js";
import type { RejectedTask, Task } from "../../domain/task.js";
import { PARSER_NAMES, readsPython } from "../../grading/swe/parsers.js";
import { LOG_FILE, START_MARKER } from "../../grading/swe/resolution.js";
import { parseWith } from "../../system/validate.js";
import { identityOf } from "../identity.js";
import { refuseFeatures, UnsupportedError } from "../unsupported.js";
import { imageContext } from "./image.js";
import { recipeOf } from "./recipe.js";
import { type SweRow, sweRowSchema } from "./row.js";

/** The first build includes pulling the row's image. */
const BUILD_SECONDS = 3600;
const TEST_SECONDS = 1800;

/** Pawl reads the verdict from the log, so this writes no reward. It prints the part that helps. */
const TEST_SCRIPT = `#!/bin/bash
log=/logs/verifier/${LOG_FILE}
bash /tests/eval.sh >$log 2>&1
if grep -aq '${START_MARKER}' $log; then sed -n '/${START_MARKER}/,$p' $log; else cat $log; fi |
  grep -av '^+\\|^>>>>> '
exit 0
`;

const SOLVE_SCRIPT = `#!/bin/bash
fix=/solution/fix.patch
git apply $fix || git apply --recount --ignore-space-change $fix || patch --batch --fuzz=5 -p1 -i $fix
`;

/** A row of SWE-bench, SWE-rebench or SWE-rebench V2. */
export function fromSweRow(value: unknown, where: string): Task | RejectedTask {
  const row = parseWith(sweRowSchema, value, where);
  try {
    return taskOf(row);
  } catch (error) {
    if (error instanceof UnsupportedError) return { id: row.instance_id, reason: error.message };
    throw error;
  }
}

function taskOf(row: SweRow): Task {
  refuseFeatures(unsupportedFeatures(row));
  if (!row.problem_statement.trim()) throw new UnsupportedError("its problem_statement is empty");
  if (row.FAIL_TO_PASS.length === 0) throw new UnsupportedError("its FAIL_TO_PASS is empty");
  const recipe = recipeOf(row);
  const { workdir, parser, ignoreDurations, evaluation } = recipe;
  if (!PARSER_NAMES.includes(parser)) refuseFeatures([`the log parser ${parser}`]);

  const fix = row.patch ?? row.gold_patch;
  return {
    ...(readsPython(parser) && { language: "python" }),
    ...identityOf(row.instance_id, row),
    instruction: instructionFor(row, workdir),
    environment: { kind: "dockerfile", buildTimeoutSeconds: BUILD_SECONDS },
    workdir,
    variables: {},
    agent: {},
    verifier: {
      timeoutSeconds: TEST_SECONDS,
      variables: {},
      listedTests: {
        parser,
        failToPass: row.FAIL_TO_PASS,
        passToPass: row.PASS_TO_PASS,
        ignoreDurations,
      },
    },
    solution: { variables: {} },
    files: {
      environment: imageContext(recipe, row.base_commit),
      tests: [
        textFile("eval.sh", ["set -xo pipefail", ...evaluation, ""].join("\n")),
        textFile("test.patch", withLastNewline(row.test_patch)),
        textFile("test.sh", TEST_SCRIPT, 0o755),
      ],
      solution: fix
        ? [textFile("fix.patch", withLastNewline(fix)), textFile("solve.sh", SOLVE_SCRIPT, 0o755)]
        : [],
    },
  };
}

function unsupportedFeatures(row: SweRow): string[] {
  const features: [used: unknown, name: string][] = [
    [row.eval_type && row.eval_type !== "pass_and_fail", `eval_type ${row.eval_type}`],
    [
      Object.values(row.image_assets ?? {})
        .flat()
        .some(Boolean),
      "downloads (image_assets)",
    ],
    [row.verifier_dir, "a verifier outside the row (verifier_dir)"],
    [row.test_cmd && !row.install_config && !row.eval_script, "SWE-rebench V2.1's test_cmd"],
  ];
  return features.filter(([used]) => used).map(([, name]) => name);
}

/** Git takes a patch that was trimmed for a corrupt one. */
function withLastNewline(patch: string): string {
  return patch.endsWith("\n") ? patch : `${patch}\n`;
}

/** `hints_text` and `pr_description` often give the fix away, so they are never read. */
function instructionFor(row: SweRow, workdir: string): string {
  return [
    `Resolve the issue below by changing the repository in ${workdir}.`,
    row.problem_statement.trim(),
    ...(row.interface ? [`The tests expect this interface:\n\n${row.interface.trim()}`] : []),
  ].join("\n\n");
}
