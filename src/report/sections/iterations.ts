import type { RunStatus } from "../../client/index.js";
import { addresses } from "../../wording/addresses.js";
import { describeBranchProblem, describeChange, goalsOf } from "../../wording/build.js";
import { count, plural, shortHash } from "../../wording/format.js";
import { type Section, section } from "../document.js";

const LISTED = 25;

export function iterationsOf({ id, build }: RunStatus): Section[] {
  if (!build?.iterations.length) return [];
  const { iterations, branch, base } = build;
  const rows = iterations
    .slice(-LISTED)
    .map((made) => [
      count(made.iteration),
      { text: shortHash(made.commit), link: addresses.commit(id, made.commit) },
      goalsOf(made),
      describeChange(made),
    ]);
  return section("changes", "What was built", [
    { kind: "table", heads: ["Iteration", "Commit", "Goals", "Changed"], rows },
    `${plural(iterations.length, "commit")} on ${branch}, from ${shortHash(base)}.${iterations.length > LISTED ? ` These are the last ${LISTED}.` : ""}`,
    describeBranchProblem(iterations),
  ]);
}
