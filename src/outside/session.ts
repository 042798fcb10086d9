import type { OutsideAgent } from "../domain/agent-settings.js";
import type { Ending, Work } from "../domain/episode.js";
import type { HarnessFiles } from "../domain/harness.js";
import type { Entry } from "../domain/journal.js";
import { checkedAfterLastEdit, stepsOf } from "../domain/trace.js";
import { adapterFor } from "../executors/index.js";
import { AGENT_HOME } from "../executors/places.js";
import { type Changes, NO_CHANGES } from "../grading/changes.js";
import type { Furnishings } from "../grading/task-bench.js";
import { folderOf } from "../harness/links.js";
import { splitModel } from "../models/keys.js";
import { apisOf } from "../models/routes.js";
import { type CommandResult, type Sandbox, TooLargeError } from "../sandbox/sandbox.js";
import { type CallOptions, Calls } from "./calls.js";
import { closingSteps } from "./closing-steps.js";
import { furnishingsFor, givenTo } from "./furnishings.js";
import { openGateway } from "./gateway.js";
import { fingerprintCommand, launchCommand, launchFiles, relayMounts } from "./launch.js";
import { skillsOpened } from "./skill-use.js";
import { StepReader } from "./steps.js";

const SURVEY_SECONDS = 120;
const KEPT_OUTPUT = 2000;

export type SessionOptions = CallOptions & {
  agent: OutsideAgent;
  harness: HarnessFiles;
  ruleOrder?: readonly string[] | undefined;
  instruction: string;
  /** With its provider. */
  model: string;
  commandTimeoutSeconds: number;
};

/** An outside agent that is ready to work in a sandbox with these furnishings. */
export type Session = {
  furnishings: Furnishings;
  work(sandbox: Sandbox, readChanges?: () => Promise<Changes>): Promise<Work>;
};

/** Keeps a gateway open for one run of the program. */
export async function withSession<T>(
  options: SessionOptions,
  use: (session: Session) => Promise<T>,
): Promise<T> {
  const { agent, harness, instruction, commandTimeoutSeconds } = options;
  const adapter = adapterFor(agent);
  const { provider, name: model } = splitModel(options.model);
  const [api] = apisOf(options.model);
  const folder = folderOf(givenTo(agent, harness));
  const launch = adapter.launch({ provider, model, api, commandTimeoutSeconds, folder });
  const { uploads, mounts, overlay } = furnishingsFor(agent, harness, options.ruleOrder);
  const journal: Entry[] = [];
  const record: CallOptions["record"] = async (entries, charge) => {
    if (entries.length > 0) await options.record(entries, charge);
    journal.push(...entries);
  };
  const steps = new StepReader(adapter, commandTimeoutSeconds);
  const calls = new Calls({ ...options, record }, steps);
  const gateway = await openGateway(options.forwarder, (...call) => calls.answer(...call));

  const work: Session["work"] = async (sandbox, readChanges) => {
    const { workdir } = sandbox;
    const fingerprint = async (): Promise<string> =>
      (await sandbox.run(fingerprintCommand(workdir, launch), SURVEY_SECONDS)).output;
    steps.observe([], await fingerprint());
    calls.clock.awaitStart();
    const exit = await sandbox.run(launchCommand(launch, workdir), Infinity, calls.over);
    calls.end();
    await gateway.settled();
    calls.clock.stop();
    calls.throwIfVoid();

    const ending = endingOf(exit, calls);
    if (calls.turns === 0) throw new Error(`${adapter.title} called no model. ${describe(exit)}`);
    await record(steps.finish(await fingerprint()));
    if (ending === "stopped") await record([exitStep(exit)]);
    if (steps.missedChanges && readChanges) {
      const changes = await readChanges().catch(unlessTooLarge);
      await record(closingSteps(changes, workdir, commandTimeoutSeconds));
    }
    return {
      ending,
      turns: calls.turns,
      use: { counts: skillsOpened(harness, journal), errors: 0 },
      checked: checkedAfterLastEdit(stepsOf(journal)),
      changedFiles: [],
    };
  };

  try {
    const home = [...(uploads?.[AGENT_HOME] ?? []), ...launchFiles(adapter, launch, instruction)];
    const furnishings = {
      overlay,
      uploads: { [AGENT_HOME]: home },
      mounts: { ...mounts, ...relayMounts(gateway.socketPath) },
    };
    return await use({ furnishings, work });
  } finally {
    calls.end();
    await gateway.close();
    calls.clock.stop();
  }
}

/** Throws if the server refused the last call, which is no verdict on the agent's work. */
function endingOf({ exitCode }: CommandResult, { refusal, limit }: Calls): Ending {
  if (refusal?.kind === "overflow") return "context-full";
  if (refusal) throw refusal;
  if (limit) return limit;
  return exitCode === 0 ? "submitted" : "stopped";
}

function describe({ exitCode, output }: CommandResult): string {
  return `It ended with status ${exitCode}: ${output.trim().slice(-KEPT_OUTPUT) || "no output"}`;
}

function exitStep(exit: CommandResult): Entry {
  return { kind: "tool", name: "exit", args: {}, output: describe(exit), blocked: false };
}

function unlessTooLarge(error: unknown): Changes {
  if (error instanceof TooLargeError) return NO_CHANGES;
  throw error;
}
