import { type Command, Option } from "commander";
import {
  type Budget,
  type ExportOptions,
  LAYOUT_NAMES,
  type ResumeRequest,
  type RunStatus,
} from "../client/index.js";
import { act, type Context, toNumber } from "./context.js";
import { follow, showStatus, statusOf } from "./follow.js";
import { lines, plural, shortHash } from "./format.js";
import { renderList } from "./render.js";

/** Steers a run, or each open run of an experiment. Later runs go first, so that none starts meanwhile. */
async function steer(
  context: Context,
  id: string,
  change: (run: string) => Promise<RunStatus>,
): Promise<void> {
  const { pawl, terminal } = context;
  const runs = await pawl.runsOf(id);
  if (runs.length === 0) return showStatus(terminal, await change(id));
  for (const run of runs.toReversed()) if (!run.ended) await change(run.id);
  showStatus(terminal, await pawl.experimentStatus(id));
}

/** The commands that read or steer a run that exists. */
export function addRunCommands(program: Command): void {
  act(program.command("status <id>").description("show a run"), async (context, id: string) =>
    showStatus(context.terminal, await statusOf(context, id)),
  );

  act(
    program.command("wait <id>").description("follow a run until it ends"),
    async (context, id: string) => {
      const method = (await context.pawl.runsOf(id)).length > 0 ? "waitForExperiment" : "wait";
      await follow(context, { id, wait: (options) => context.pawl[method](id, options) });
    },
  );

  act(program.command("list").description("list this home's runs"), async ({ pawl, terminal }) => {
    const runs = await pawl.list();
    terminal.result({ runs }, renderList(runs));
  });

  act(program.command("pause <id>").description("stop a run's spending"), (context, id: string) =>
    steer(context, id, (run) => context.pawl.pause(run)),
  );

  act(
    program
      .command("resume <id>")
      .description("let a run go on, perhaps with a new budget or more rounds")
      .option("--episodes <n>", "the new total of episodes", toNumber)
      .option("--tokens <n>", "the new total of tokens", toNumber)
      .option("--usd <n>", "the new total in US dollars", toNumber)
      .option("--hours <n>", "the new total of hours", toNumber)
      .option("--rounds <n>", "the new number of rounds", toNumber)
      .option("--finish", "end the search, and test the best harness so far"),
    async (context, id: string, flags: Budget & ResumeRequest) => {
      const { episodes, tokens, usd, hours, rounds, finish } = flags;
      const budget = { episodes, tokens, usd, hours };
      await steer(context, id, (run) => context.pawl.resume(run, { budget, rounds, finish }));
    },
  );

  act(program.command("cancel <id>").description("end a run for good"), (context, id: string) =>
    steer(context, id, (run) => context.pawl.cancel(run)),
  );

  act(
    program
      .command("export <id>")
      .description("write a run's best harness so far")
      .requiredOption("--to <dir>", "the folder to write")
      .option("--round <n>", "the harness kept in this round instead", toNumber)
      .option("--optimizer", "the optimizer's own harness instead")
      .addOption(
        new Option(
          "--layout <name>",
          "convert it to this layout (default: as it was measured)",
        ).choices(LAYOUT_NAMES),
      )
      .option("--dry-run", "print the diff and the evidence, and write nothing")
      .option("--merge", "make only the run's edits, to the harness as it is now")
      .option("--force", "replace and delete the files of a harness of which the run has no copy"),
    async ({ pawl, terminal }, id: string, flags: ExportOptions & { to: string }) => {
      const exported = await pawl.export(id, flags.to, flags);
      const { harness, files, to, layout, deleted, diff, evidence } = exported;
      const summary = lines(
        ...evidence.map((line) => `- ${line}`),
        layout !== "pawl" &&
          files.some((path) => path.startsWith(".pawl/")) &&
          `Only Pawl's own agent runs the hooks and tools in .pawl/, and ${layout} does not.`,
        `${flags.dryRun ? "Would write" : "Wrote"} harness ${shortHash(harness)} (${plural(files.length, "file")}) to ${to}.${deleted.length > 0 ? ` Deleted: ${deleted.join(", ")}.` : ""}`,
      );
      terminal.result(exported, lines(summary, diff !== "" && `\n${diff.replace(/\n$/, "")}`));
    },
  );

  act(
    program.command("mcp").description("let your own agent be the optimizer, over MCP"),
    ({ pawl }) => pawl.mcp(),
  );
}
