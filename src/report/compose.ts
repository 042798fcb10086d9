import type { ExperimentStatus, RunFacts } from "../client/index.js";
import { addresses } from "../wording/addresses.js";
import { experimentNotes, experimentTable } from "../wording/experiment.js";
import { plural } from "../wording/format.js";
import { countsEpisodes } from "../wording/run.js";
import { type Report, section } from "./document.js";
import { changesOf } from "./sections/changes.js";
import { costOf, settingsOf, spendFigures, useOf } from "./sections/cost.js";
import { findingsOf } from "./sections/findings.js";
import { graderDetailsOf, graderOf } from "./sections/grader.js";
import { iterationsOf } from "./sections/iterations.js";
import { scoresOf } from "./sections/scores.js";
import { rejectionsOf, tasksOf } from "./sections/tasks.js";
import { verdictOf } from "./sections/verdict.js";

export function reportOnRun(facts: RunFacts): Report {
  const { status } = facts;
  const checks = [
    ...graderOf(status),
    ...(status.kind === "grader" ? graderDetailsOf(status) : []),
    ...findingsOf(status),
  ];
  return {
    id: status.id,
    verdict: verdictOf(status),
    note: status.note,
    sections: [
      ...changesOf(facts),
      ...iterationsOf(status),
      ...tasksOf(status),
      // Of a build, a watch or a grader, the checks are the result itself.
      ...(countsEpisodes(status) ? [...costOf(status), ...checks] : [...checks, ...costOf(status)]),
      ...scoresOf(facts),
      ...useOf(status),
      ...rejectionsOf(status),
      ...settingsOf(facts),
    ],
  };
}

export function reportOnExperiment(status: ExperimentStatus): Report {
  const { id, note, cells, state, spent } = status;
  const runs = cells.flatMap((cell) => cell.runs);
  const completed = runs.filter((run) => run.state === "completed").length;
  const rows = cells.flatMap(({ cell, selected, runs: own }) =>
    selected
      ? {
          name: { text: "" },
          text: cell,
          detail: plural(own.length, "run"),
          difference: selected.gain,
          interval: selected.interval,
        }
      : [],
  );
  const collapsed = cells.filter(({ grader }) => grader?.collapsed).map(({ cell }) => cell);
  const gaining = rows.filter(
    ({ text, interval }) => interval[0] > 0 && !collapsed.includes(text),
  ).length;
  const names = runs.map((run) => ({ text: run.id, link: addresses.run(run.id) }));
  return {
    id,
    note,
    verdict: {
      tone: "neutral",
      headline:
        state === "completed"
          ? `${gaining} of ${plural(cells.length, "cell")} showed a gain`
          : `The experiment is ${state}`,
      lead: `${completed} of its ${plural(runs.length, "run")} completed.`,
      remarks: [],
      warnings: collapsed.map(
        (cell) => `A grader collapsed in ${cell}, whose scores show no gain.`,
      ),
    },
    sections: [
      ...section("cells", "What each cell gained", [
        rows.length > 0 && { kind: "effects", rows },
        { kind: "table", ...experimentTable(status) },
        experimentNotes(status).join(" "),
        { kind: "names", label: "Runs", tone: "neutral", names },
      ]),
      ...section("cost", "What it cost", [{ kind: "figures", figures: spendFigures(spent) }]),
    ],
  };
}
