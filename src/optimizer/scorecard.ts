import { auditTraining } from "../diagnosis/audit.js";
import { diagnosisKeys } from "../domain/diagnosis.js";
import {
  type Conduct,
  conductSchema,
  type OptimizerVersion,
  type Scorecard,
  type ToolRecord,
} from "../domain/optimizer-version.js";
import type { Round } from "../domain/run.js";
import type { TrainingView } from "../store/training-view.js";

export type ScoredVersion = OptimizerVersion & { scorecard: Scorecard };

export async function conductsOf(
  view: TrainingView,
  round: number,
  candidates: readonly { number: number }[],
): Promise<Conduct[]> {
  const found = await Promise.all(
    candidates.map(({ number }) =>
      view.diagnosis(diagnosisKeys.conduct(round, number), conductSchema),
    ),
  );
  return found.flatMap((conduct) => (conduct && conduct.result !== "excused" ? conduct : []));
}

export function sumToolUse(conducts: readonly Conduct[]): Record<string, ToolRecord> {
  const sums = new Map<string, ToolRecord>();
  for (const [name, record] of conducts.flatMap(({ tools }) => Object.entries(tools))) {
    const sum = sums.get(name) ?? { calls: 0, errors: 0 };
    sums.set(name, {
      calls: sum.calls + record.calls,
      errors: sum.errors + record.errors,
      firstError: sum.firstError ?? record.firstError,
    });
  }
  return Object.fromEntries(sums);
}

/** Each version with what it did in `rounds`. */
export async function scoreVersions(
  view: TrainingView,
  versions: readonly OptimizerVersion[],
  rounds: readonly Round[],
): Promise<ScoredVersion[]> {
  const { predictions } = await auditTraining(view, rounds);
  const served = await Promise.all(
    rounds.map(async ({ round, candidates }) => ({
      round,
      conducts: await conductsOf(view, round, candidates),
    })),
  );
  return versions.map((version) => {
    const own = served.filter(({ conducts }) => conducts[0]?.version === version.version);
    const numbers = own.map(({ round }) => round);
    const conducts = own.flatMap((entry) => entry.conducts);
    const claims = predictions.flatMap(({ round, fixes }) =>
      numbers.includes(round) ? fixes : [],
    );
    const scorecard = {
      rounds: numbers,
      candidates: conducts.length,
      validProposals: conducts.filter(({ result }) => result === "proposed").length,
      predictions: {
        made: claims.length,
        checked: claims.filter(({ outcome }) => outcome !== "not run").length,
        cameTrue: claims.filter(({ outcome }) => outcome === "pass").length,
      },
      probes: conducts.reduce((sum, { probes }) => sum + probes, 0),
      probeUnits: conducts.reduce((sum, { probeUnits }) => sum + probeUnits, 0),
      tools: sumToolUse(conducts),
    };
    return { ...version, scorecard };
  });
}

/** The same words go to the user and to the next self-update. */
export function describeVersion(scored: ScoredVersion): string {
  const { version, parent, state, reason, sentBack, scorecard } = scored;
  const { rounds, candidates, validProposals, predictions, probes, probeUnits, tools } = scorecard;
  const origin = version === 0 ? "initial" : `from version ${parent}`;
  const record = [
    `- Rounds served: ${rounds.join(", ")}. Valid proposals: ${validProposals} of ${candidates}. Probes: ${probes}, for ${probeUnits} units.`,
    `- Predicted fixes: ${predictions.made}, of which ${predictions.checked} were run again and ${predictions.cameTrue} came true.`,
    ...Object.entries(tools).map(
      ([name, { calls, errors, firstError }]) =>
        `- ${name}: ${errors} of ${calls} calls failed${firstError ? `, such as: ${firstError.replace(/\s+/g, " ")}` : ""}`,
    ),
  ];
  return [
    `Version ${version} (${origin}): ${state}${reason ? `: ${reason}` : ""}`,
    ...sentBack.flatMap((draft) =>
      draft.reason === reason ? [] : `- A draft was sent back: ${draft.reason}`,
    ),
    ...(rounds.length > 0 ? record : []),
  ].join("\n");
}
