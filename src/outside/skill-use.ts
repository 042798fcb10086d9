import type { HarnessFiles, HarnessUse } from "../domain/harness.js";
import type { Entry } from "../domain/journal.js";
import { loadFiles } from "../harness/survey.js";

/** The tools by which programs open a skill by its name. Others read the file. */
const SKILL_TOOL = /^(activate_)?skill$/i;

export function skillsOpened(
  harness: HarnessFiles,
  journal: readonly Entry[],
): HarnessUse["counts"] {
  const steps = journal.filter((entry) => entry.kind === "tool").filter(({ blocked }) => !blocked);
  const counts = loadFiles(harness).skills.map((skill) => {
    const tail = skill.path.split("/").slice(-3).join("/");
    const opening = steps.filter(({ name, args }) =>
      SKILL_TOOL.test(name)
        ? (args.skill ?? args.name) === skill.name
        : JSON.stringify(args).includes(tail),
    );
    return [skill.path, opening.length] as const;
  });
  return Object.fromEntries(counts.filter(([, count]) => count > 0));
}
