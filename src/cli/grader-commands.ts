import { createInterface } from "node:readline";
import { type Command, Option } from "commander";
import {
  type CheckOptions,
  type EvolveOptions,
  InputError,
  type Labelled,
} from "../client/index.js";
import { act, CONFIG_FILE, type Context, configOption, toNumber } from "./context.js";
import { follow } from "./follow.js";
import { plural } from "./format.js";
import { renderGraderDetail } from "./render-grader.js";
import { longCommand } from "./start-commands.js";

type Flags = { config?: string; detach?: boolean };
type LabelFlags = Flags & { reason?: string; locked?: boolean };

function graderRun(parent: Command, name: string, description: string): Command {
  return longCommand(parent, name, description)
    .addOption(configOption())
    .option("--grader <file>", "this grader, instead of the configured one")
    .option("--from <run>", "take unlabelled outputs from this run's episodes too");
}

export function addGraderCommands(program: Command): void {
  const grader = program.command("grader").description("evolve, measure and inspect graders");

  act(
    graderRun(grader, "evolve", "evolve a grader against labelled anchors").option(
      "--rounds <n>",
      "at most this many rounds (default: 4)",
      toNumber,
    ),
    async (context, flags: Flags & EvolveOptions) => {
      const graders = await context.pawl.graders();
      await follow(context, await graders.evolve(flags.config ?? CONFIG_FILE, flags), flags.detach);
    },
  );

  act(
    graderRun(grader, "check", "measure a grader, or the tasks' own tests")
      .option("--labels <file>", "these labelled outputs, instead of the locked set")
      .addOption(
        new Option("--tests", "measure the tests, against wrong solutions").conflicts([
          "grader",
          "from",
        ]),
      )
      .option("--mutants <n>", "of each task's reference solution (default: 5)", toNumber),
    async (context, flags: Flags & CheckOptions) => {
      const graders = await context.pawl.graders();
      await follow(context, await graders.check(flags.config ?? CONFIG_FILE, flags), flags.detach);
    },
  );

  act(
    grader.command("show <id>").description("show a run's grader, and each of its verdicts"),
    async ({ pawl, terminal }, id: string) => {
      const detail = await (await pawl.graders()).show(id);
      terminal.result(detail, renderGraderDetail(detail));
    },
  );

  act(
    grader
      .command("export <id>")
      .description("write a run's grader")
      .requiredOption("--to <file>", "the file to write")
      .option("--force", "replace a file of which the run has no copy"),
    async ({ pawl, terminal }, id: string, flags: { to: string; force?: boolean }) => {
      const written = await (await pawl.graders()).export(id, flags.to, flags);
      const text = `Wrote version ${written.version} of the grader to ${flags.to}.`;
      terminal.result({ ...written, to: flags.to }, text);
    },
  );

  act(
    grader
      .command("label <id> [label]")
      .description("label an episode's output pass or fail; or, given a run, each of its outputs")
      .addOption(configOption())
      .option("--reason <text>", "what is wrong with it")
      .option("--locked", "add to the locked set, instead of the anchors"),
    async (context, id: string, label: string | undefined, flags: LabelFlags) => {
      const config = flags.config ?? CONFIG_FILE;
      const labelled = label
        ? [await (await context.pawl.graders()).label(config, id, label, flags)]
        : await labelInTurn(context, config, id, flags);
      const where = labelled[0] ? ` in ${labelled[0].file}` : "";
      context.terminal.result(
        { labelled },
        `Labelled ${plural(labelled.length, "output")}${where}.`,
      );
    },
  );
}

/** The grader's own verdict is not shown, so that it cannot sway the label. */
async function labelInTurn(
  { pawl, terminal }: Context,
  config: string,
  run: string,
  { locked, reason }: LabelFlags,
): Promise<Labelled[]> {
  if (reason) throw new InputError("--reason needs an episode and its label, pass or fail.");
  const graders = await pawl.graders();
  const outputs = await graders.unlabelled(config, run, { locked });
  const input = createInterface({ input: process.stdin });
  const answers = input[Symbol.asyncIterator]();
  const labelled: Labelled[] = [];
  try {
    for (const [index, { episode, task, instruction, output }] of outputs.entries()) {
      terminal.notice(
        `\n${index + 1} of ${outputs.length}: ${task}\n\n${instruction}\n\n${output}`,
      );
      let answer: RegExpExecArray | null = null;
      while (!answer) {
        terminal.notice("[p]ass, [f]ail and perhaps why, [s]kip or [q]uit?");
        const { value = "q" } = await answers.next();
        answer = /^\s*(?=([pfsq]))(?:pass|fail|skip|quit|.)\b[\s:,]*(.*)/i.exec(value);
      }
      const choice = answer[1]?.toLowerCase();
      if (choice === "q") break;
      if (choice === "s") continue;
      const label = choice === "p" ? "pass" : "fail";
      labelled.push(await graders.label(config, episode, label, { locked, reason: answer[2] }));
    }
  } finally {
    input.close();
  }
  return labelled;
}
