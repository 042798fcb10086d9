import type { Purpose } from "../../domain/episode.js";
import type { RunSpec } from "../../domain/run.js";
import type { Store } from "../../store/store.js";

/** `main` harnesses are those that the run began with, handed from round to round, or chose. */
export type NamedHarness = { hash: string; name: string; main: boolean };

function given({ kind, harnesses, parts }: RunSpec): NamedHarness[] {
  const names = parts
    ? ["Whole", ...parts.map(({ name }) => `Without ${name}`)]
    : kind === "compare"
      ? ["Baseline", "Candidate"]
      : [kind === "evolution" ? "Initial" : "Harness"];
  return harnesses.map((hash, index) => ({ hash, name: names[index] ?? "", main: true }));
}

/** The harnesses that have a place in the run's history, in that order. */
export async function nameHarnesses(
  { runs }: Store,
  run: string,
  spec: RunSpec,
): Promise<Map<string, NamedHarness>> {
  const rounds = await runs.rounds(run);
  const { progress, concluded } = await runs.state(run);
  const best = concluded ? "Selected" : "Best so far";
  const all = [
    ...given(spec),
    ...rounds.map(({ round, harness }) => ({
      hash: harness,
      name: `After round ${round}`,
      main: true,
    })),
    { hash: progress.best, name: best, main: true },
    ...rounds.flatMap(({ round, candidates }) =>
      candidates.flatMap(({ number, proposal }) =>
        proposal
          ? { hash: proposal.harness, name: `Candidate ${round}.${number}`, main: false }
          : [],
      ),
    ),
  ];
  const named = new Map<string, NamedHarness>();
  for (const harness of all) if (!named.has(harness.hash)) named.set(harness.hash, harness);
  const chosen = named.get(progress.best);
  if (chosen && chosen.hash !== spec.harnesses[0] && rounds.length > 0) chosen.name = best;
  return named;
}

/** Any other is a draft that a probe ran, or a mixture of edits that raced. */
export function nameOf(
  named: ReadonlyMap<string, NamedHarness>,
  { harness: hash, purpose }: { harness: string; purpose: Purpose },
): NamedHarness {
  const name = `${purpose.startsWith("probe/") ? "Draft" : "Mix"} ${hash.slice(0, 6)}`;
  return named.get(hash) ?? { hash, name, main: false };
}
