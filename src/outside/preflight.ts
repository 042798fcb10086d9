import type { OutsideAgent } from "../domain/agent-settings.js";
import { InputError, messageOf } from "../domain/errors.js";
import type { HarnessFiles } from "../domain/harness.js";
import type { ModelSettings } from "../domain/model-settings.js";
import { adapterFor } from "../executors/index.js";
import { isSentAtStart } from "../executors/layout.js";
import type { TaskBench } from "../grading/task-bench.js";
import { loadFiles } from "../harness/survey.js";
import { ACCESS_PROMPT, withQuickRetries } from "../models/checks.js";
import { Forwarder } from "../models/forwarder.js";
import type { Charge } from "../store/ledger.js";
import type { Environment } from "../system/environment.js";
import { givenTo } from "./furnishings.js";
import { type SessionOptions, withSession } from "./session.js";

/** A program may ask for a title or a plan before it sends its rules. */
const LIMITS = { maxTurns: 3, timeoutSeconds: 300 };

export type Trial = {
  agent: OutsideAgent;
  settings: ModelSettings;
  environment: Environment;
  harness: HarnessFiles;
  /** Any of the run's tasks. Only its sandbox is used. */
  bench: TaskBench;
};

/** `missing` are rule files that Pawl expected in the requests, and did not find there. */
export type TrialResult = { charges: Charge[]; missing: string[] };

/** What any program passes on as it is: not an import, nor a character that was cut in two. */
export function verbatimLines(text: string): string[] {
  return text
    .split(/\n|(?<!\S)@\S+|\uFFFD$/)
    .map((line) => line.trim())
    .filter(Boolean);
}

/**
 * Runs the real program against the real model, and looks for the rules in the requests that the
 * model answered. Where programs look for rules changes between their versions.
 */
export async function proveHarnessArrives(trial: Trial): Promise<TrialResult> {
  const { agent, settings, harness, bench } = trial;
  const adapter = adapterFor(agent);
  // The last line of each, so that a program which cuts them short is found out.
  const missing = new Map(
    loadFiles(givenTo(agent, harness))
      .rules.filter(isSentAtStart)
      .map(({ path, text }) => [path, verbatimLines(text).at(-1) ?? ""]),
  );
  const expected = missing.size;
  const charges: Charge[] = [];

  const options: SessionOptions = {
    agent,
    harness,
    instruction: ACCESS_PROMPT,
    model: settings.model,
    forwarder: new Forwarder(settings, trial.environment),
    seedKey: "preflight",
    limits: LIMITS,
    commandTimeoutSeconds: LIMITS.timeoutSeconds,
    async pay(call, { body }): ReturnType<SessionOptions["pay"]> {
      const forwarded = await withQuickRetries(call).catch((error: unknown) => {
        // Any refusal ends the trial, where an episode would let the program try to recover.
        throw new Error(messageOf(error));
      });
      const sent = JSON.stringify(body);
      for (const [part, text] of missing) {
        if (sent.includes(JSON.stringify(text).slice(1, -1))) missing.delete(part);
      }
      return { ...forwarded, durationMs: 0 };
    },
    record: async (_entries, charge) => void (charge && charges.push(charge)),
  };
  await withSession(options, ({ furnishings, work }) =>
    bench.inWorkspace({ gradedInPlace: false, ...furnishings }, ({ sandbox }) => work(sandbox)),
  ).catch((error: unknown) => {
    throw new InputError(`executor.agent: the trial run failed. ${messageOf(error)}`);
  });

  // A program that takes some of its rules does so on the user's machine too.
  if (missing.size === 0 || (adapter.layout && missing.size < expected))
    return { charges, missing: [...missing.keys()] };
  const advice = agent.command ? " The command must put $PAWL_RULES_FILE in its prompt." : "";
  throw new InputError(
    `executor.agent: ${adapter.title} ran, but its requests to the model lacked the end of ${[...missing.keys()].join(", ")}.${advice}`,
  );
}
