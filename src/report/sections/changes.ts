import type { RunFacts, RunStatus } from "../../client/index.js";
import { addresses } from "../../wording/addresses.js";
import { capital, plural } from "../../wording/format.js";
import { ABLATION_NOTES, ablationTable } from "../../wording/results.js";
import { type EffectRow, type Section, section } from "../document.js";

export function changesOf({ status, edits, diff, settings }: RunFacts): Section[] {
  if (status.kind === "ablate") return partsOf(status);
  if (status.kind !== "evolution" && status.kind !== "compare") return [];
  const rows = edits.map(
    ({ round, number, proposal, held, difference, interval }): EffectRow => ({
      name: { text: `${round}.${number}`, link: addresses.candidate(status.id, round, number) },
      text: proposal.summary,
      detail: `${capital(proposal.edit.description)}${held ? "" : ", since changed or undone"}`,
      difference,
      interval,
    }),
  );
  const proposed = status.history.flatMap(({ candidates }) => candidates).length;
  const basis = settings.protocol === "paper" ? "on validation" : "in the search's own episodes";
  return section("changes", status.result ? "What changed" : "What has changed so far", [
    rows.length > 0 && { kind: "effects", rows },
    rows.length > 0 &&
      `${plural(rows.length, "edit")} kept, of ${plural(proposed, "candidate")}. Each effect is in points, with its 95% interval, as measured ${basis}. The edits were chosen by these figures, which therefore flatter them.`,
    diff ? { kind: "diff", diff } : "The harness is unchanged.",
  ]);
}

function partsOf({ result }: RunStatus<"ablate">): Section[] {
  if (!result) return [];
  return section("changes", "What each part does", [
    { kind: "table", ...ablationTable(result.parts) },
    ABLATION_NOTES.join(" "),
  ]);
}
