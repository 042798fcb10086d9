import type { Command } from "commander";
import {
  type InitOptions,
  KNOWN_AGENTS,
  type MineOptions,
  type ServiceInfo,
} from "../client/index.js";
import { act, configIfAny, configOption, EXIT, toNumber } from "./context.js";
import { follow } from "./follow.js";
import { lines, someOf } from "./format.js";
import { longCommand } from "./start-commands.js";

type Flags = { config?: string };

/** The commands that prepare and check a machine or a project. */
export function addSetupCommands(program: Command): void {
  act(
    program
      .command("init")
      .description("write a configuration for this repository, or one with an example")
      .addOption(configOption())
      .option("--model <provider/name>", "the model for both roles")
      .option("--base-url <url>", "its server")
      .option("--agent <name>", ["builtin", ...KNOWN_AGENTS].join(", "))
      .option("--tasks <path>", "tasks that you already have"),
    async ({ pawl, terminal }, flags: Flags & InitOptions) => {
      const result = await pawl.init(flags.config, flags);
      const { rules, skills, test } = result.found;
      const report = lines(
        rules && `Found the rules in ${rules}`,
        skills.length > 0 && `Found skills: ${someOf(skills)}`,
        test && `Found the test command: ${test}`,
        ...result.created.map((path) => `Created ${path}`),
        "Check the models in the configuration, then run:",
        ...result.next.map((command) => `  ${command}`),
      );
      terminal.result(result, report);
    },
  );

  act(
    program
      .command("doctor")
      .description("check the machine, the configuration and the models")
      .addOption(configOption())
      .option("--context <tokens>", "the prompt size to try (default: 8000)", toNumber),
    async ({ pawl, terminal }, flags: Flags & { context?: number }) => {
      const diagnosis = await pawl.doctor(configIfAny(flags.config), {
        contextTokens: flags.context,
      });
      const report = diagnosis.checks.map(
        ({ name, ok, detail }) =>
          `${ok ? "ok  " : "FAIL"}  ${name}: ${detail.replaceAll("\n", "\n        ")}`,
      );
      terminal.result(diagnosis, lines(...report));
      if (!diagnosis.ok) process.exitCode = EXIT.failed;
    },
  );

  const tasks = program.command("tasks").description("work with tasks");

  act(
    longCommand(tasks, "mine <repository>", "make tasks of a repository's commits")
      .requiredOption("--to <dir>", "the folder for the tasks")
      .option("--test <command>", "runs the tests; {tests} stands for the commit's test files")
      .option("--setup <command>", "installs the dependencies, with a network")
      .option("--limit <n>", "stop at this many tasks (default: 50)", toNumber)
      .option("--since <date-or-commit>", "leave out older commits")
      .option("--ref <commit>", "the newest commit (default: HEAD)")
      .option("--repeats <n>", "test runs on each side of a commit (default: 2)", toNumber)
      .option("--timeout <seconds>", "for one test run (default: 600)", toNumber)
      .option("--concurrency <n>", "commits to try at once (default: 2)", toNumber)
      .option("--name <name>", "the repository's name in ids and reports (default: its folder's)")
      .addOption(configOption()),
    async (context, repository: string, flags: Flags & MineOptions & { detach?: boolean }) => {
      const run = await context.pawl.mineTasks(repository, flags, configIfAny(flags.config));
      await follow(context, run, flags.detach);
    },
  );

  act(
    tasks
      .command("check <path>")
      .description("admit tasks: the reference solution must pass, and doing nothing must fail")
      .addOption(configOption()),
    async ({ pawl, terminal }, path: string, flags: Flags) => {
      const check = await pawl.checkTasks(path, configIfAny(flags.config));
      const { admitted, rejected, gradedInPlace } = check;
      const report = lines(
        ...rejected.map(({ id, reason }) => `rejected ${id}: ${reason}`),
        gradedInPlace.length > 0 &&
          `Graded in place, as they need live state: ${someOf(gradedInPlace)}`,
        `${admitted.length} admitted, ${rejected.length} rejected.`,
      );
      terminal.result(check, report);
      if (admitted.length === 0) process.exitCode = EXIT.failed;
    },
  );

  act(
    program
      .command("up")
      .description("start the local service; unfinished runs carry on")
      .option("--foreground", "stay attached, and keep every process in this group"),
    async ({ pawl, terminal }, flags: { foreground?: boolean }) => {
      const announce = (service: ServiceInfo): void =>
        terminal.result(
          service,
          lines(
            `Pawl is up in ${service.home}, with Temporal at ${service.temporal.address}.`,
            service.exposure,
          ),
        );
      if (flags.foreground) await pawl.serve(announce);
      else announce(await pawl.up());
    },
  );

  act(
    program.command("down").description("stop the local service; runs keep their place"),
    async ({ pawl, terminal }) => {
      const stopped = await pawl.down();
      terminal.result({ stopped }, stopped ? "Pawl is down." : "Pawl was not up.");
    },
  );
}
