import type { Comparison, GraderReport, RunStatus } from "../../client/index.js";
import { contradictedIn, describeClosed, describeTally } from "../../wording/findings.js";
import { capital, count, percent, plural, points, range, shortHash } from "../../wording/format.js";
import { describeReference, NO_MUTANTS } from "../../wording/grader.js";
import { describeReuse, doubtsAbout } from "../../wording/results.js";
import {
  countsEpisodes,
  finishedEpisodes,
  isOpen,
  renderStage,
  timeLeft,
} from "../../wording/run.js";
import { present, type Verdict } from "../document.js";
import { qualified } from "./trust.js";

const TONES = { better: "good", worse: "bad", undecided: "neutral" } as const;

const HEADLINES = {
  compare: {
    better: "The edit helped",
    worse: "The edit did harm",
    undecided: "These tasks cannot tell whether the edit helped or did harm",
  },
  evolution: {
    better: "The new harness is better",
    worse: "The new harness is worse",
    undecided: "These tasks cannot tell the new harness from the old",
  },
};

function compared(kind: keyof typeof HEADLINES, comparison: Comparison): Verdict {
  const { baseline, candidate, difference, interval, verdict, caveat, tasks } = comparison;
  const remarks = present([caveat && `${capital(caveat)}.`, ...doubtsAbout(comparison)]);
  if (tasks === 0) return plain("No verdict", "There is no score to compare.", ...remarks);
  const basis = plural(tasks, kind === "evolution" ? "held-out task" : "task");
  return {
    tone: comparison.errorsMayHideHarm ? "bad" : TONES[verdict],
    headline: comparison.errorsMayHideHarm
      ? "No verdict: errors may hide harm"
      : HEADLINES[kind][verdict],
    figure: `${points(difference)} points`,
    lead: `on ${basis} (95% interval ${range(interval)}), from ${percent(baseline)} to ${percent(candidate)}.`,
    effect: { difference, interval },
    remarks,
  };
}

function plain(
  headline: string,
  lead: string,
  ...remarks: (string | false | undefined)[]
): Verdict {
  return { tone: "neutral", headline, lead, remarks: present(remarks) };
}

function unfinished(status: RunStatus): Verdict {
  const done = count(finishedEpisodes(status));
  if (!isOpen(status)) {
    const ending = status.state === "failed" ? "failed" : "was cancelled";
    const verdict = plain(
      `No verdict: the run ${ending}`,
      `${done} of its episodes ended.`,
      status.error,
    );
    return { ...verdict, tone: status.state === "failed" ? "bad" : "neutral" };
  }
  const progress = present([
    countsEpisodes(status) && `${done} of about ${count(status.estimatedEpisodes)} episodes`,
    status.kind === "build" && describeClosed(status),
    timeLeft(status),
  ]);
  return plain(
    "No verdict yet",
    `${present([capital(renderStage(status)), progress.join(", ")]).join(": ")}.`,
    status.kind === "evolution" &&
      "The figures below guide the search. Only the final test, on held-out tasks, can show a gain.",
  );
}

/** QA never completes, so its verdict is how its claims stand. */
function watched(status: RunStatus): Verdict {
  const { qa } = status;
  if (!qa || qa.closed + qa.unsettled.length === 0)
    return plain("QA has no findings yet", `${capital(renderStage(status))}.`);
  const contradicted = contradictedIn(qa);
  const verdict = plain(
    contradicted > 0
      ? `Evidence contradicts ${plural(contradicted, "claim")}`
      : "No claim is contradicted",
    `${describeTally(qa)}.`,
  );
  const tone = contradicted > 0 ? "bad" : qa.unsettled.length > 0 ? "neutral" : "good";
  return { ...verdict, tone };
}

function measured(report: GraderReport): Verdict {
  if (report.items === 0) return plain("The tests could not be measured", NO_MUTANTS);
  const share = percent(report.agreement);
  const verdict = plain(
    report.reference === "wrong solutions"
      ? `The tests catch ${share} of wrong solutions`
      : `The grader agrees with ${share} of the labels`,
    `Measured on ${describeReference(report)}.`,
  );
  return report.collapsed ? { ...verdict, tone: "bad" } : verdict;
}

export function verdictOf(status: RunStatus): Verdict {
  return qualified(outcomeOf(status), status);
}

function outcomeOf(status: RunStatus): Verdict {
  if (status.kind === "qa" && status.state !== "failed") return watched(status);
  if (!status.result) return unfinished(status);
  switch (status.kind) {
    case "compare":
      return compared(status.kind, status.result);
    case "evolution": {
      const { harness, initialHarness, test, earlierTestUses } = status.result;
      const verdict =
        harness === initialHarness
          ? plain(
              "The search found nothing better than the initial harness",
              `It passed ${percent(test.baseline)} of ${plural(test.tasks, "held-out task")}.`,
            )
          : compared(status.kind, test);
      return { ...verdict, remarks: present([...verdict.remarks, describeReuse(earlierTestUses)]) };
    }
    case "eval": {
      const { score, errors, episodes } = status.result;
      if (score === null)
        return { ...plain("No score", "Every episode ended in an error."), tone: "bad" };
      return plain(
        `The harness passed ${percent(score)}`,
        `That is of the ${plural(episodes.length - errors, "episode")} with a verdict.`,
        errors > 0 && `${count(errors)} had none.`,
      );
    }
    case "ablate": {
      const { parts } = status.result;
      const having = (effect: string): number =>
        parts.filter((part) => part.effect === effect).length;
      return plain(
        `Of ${plural(parts.length, "part")}, ${having("helps")} helped and ${having("hurts")} did harm`,
        `${having("does nothing")} did nothing, and these tasks cannot decide on ${having("undecided")}.`,
      );
    }
    case "mining": {
      const { admitted, rejected, commits } = status.result;
      return plain(
        `${plural(admitted.length, "task")} admitted`,
        `${count(admitted.length + rejected.length)} of ${plural(commits, "commit")} examined.`,
        status.error,
      );
    }
    case "build": {
      const { done, commit, branch, iterations, stopReason } = status.result;
      const verdict = plain(
        done ? "The build is done" : "The build is not done",
        `${describeClosed(status)} at ${shortHash(commit)}, on ${branch}, after ${plural(iterations, "iteration")}.`,
        `${capital(stopReason)}.`,
      );
      return { ...verdict, tone: done ? "good" : "bad" };
    }
    case "grader":
      return measured(status.result);
    case "import":
      return plain("An imported trajectory", `It is episode ${status.result.episode}.`);
  }
}
