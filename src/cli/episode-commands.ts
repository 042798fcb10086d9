import type { Command } from "commander";
import type { Perturbation, ReplayReport } from "../client/index.js";
import { describeReplay, replayedSteps } from "../wording/replay.js";
import { act, configIfAny, configOption, toNumber } from "./context.js";
import { lines, plural, someOf, table } from "./format.js";
import { renderEpisodes } from "./render-result.js";

type Repeats = { repeats?: number };

/** The commands that show or study episodes. */
export function addEpisodeCommands(program: Command): void {
  act(
    program.command("episodes <id>").description("list a run's episodes"),
    async ({ pawl, terminal }, id: string) => {
      const list = await pawl.episodes(id);
      const others = [
        ...list.unfinished.map((episode) => [episode.id, episode.purpose, "unfinished"]),
        ...list.conversations.map((conversation) => [conversation.id, conversation.purpose, ""]),
      ];
      terminal.result(
        list,
        lines(renderEpisodes(list.episodes), others.length > 0 && table(others)),
      );
    },
  );

  act(
    program
      .command("episode <episode>")
      .description("show an episode step by step")
      .option("--atif", "print it as an ATIF trajectory"),
    async ({ pawl, terminal }, id: string, flags: { atif?: boolean }) => {
      if (flags.atif) {
        const trajectory = await pawl.trajectory(id);
        return terminal.result(trajectory, JSON.stringify(trajectory, null, 2));
      }
      const episode = await pawl.episode(id);
      const { run, purpose, task, transcript, grade } = episode;
      const outcome =
        grade && lines(`## Outcome: ${grade.outcome}`, grade.reason, grade.log.trimEnd());
      const title = `# ${[run, purpose, task].filter(Boolean).join(", ")}`;
      terminal.result(episode, [title, transcript, outcome].filter(Boolean).join("\n\n"));
    },
  );

  act(
    program
      .command("import <file>")
      .description("store an ATIF trajectory as an episode")
      .option("--task <path>", "its task, so that it can be replayed and minimized")
      .option("--task-id <id>", "which task, if the path holds several")
      .addOption(configOption()),
    async (
      { pawl, terminal },
      file: string,
      flags: { task?: string; taskId?: string; config?: string },
    ) => {
      const imported = await pawl.import(file, { ...flags, config: configIfAny(flags.config) });
      const { episode, steps, outcome, unreplayable } = imported;
      terminal.result(
        imported,
        lines(
          `Imported ${plural(steps, "step")} as episode ${episode}.`,
          outcome && `Replayed on its task, it ends in ${outcome}.`,
          unreplayable.length > 0 && `Replays leave out calls of ${someOf(unreplayable)}.`,
        ),
      );
    },
  );

  const replaying = (usage: string, description: string): Command =>
    program
      .command(usage)
      .description(description)
      .option("--repeats <n>", "times to run it (default: 2)", toNumber);

  act(
    replaying("replay <episode>", "run an episode's steps again"),
    async ({ pawl, terminal }, id: string, flags: Repeats) => {
      const report = await pawl.replay(id, flags);
      terminal.result(report, renderReplay(report));
    },
  );

  act(
    replaying("perturb <episode>", "replay an episode with one step deleted or replaced")
      .requiredOption("--step <n>", "the step, counted from 1", toNumber)
      .option("--command <command>", "run this in its place, instead of deleting it"),
    async ({ pawl, terminal }, id: string, flags: Repeats & Perturbation) => {
      const report = await pawl.perturb(id, flags);
      terminal.result(report, renderReplay(report));
    },
  );

  const investigations = {
    minimize: "find the fewest steps that end the same way",
    attribute: "minimize a failure, and find the step that caused it",
  };
  for (const name of ["minimize", "attribute"] as const) {
    act(
      program.command(`${name} <episode>`).description(investigations[name]),
      async ({ pawl, terminal }, id: string) => {
        const found = await pawl[name](id);
        terminal.result(found, `${found.report}\nThat took ${plural(found.replays, "replay")}.`);
      },
    );
  }

  act(
    program
      .command("audit <id>")
      .description("show a run's failure modes, friction, edits and predictions"),
    async ({ pawl, terminal }, id: string) => {
      const audit = await pawl.audit(id);
      terminal.result(audit, audit.report);
    },
  );
}

function renderReplay(report: ReplayReport): string {
  const { failedTests, errors } = report;
  return lines(
    replayedSteps(report),
    "",
    describeReplay(report),
    failedTests.length > 0 && `Failing tests: ${someOf(failedTests)}`,
    ...errors.slice(0, 10),
  );
}
