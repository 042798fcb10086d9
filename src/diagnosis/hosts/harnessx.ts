import { renderEpisode } from "../evidence.js";
import { type Host, withOutcome } from "./host.js";
import { metaHarness } from "./meta-harness.js";

const DIGESTED = { failures: 25, passes: 3, characters: 1200 };

/** HarnessX adds to the plain index a model that summarizes the episodes when it is asked to. */
export const harnessX: Host = {
  evidence: metaHarness.evidence,
  digester: {
    calls: 4,
    async prompt({ sweep, disclosure }, question): Promise<string> {
      const chosen = [
        ...withOutcome(sweep, "fail").slice(0, DIGESTED.failures),
        ...withOutcome(sweep, "pass").slice(0, DIGESTED.passes),
      ];
      const endings = await Promise.all(
        chosen.map(async (episode) => {
          // The end of the steps is wanted, not the hidden material that would follow it.
          const text = await renderEpisode(episode, { ...disclosure, reveal: [] });
          return `=== ${episode.taskId} (${episode.outcome})\n${text.slice(-DIGESTED.characters)}`;
        }),
      );
      return `Below are the ends of a coding agent's episodes. Group the failures by how they ended, which tools failed and what the agent could not do. Name each group's tasks, and suggest a change to the agent's prompt, tools or hooks for each.
${question && `Above all: ${question}\n`}
${endings.join("\n\n")}`;
    },
  },
};
