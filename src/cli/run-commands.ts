import type { Command } from "commander";
import type { Budget, ExportOptions, ResumeRequest, RunStatus } from "../client/index.js";
import { act, type Context, toNumber } from "./context.js";
import { follow } from "./follow.js";
import { plural, shortHash } from "./format.js";
import { renderList, renderStatus } from "./render.js";

function showStatus({ terminal }: Context, status: RunStatus): void {
  terminal.result(status, renderStatus(status));
}

/** The commands that read or steer a run that exists. */
export function addRunCommands(program: Command): void {
  act(program.command("status <id>").description("show a run"), async (context, id: string) =>
    showStatus(context, await context.pawl.status(id)),
  );

  act(
    program.command("wait <id>").description("follow a run until it ends"),
    (context, id: string) =>
      follow(context, { id, wait: (options) => context.pawl.wait(id, options) }),
  );

  act(program.command("list").description("list this home's runs"), async ({ pawl, terminal }) => {
    const runs = await pawl.list();
    terminal.result({ runs }, renderList(runs));
  });

  act(
    program.command("pause <id>").description("stop a run's spending"),
    async (context, id: string) => showStatus(context, await context.pawl.pause(id)),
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
      showStatus(context, await context.pawl.resume(id, { budget, rounds, finish }));
    },
  );

  act(
    program.command("cancel <id>").description("end a run for good"),
    async (context, id: string) => showStatus(context, await context.pawl.cancel(id)),
  );

  act(
    program
      .command("export <id>")
      .description("write a run's best harness so far")
      .requiredOption("--to <dir>", "the folder to write")
      .option("--round <n>", "the harness kept in this round instead", toNumber)
      .option("--force", "replace and delete the files of a harness of which the run has no copy"),
    async ({ pawl, terminal }, id: string, flags: ExportOptions & { to: string }) => {
      const exported = await pawl.export(id, flags.to, flags);
      const { harness, files, to, deleted } = exported;
      terminal.result(
        exported,
        `Wrote harness ${shortHash(harness)} (${plural(files.length, "file")}) to ${to}.${deleted.length > 0 ? ` Deleted ${deleted.join(", ")}.` : ""}`,
      );
    },
  );
}
