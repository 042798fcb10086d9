import { z } from "zod";
import { Effects, type PaidModel } from "../agent/effects.js";
import type { Journal } from "../agent/journal.js";
import { type AgentResult, type Role, runAgent } from "../agent/loop.js";
import { singleAnswerRole } from "../agent/single-answer.js";
import { defineTool, type Tool } from "../agent/tool.js";
import { compileDossier, type Dossier } from "../diagnosis/dossier.js";
import { HOSTS } from "../diagnosis/hosts/index.js";
import type { Assignment } from "../domain/candidate.js";
import type { OptimizerSettings } from "../domain/config.js";
import type { Purpose } from "../domain/episode.js";
import { type HarnessFiles, pathsOf } from "../domain/harness.js";
import { purposes } from "../domain/purpose.js";
import type { Round, RunSpec } from "../domain/run.js";
import type { Harness } from "../harness/load.js";
import type { Pieces } from "../sandbox/checkpoints.js";
import type { TrainingEpisode, TrainingView } from "../store/training-view.js";
import { type Editable, fileTools, shownText } from "./file-tools.js";
import type { ProbeDesk } from "./probe-desk.js";
import { hypothesisTool, replayTools } from "./replay-tools.js";
import { AnalysisShell, type OpenSandbox } from "./shell.js";
import { type Verifiable, Verifier } from "./verify-tool.js";

const PAID_CALLS_PER_TURN = 4;

/** What one conversation of the optimizer is given, whatever it is for. */
export type Sitting = {
  assignment: Assignment;
  view: TrainingView;
  config: RunSpec["config"] & { optimizer: OptimizerSettings };
  desk: ProbeDesk;
  /** Under which purpose each probe's results are stored. */
  purposeOf(probe: number): Purpose;
  journal: Journal;
  checkpoints: Pieces;
  model: PaidModel;
  seedKey: string;
  openSandbox: OpenSandbox;
};

export type Study = Sitting & {
  training: TrainingEpisode[];
  rounds: Round[];
  dossier: Dossier;
  /** The executor's harness that the round starts from. */
  parent: HarnessFiles;
};

export async function gatherEvidence(sitting: Sitting): Promise<Study> {
  const { view, config, assignment } = sitting;
  const training = await view.episodes(purposes.train(assignment.sweptInRound));
  const rounds = await view.roundsBefore(assignment.round);
  const dossier = await compileDossier(
    view,
    { round: assignment.sweptInRound, training, rounds },
    { ...config, reveal: config.optimizer.reveal },
  );
  const parent = await view.getHarness(assignment.parent.harness);
  return { ...sitting, training, rounds, dossier, parent };
}

type Subjects = { written: Editable; verified: Verifiable };

type Work = Pick<Role, "task" | "maxTurns" | "script"> & {
  /** The role's own tools. The last one ends the conversation. */
  tools: Tool[];
};

/** The fixed tools and probes, which the optimizer and its own code share. */
export class Workbench {
  readonly verifier: Verifier | undefined;
  readonly tools: Tool[];

  constructor(
    private readonly study: Study,
    private readonly subjects: Subjects,
  ) {
    const { evidence } = study.dossier;
    const { verification: mode, feedback, hypotheses, optimizer } = study.config;
    const probing = { ...study, feedback };
    const disclosure = { feedback, reveal: optimizer.reveal };
    this.verifier =
      mode === "none"
        ? undefined
        : new Verifier({ ...study, draft: subjects.verified, disclosure, evidence, mode });
    this.tools = [
      ...fileTools(subjects.written, evidence),
      ...(this.verifier ? [this.verifier.tool] : []),
      ...(mode === "full" ? replayTools(probing) : []),
      ...(hypotheses ? [hypothesisTool(probing)] : []),
    ];
  }

  /** Runs the conversation from its journal. Throws `ProbeRequested` at a probe with no answer. */
  async converse(work: Work, harness: Harness): Promise<AgentResult> {
    const { journal, openSandbox, config, checkpoints } = this.study;
    const shell = new AnalysisShell(openSandbox, () => this.readable(), journal, checkpoints);
    const effects = new Effects({
      ...this.study,
      shell: {
        sandbox: shell,
        recorder: shell,
        commandTimeoutSeconds: config.sandbox.commandTimeoutSeconds,
      },
      timeoutSeconds: Infinity,
    });
    const tools = [...this.tools, ...this.digestTool(effects), ...work.tools];
    const role: Role = {
      ...singleAnswerRole(work.task, tools, work.maxTurns),
      script: work.script,
      reach: { tools: this.tools, paidCalls: PAID_CALLS_PER_TURN * work.maxTurns },
    };
    try {
      return await runAgent(role, harness, effects);
    } finally {
      await shell.close();
    }
  }

  private async readable(): Promise<Map<string, string>> {
    const harness = this.subjects.written.files;
    const files = new Map(pathsOf(harness).map((path) => [path, shownText(harness[path] ?? "")]));
    for (const [path, read] of this.study.dossier.evidence) files.set(path, await read());
    return files;
  }

  private digestTool(effects: Effects): Tool[] {
    const { digester } = HOSTS[this.study.config.host];
    if (!digester) return [];
    let callsLeft = digester.calls;
    const digest = async ({ question }: { question: string }): Promise<string> => {
      if (callsLeft-- <= 0) return "Error: no digests are left.";
      const prompt = await digester.prompt(this.study.dossier.hostContext, question);
      return (
        (await effects.askAside(prompt)) ?? "Error: the episodes do not fit the model's context."
      );
    };
    const description = `Have a model summarize the training episodes, up to ${digester.calls} times.`;
    return [
      defineTool("digest", description, z.object({ question: z.string().default("") }), digest),
    ];
  }
}
