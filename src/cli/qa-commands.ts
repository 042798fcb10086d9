import { type Command, Option } from "commander";
import { type BuildOptions, InputError, type WatchOptions } from "../client/index.js";
import { act, CONFIG_FILE, configOption, EXIT, toNumber } from "./context.js";
import { follow, showStatus } from "./follow.js";
import { renderFinding, renderFindings } from "./render-qa.js";
import { longCommand } from "./start-commands.js";

type Flags = { config?: string; detach?: boolean };

/** QA's ledger, and the two kinds of run that QA leads. */
export function addQaCommands(program: Command): void {
  act(
    longCommand(program, "build <spec>", "develop a repository under a planner, an executor and QA")
      .addOption(configOption())
      .option("--repository <dir>", "the git repository (default: this one)")
      .option("--from <ref>", "the commit to start from (default: HEAD)")
      .option("--branch <name>", "the new branch (default: pawl/ID)")
      .option("--iterations <n>", "at most this many (default: 30)", toNumber)
      .option("--harness <dir>", "the executor's harness, instead of the configured one")
      .option("--install [command]", "first install the dependencies, with a network"),
    async (context, spec: string, flags: Flags & BuildOptions) =>
      follow(
        context,
        await context.pawl.build(spec, flags.config ?? CONFIG_FILE, flags),
        flags.detach,
      ),
  );

  act(
    program
      .command("watch")
      .description("have QA run a harness on a schedule, to catch what breaks it")
      .addOption(configOption())
      .option("--id <name>", "name the watch")
      .option("--harness <dir>", "this harness, instead of the configured one")
      .option("--every-minutes <n>", "the period (default: 1440, a day)", toNumber),
    async ({ pawl, terminal }, flags: Flags & WatchOptions) => {
      const { id } = await pawl.watch(flags.config ?? CONFIG_FILE, flags);
      showStatus(terminal, await pawl.status(id));
      terminal.notice(
        `It goes on until \`pawl cancel ${id}\`. \`pawl findings ${id}\` shows what it has found.`,
      );
    },
  );

  act(
    program
      .command("findings <id> [finding]")
      .description("show QA's ledger, or one finding's evidence and history")
      .addOption(
        new Option("--fail-if <status>", "exit with 1 if a finding has it").choices([
          "reopened",
          "not-closed",
        ]),
      ),
    async (
      { pawl, terminal },
      id: string,
      only: string | undefined,
      flags: { failIf?: string },
    ) => {
      const ledger = await pawl.findings(id);
      const findings = ledger.findings.filter((finding) => !only || finding.id === only);
      const [first] = findings;
      if (only && !first)
        throw new InputError(`There is no finding "${only}". \`pawl findings ${id}\` lists them.`);
      const text =
        only && first
          ? [...ledger.problems, renderFinding(first)].join("\n")
          : renderFindings(ledger);
      terminal.result({ ...ledger, findings }, text);
      const fails = findings.some(({ status }) =>
        flags.failIf === "not-closed" ? status !== "closed" : status === flags.failIf,
      );
      // A watch that has stopped would otherwise pass a nightly check for ever.
      const isBlind = flags.failIf && ledger.stopped && ledger.qa === id;
      if (fails || isBlind || ledger.problems.length > 0) process.exitCode = EXIT.failed;
    },
  );
}
