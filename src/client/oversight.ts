/** What the optimizer did and became, and the user's say in it. */
import { InputError } from "../domain/errors.js";
import type { Entry } from "../domain/journal.js";
import type { OptimizerVersion } from "../domain/optimizer-version.js";
import { versionInUse } from "../domain/optimizer-version.js";
import { diffHarnesses } from "../harness/diff.js";
import { describeVersion, type ScoredVersion, scoreVersions } from "../optimizer/scorecard.js";
import { TrainingView } from "../store/training-view.js";
import type { ClientContext } from "./context.js";
import { wake } from "./service.js";

export type VersionReport = ScoredVersion & {
  inUse: boolean;
  /** Against the version that it was made from. */
  diff: string;
  /** Its state and scorecard, in the words that the optimizer reads. */
  report: string;
};

export type OptimizerAction = {
  /** The id under which `episode` shows the whole conversation. */
  conversation: string;
  purpose: string;
  /** `model`, or the optimizer's own file that did it. */
  by: string;
  name: string;
  args: Record<string, unknown>;
  output: string;
};

export type Review = {
  /** Guards against deciding on a version that the user has not seen. */
  version?: number | undefined;
  /** The next self-update is told it. */
  reason?: string | undefined;
};

async function requireVersions({ store }: ClientContext, id: string): Promise<OptimizerVersion[]> {
  const { kind } = await store.runs.spec(id);
  if (kind !== "evolution")
    throw new InputError(`Run ${id} is no evolution, so it has no optimizer.`);
  return store.versions.list(id);
}

export async function listVersions(context: ClientContext, id: string): Promise<VersionReport[]> {
  const { store } = context;
  const versions = await requireVersions(context, id);
  const view = new TrainingView(store, id, await store.runs.tasks(id));
  const scored = await scoreVersions(view, versions, await store.runs.rounds(id));
  return Promise.all(
    scored.map(async (version) => {
      const parent = versions.find((other) => other.version === version.parent) ?? version;
      const before = version.version === 0 ? {} : await view.getHarness(parent.harness);
      return {
        ...version,
        inUse: version.version === versionInUse(versions).version,
        diff: diffHarnesses(before, await view.getHarness(version.harness)),
        report: describeVersion(version),
      };
    }),
  );
}

/** In the order of the run: by round, with each self-update and its trials after its round. */
export async function listActions(context: ClientContext, id: string): Promise<OptimizerAction[]> {
  await requireVersions(context, id);
  const { episodes } = context.store;
  const place = (purpose: string): string => purpose.replace(/^([\w-]+)\/(\d+)/, "$2/$1");
  const conversations = (await episodes.list(id))
    .filter(({ role }) => role === "optimizer")
    .sort((a, b) => place(a.purpose).localeCompare(place(b.purpose), "en", { numeric: true }));
  const actions: OptimizerAction[] = [];
  for (const held of conversations) {
    for (const action of actionsIn(await episodes.journal(held))) {
      actions.push({ conversation: held.id, purpose: held.purpose, ...action });
    }
  }
  return actions;
}

export function* actionsIn(
  journal: readonly Entry[],
): Generator<Omit<OptimizerAction, "conversation" | "purpose">> {
  let code = { file: "", name: "" };
  let by = "model";
  for (const entry of journal) {
    if (entry.kind === "code") [code, by] = [entry, entry.file];
    else if (entry.kind === "tool" || entry.kind === "call") {
      yield { by, name: entry.name, args: entry.args, output: entry.output };
    } else if (entry.kind === "command") {
      yield { by, name: "bash", args: { command: entry.command }, output: entry.output };
    } else if (entry.kind === "model" && entry.prompt !== undefined) {
      yield {
        by,
        name: "model",
        args: { prompt: entry.prompt },
        output: entry.reply?.content ?? "",
      };
    } else if (entry.kind === "return") {
      const output = entry.failure
        ? `Error: ${entry.failure.message}`
        : JSON.stringify(entry.value);
      if (code.name !== "run" && output) yield { by, name: code.name, args: {}, output };
      by = "model";
    }
  }
}

export async function reviewVersion(
  context: ClientContext,
  id: string,
  decision: Review & { approve: boolean },
): Promise<VersionReport> {
  const { store } = context;
  const pending = (await requireVersions(context, id)).find(
    ({ state, version }) =>
      state === "awaiting approval" && version === (decision.version ?? version),
  );
  const change = decision.approve
    ? ({ state: "adopted" } as const)
    : ({ state: "declined", reason: decision.reason ?? "the user gave no reason" } as const);
  if (!pending || !(await store.versions.change(id, pending, change))) {
    const which = decision.version === undefined ? "no version" : `no version ${decision.version}`;
    throw new InputError(`Run ${id} has ${which} awaiting approval.`);
  }
  if (!(await store.runs.state(id)).concluded) await wake(context);
  const versions = await listVersions(context, id);
  return versions.find(({ version }) => version === pending.version) as VersionReport;
}
