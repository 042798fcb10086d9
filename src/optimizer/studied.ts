import { representatives } from "../diagnosis/findings.js";
import { withOutcome } from "../diagnosis/hosts/host.js";
import { HOSTS } from "../diagnosis/hosts/index.js";
import type { Entry } from "../domain/journal.js";
import type { Study } from "./workbench.js";

/** The training tasks that a candidate's author may have fitted its edit to. When in doubt, all. */
export function studiedTasks({ journal, training, dossier, config }: Study): number[] {
  const sawAnything = journal.entries.some(
    (entry) => entry.kind === "command" || (entry.kind === "model" && entry.prompt !== undefined),
  );
  const named = new Set(journal.entries.flatMap(namesIn));
  const explained = [
    ...(config.attribution && dossier.survey ? representatives(dossier.survey, training) : []),
    ...withOutcome(training, "fail").slice(0, HOSTS[config.host].analyst?.failures ?? 0),
  ];
  return training
    .filter((episode) => sawAnything || named.has(episode.taskId) || explained.includes(episode))
    .map(({ position }) => position);
}

/** A call's text arguments and the files that a search hit, with a task's file standing for its id. */
function namesIn(entry: Entry): string[] {
  if (entry.kind !== "tool" && entry.kind !== "call") return [];
  const hits = entry.name === "search" ? (entry.output.match(/^\S+?\.md(?=:)/gm) ?? []) : [];
  return [...Object.values(entry.args).flat(), ...hits]
    .filter((value) => typeof value === "string")
    .map((name) => /evidence\/\w+\/(.+)\.md$/.exec(name)?.[1] ?? name);
}
