import { z } from "zod";
import { defineTool, type ToolResult } from "../agent/tool.js";
import { auditTraining, renderPredictions } from "../diagnosis/audit.js";
import { once } from "../diagnosis/evidence.js";
import { renderJournal } from "../diagnosis/transcript.js";
import { type HarnessFiles, pathsOf } from "../domain/harness.js";
import { type OptimizerVersion, trialSchema } from "../domain/optimizer-version.js";
import { purposes } from "../domain/purpose.js";
import { diffHarnesses } from "../harness/diff.js";
import { skillObjection } from "../harness/editing.js";
import { partOf } from "../harness/layout.js";
import { loadHarness } from "../harness/load.js";
import { REVIEW, selfUpdateBrief } from "./brief.js";
import { type Editable, shownText } from "./file-tools.js";
import { safetyObjection } from "./own-harness.js";
import { describeVersion, scoreVersions } from "./scorecard.js";
import { type Study, Workbench } from "./workbench.js";

const MAX_SUBMISSIONS = 3;
const VERSIONS_SHOWN = 8;

export type SelfUpdateEnd = Omit<OptimizerVersion, "version" | "parent">;

/** One conversation in which the optimizer edits its own harness, and the gate that it must pass. */
export async function updateSelf(study: Study, own: HarnessFiles): Promise<SelfUpdateEnd> {
  const { assignment, config, view, parent } = study;
  const versions = (await view.optimizerVersions()).filter(
    ({ version }) => version < assignment.round - 1,
  );
  addReview(study, versions);
  const { parts, maxTurns, approval } = config.selfUpdate;
  const draft: Editable = {
    files: own,
    refusal: (path) =>
      parts.includes(partOf(path))
        ? undefined
        : `${path} may not change. You may change your ${parts.join(", ")}.`,
  };
  const verified = { files: parent, objection: (): undefined => undefined };
  const bench = new Workbench(study, { written: draft, verified });

  const sentBack: OptimizerVersion["sentBack"] = [];
  let passed: string | undefined;
  const submit = defineTool(
    "submit",
    "End the self-update. A changed harness is checked first.",
    z.object({}),
    async (): Promise<ToolResult> => {
      const { files } = draft;
      const harness = await view.putHarness(files);
      const isNew = harness !== assignment.optimizer.harness;
      const reason = isNew
        ? (skillObjection(own, files) ?? (await gate(study, { files, harness }, versions)))
        : undefined;
      if (reason === undefined) {
        passed = harness;
        return { output: isNew ? "Accepted." : "Nothing changed.", finished: true };
      }
      sentBack.push({ harness, reason });
      const finished = sentBack.length >= MAX_SUBMISSIONS;
      return { output: `Error: this version is rejected: ${reason}`, finished };
    },
  );
  const reach = bench.tools.map(({ name }) => name);
  const task = selfUpdateBrief(study, { parts, reach, candidates: config.candidates });
  // Its hooks are off here, so that none can keep it from repairing them.
  const harness = { ...(await loadHarness(own)), hooks: {} };
  const { ending, problem } = await bench.converse({ task, maxTurns, tools: [submit] }, harness);

  if (passed && passed !== assignment.optimizer.harness) {
    return { harness: passed, state: approval ? "awaiting approval" : "adopted", sentBack };
  }
  const last = sentBack.at(-1);
  if (last) return { ...last, state: "rejected", sentBack };
  const reason = passed ? undefined : (problem ?? `it ended without submitting (${ending})`);
  return { harness: assignment.optimizer.harness, state: "unchanged", reason, sentBack };
}

/** Why a draft may not be loaded, if so. The trial run is an activity of its own, as a probe is. */
async function gate(
  { desk, view, purposeOf }: Study,
  { files, harness }: { files: HarnessFiles; harness: string },
  versions: readonly OptimizerVersion[],
): Promise<string | undefined> {
  const failed = versions.find(
    (earlier) => earlier.harness === harness && ["declined", "rolled back"].includes(earlier.state),
  );
  if (failed)
    return `it is version ${failed.version} again, which was ${failed.state}: ${failed.reason}`;
  const unsafe = await safetyObjection(files);
  if (unsafe) return unsafe;
  const trial = await view.diagnosis(
    purposeOf(desk.ask({ kind: "trial", harness }, 0)),
    trialSchema,
  );
  return trial?.objection && `in the trial run, ${trial.objection}`;
}

/** Adds what the optimizer is to learn about itself to the evidence that any candidate has. */
function addReview(study: Study, versions: readonly OptimizerVersion[]): void {
  const { view, rounds, parent } = study;
  const { evidence } = study.dossier;
  const shown = versions.slice(-VERSIONS_SHOWN);
  const review = async (): Promise<string> =>
    [
      "# Your versions. Each diff is in evidence/versions/",
      ...(await scoreVersions(view, shown, rounds)).map(describeVersion),
      renderPredictions((await auditTraining(view, rounds)).predictions),
    ].join("\n\n");
  evidence.set(REVIEW, once(review));

  for (const { version, harness, parent: from } of shown.filter(({ version }) => version > 0)) {
    const before = versions.find((other) => other.version === from)?.harness ?? harness;
    const diff = async (): Promise<string> =>
      diffHarnesses(await view.getHarness(before), await view.getHarness(harness));
    evidence.set(`evidence/versions/${version}.diff`, once(diff));
  }
  const last = rounds.at(-1);
  for (const { number } of last?.candidates ?? []) {
    const transcript = async (): Promise<string> =>
      renderJournal(await view.conversation(purposes.candidate(last?.round ?? 0, number)));
    evidence.set(`evidence/conversations/candidate-${number}.md`, once(transcript));
  }
  for (const path of pathsOf(parent)) {
    evidence.set(`evidence/harness/${path}`, async () => shownText(parent[path] ?? ""));
  }
}
