import pLimit from "p-limit";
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
import { Checkpoints, type Pieces } from "../sandbox/checkpoints.js";
import { type CommandResult, type Sandbox, TooLargeError } from "../sandbox/sandbox.js";
import type { Charge } from "../store/ledger.js";
import { type CallOptions, Calls } from "./calls.js";
import { closingSteps } from "./closing-steps.js";
import { CannotGoOnError } from "./errors.js";
import { furnishingsFor, givenTo } from "./furnishings.js";
import { openGateway } from "./gateway.js";
import { Keeper } from "./keeper.js";
import { fingerprintCommand, launchCommand, launchFiles, relayMounts } from "./launch.js";
import type { Progress } from "./progress.js";
import { skillsOpened } from "./skill-use.js";
import { StepReader } from "./steps.js";

const SURVEY_SECONDS = 120;
const KEPT_OUTPUT = 2000;

export type SessionOptions = Omit<CallOptions, "record"> & {
  /** Stores all three in one transaction. */
  record(entries: readonly Entry[], charge?: Charge, progress?: Progress): Promise<void>;
  /** Where the program's state is kept, and what earlier attempts have left. Without it, none is. */
  keeping?: { pieces: Pieces; journal: readonly Entry[]; progress: Progress | undefined };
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
  const { agent, harness, instruction, commandTimeoutSeconds, keeping } = options;
  const adapter = adapterFor(agent);
  const { provider, name: model } = splitModel(options.model);
  const [api] = apisOf(options.model);
  const folder = folderOf(givenTo(agent, harness));
  const launch = adapter.launch({ provider, model, api, commandTimeoutSeconds, folder });
  const { uploads, mounts, overlay } = furnishingsFor(agent, harness, options.ruleOrder);
  const { memory } = adapter;
  const earlier = keeping?.progress;
  const journal = [...(keeping?.journal ?? [])];
  let closed = earlier?.closed ?? false;
  const inOrder = pLimit(1);
  const record: CallOptions["record"] = async (entries, charge) => {
    // Copied at once, so that it agrees with the journal up to these entries.
    const progress =
      calls.keeper &&
      structuredClone({
        standing: calls.keeper.standing,
        steps: { waiting: steps.waiting, missedChanges: steps.missedChanges },
        spentMs: calls.clock.spentMs,
        closed,
      });
    journal.push(...entries);
    if (entries.length > 0 || progress) await inOrder(options.record, entries, charge, progress);
  };
  const steps = new StepReader(adapter, commandTimeoutSeconds, earlier?.steps);
  const calls: Calls = new Calls({ ...options, record }, steps, {
    journal,
    spentMs: earlier?.spentMs,
  });
  const gateway = await openGateway(options.forwarder, (...call) => calls.answer(...call));

  const work: Session["work"] = async (sandbox, readChanges) => {
    const { workdir } = sandbox;
    const fingerprint = async (): Promise<string> =>
      (await sandbox.run(fingerprintCommand(workdir, launch), SURVEY_SECONDS)).output;
    steps.rebase(await fingerprint());
    if (memory && keeping) {
      const { pieces } = keeping;
      const checkpoints = await Checkpoints.begin(sandbox, pieces, {
        passesOver: memory.isPrivate,
      });
      const recorded = earlier?.standing;
      calls.keeper = new Keeper({
        memory,
        sandbox,
        checkpoints,
        pieces,
        fingerprint: fingerprintCommand(workdir, launch),
        recorded,
        over: calls.over,
      });
    }
    calls.clock.awaitStart();
    const exit = await sandbox.run(launchCommand(launch, workdir), Infinity, calls.over);
    calls.end();
    await gateway.settled();
    calls.throwIfVoid();
    if (calls.keeper?.isTakingOver)
      throw new CannotGoOnError(`its new process stopped. ${describe(exit)}`);

    const ending = endingOf(exit, calls);
    if (calls.turns === 0) throw new Error(`${adapter.title} called no model. ${describe(exit)}`);
    if (!closed) {
      if (calls.limit) await calls.keeper?.noteStop();
      const last = steps.finish(await fingerprint());
      if (ending === "stopped") last.push(exitStep(exit));
      if (steps.missedChanges && readChanges) {
        const changes = await readChanges().catch(unlessTooLarge);
        last.push(...closingSteps(changes, workdir, commandTimeoutSeconds));
      }
      closed = true;
      await record(last);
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
