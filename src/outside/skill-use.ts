import type { HarnessFiles, HarnessUse } from "../domain/harness.js";
import type { Entry } from "../domain/journal.js";
import { splitIntoParts } from "../harness/layout.js";

/** Claude Code opens a skill with its Skill tool; other agents read the file. */
export function skillsOpened(
  harness: HarnessFiles,
  journal: readonly Entry[],
): HarnessUse["counts"] {
  const steps = journal.filter((entry) => entry.kind === "tool").filter(({ blocked }) => !blocked);
  const counts = splitIntoParts(harness).skills.map(({ name: skill }) => {
    const file = `skills/${skill}/SKILL.md`;
    const opening = steps.filter(({ name, args }) =>
      name === "Skill" ? args.skill === skill : JSON.stringify(args).includes(file),
    );
    return [file, opening.length] as const;
  });
  return Object.fromEntries(counts.filter(([, count]) => count > 0));
}
