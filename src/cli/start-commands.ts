import { appendFile } from "node:fs/promises";
import { type Command, Option } from "commander";
import {
  type AblateOptions,
  type DemoOptions,
  type ExperimentOptions,
  type FailIf,
  gateFailure,
  HOST_NAMES,
  InputError,
  type RunStatus,
} from "../client/index.js";
import { act, CONFIG_FILE, configOption, EXIT, toNumber } from "./context.js";
import { follow } from "./follow.js";

type Flags = { config?: string; id?: string; detach?: boolean; repeats?: number; harness?: string };

type ForCi = { failIf?: FailIf; summary?: string };

export function longCommand(program: Command, usage: string, description: string): Command {
  return program
    .command(usage)
    .description(description)
    .option("--id <name>", "name the run")
    .option("--detach", "return once it has started");
}

/** The commands that start a run. */
export function addStartCommands(program: Command): void {
  act(
    longCommand(program, "demo", "evolve a harness on the bundled tasks")
      .option("--model <provider/name>", "use a real model instead of the simulated ones")
      .option("--optimizer-model <provider/name>", "another model of the same server, as optimizer")
      .option("--base-url <url>", "the model's server")
      .option("--api-key-env <name>", "the variable that holds its key")
      .addOption(
        new Option("--tool-calls <kind>", "how it calls tools").choices(["native", "text"]),
      )
      .addOption(
        new Option("--sandbox <kind>", "where commands run").choices([
          "auto",
          "docker",
          "bubblewrap",
        ]),
      )
      .addOption(new Option("--host <name>", "how failures are digested").choices(HOST_NAMES))
      .addOption(
        new Option("--protocol <name>", "which episodes are run").choices(["adaptive", "paper"]),
      )
      .option("--rounds <n>", "rounds of evolution (default: 6; 2 under paper)", toNumber)
      .option("--seed <n>", "the seed (default: 42)", toNumber)
      .option("--concurrency <n>", "episodes at once (default: 8)", toNumber),
    async (context, flags: Flags & DemoOptions) =>
      follow(context, await context.pawl.demo(flags), flags.detach),
  );

  act(
    longCommand(program, "run", "evolve a harness").addOption(configOption()),
    async (context, flags: Flags) =>
      follow(context, await context.pawl.run(flags.config ?? CONFIG_FILE, flags), flags.detach),
  );

  act(
    longCommand(
      program,
      "experiment <design>",
      "run a matrix of settings over seeds: table-1, hosts, ablations, protocols or a file",
    )
      .addOption(configOption().conflicts("demo"))
      .option("--demo", "on the bundled tasks, with the simulated models")
      .option("--seeds <n>", "runs of each cell (default: 3)", toNumber)
      .option("--rounds <n>", "rounds of each run, instead of the configured number", toNumber)
      .option("--cells <names>", "only these, with commas between", (names) => names.split(","))
      .option("--parallel <n>", "runs at work at once (default: 1)", toNumber),
    async (context, design: string, flags: Flags & ExperimentOptions & { demo?: boolean }) => {
      const { pawl } = context;
      const started = flags.demo
        ? pawl.demoExperiment(design, flags)
        : pawl.experiment(flags.config ?? CONFIG_FILE, design, flags);
      await follow(context, await started, flags.detach);
    },
  );

  act(
    longCommand(program, "eval", "run one harness on all the tasks")
      .addOption(configOption())
      .option("--harness <dir>", "this harness, instead of the configured one")
      .option("--repeats <n>", "episodes for each task (default: 1)", toNumber),
    async (context, flags: Flags) =>
      follow(context, await context.pawl.eval(flags.config ?? CONFIG_FILE, flags), flags.detach),
  );

  act(
    longCommand(
      program,
      "compare <baseline> <candidate>",
      "compare two harnesses: folders, git refs or none",
    )
      .addOption(configOption())
      .option("--repeats <n>", "episodes for each task and harness (default: 3)", toNumber)
      .option("--no-fork", "run the candidate afresh, even where it could fork from the baseline")
      .option("--force", "run even if the agent would get the same from both sides")
      .addOption(
        new Option("--fail-if <verdict>", "exit with 1 on this result, or if errors may hide it")
          .choices(["worse", "not-better"])
          .conflicts("detach"),
      )
      .addOption(
        new Option("--summary <file>", "append the result to a file, as Markdown").conflicts(
          "detach",
        ),
      ),
    async (context, baseline: string, candidate: string, flags: Flags & ForCi) => {
      const summarize = async (text: string): Promise<void> => {
        if (!flags.summary) return;
        await appendFile(flags.summary, text).catch((error: NodeJS.ErrnoException) => {
          throw new InputError(`${flags.summary}: cannot write the summary there (${error.code}).`);
        });
      };
      // So that a path which cannot be written is found before anything is spent.
      await summarize("");
      const run = await context.pawl.compare(
        flags.config ?? CONFIG_FILE,
        baseline,
        candidate,
        flags,
      );
      const status = (await follow(context, run, flags.detach)) as RunStatus<"compare">;
      if (flags.summary) {
        const { writeReport } = await import("../report/write.js");
        await summarize((await writeReport(context.pawl, run.id, "markdown")).text);
      }
      const collapsed = status.grader?.report?.collapsed;
      const failure = flags.failIf && gateFailure(flags.failIf, status.result, collapsed);
      if (!failure) return;
      context.terminal.notice(`--fail-if ${flags.failIf} fails: ${failure}.`);
      process.exitCode ||= EXIT.failed;
    },
  );

  act(
    longCommand(program, "ablate", "find which rules, skills, tools and hooks earn their place")
      .addOption(configOption())
      .option("--harness <dir>", "this harness, instead of the configured one")
      .addOption(
        new Option("--by <grain>", "how prose is divided (default: rule)").choices([
          "rule",
          "section",
        ]),
      )
      .option("--only <parts>", "kinds or names, such as skill,CLAUDE.md:12", (names) =>
        names.split(","),
      )
      .option("--repeats <n>", "episodes for each task and part (default: 2)", toNumber),
    async (context, flags: Flags & AblateOptions) =>
      follow(context, await context.pawl.ablate(flags.config ?? CONFIG_FILE, flags), flags.detach),
  );
}
