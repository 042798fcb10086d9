import type { Config } from "../domain/config.js";
import { diagnosisKeys, type Survey, surveySchema } from "../domain/diagnosis.js";
import type { Contradiction } from "../domain/finding.js";
import { purposes } from "../domain/purpose.js";
import type { Round } from "../domain/run.js";
import type { TrainingEpisode, TrainingView } from "../store/training-view.js";
import { auditTraining, renderAudit } from "./audit.js";
import { type Disclosure, type Evidence, once, renderEpisode } from "./evidence.js";
import { renderFindings } from "./findings.js";
import { historyEvidence } from "./history.js";
import type { HostContext } from "./hosts/host.js";
import { HOSTS } from "./hosts/index.js";

export type DossierSettings = Disclosure & Pick<Config, "host" | "attribution" | "audit">;

export type Dossier = {
  evidence: Evidence;
  /** The files to read first. */
  overviews: string[];
  hostContext: HostContext;
  survey: Survey | undefined;
};

/** All that a candidate is given to read: the host's digest, and what VERSE adds to any host. */
export async function compileDossier(
  view: TrainingView,
  {
    round,
    training,
    rounds,
  }: { round: number; training: readonly TrainingEpisode[]; rounds: readonly Round[] },
  settings: DossierSettings,
): Promise<Dossier> {
  const sweep = training.filter(({ outcome }) => outcome !== "error");
  const hostContext: HostContext = {
    sweep,
    rounds,
    disclosure: settings,
    analysisOf: ({ position }) => view.answerTo(purposes.analysis(round), position),
  };
  const evidence = new Map([
    ...HOSTS[settings.host].evidence(hostContext),
    ...historyEvidence(view, rounds),
  ]);

  const survey = await view.diagnosis(diagnosisKeys.survey(round), surveySchema);
  if (settings.attribution && survey) {
    evidence.set(
      "evidence/attribution.md",
      once(() => renderFindings(view, { round, survey, sweep }, settings.feedback)),
    );
  }
  if (settings.audit) {
    evidence.set(
      "evidence/audit.md",
      once(async () => renderAudit(await auditTraining(view, rounds))),
    );
  }
  const contradictions = await view.contradictions(rounds.length);
  if (contradictions.length > 0)
    evidence.set("evidence/qa.md", async () => renderContradictions(contradictions));
  const overviews = [...evidence.keys()].filter((path) => path.split("/").length === 2);
  for (const episode of sweep) {
    evidence.set(
      `evidence/episodes/${episode.taskId}.md`,
      once(() => renderEpisode(episode, settings)),
    );
  }
  return { evidence, overviews, hostContext, survey };
}

function renderContradictions(contradictions: readonly Contradiction[]): string {
  const sections = contradictions.map(({ claim, barred, records }) =>
    [
      `## ${barred ? "False, so no harness with this edit can be selected" : "No longer true"}: ${claim}`,
      ...records.map(({ task, observation }) => `- ${task}: ${observation}`),
    ].join("\n"),
  );
  return ["# What independent QA found", ...sections].join("\n\n");
}
