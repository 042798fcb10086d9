import { type AgentSettings, outsideAgentOf } from "../domain/agent-settings.js";
import { type FileTree, textFile } from "../domain/files.js";
import type { HarnessFiles } from "../domain/harness.js";
import { LAYOUT, partOf, promptWithNotes, splitIntoParts } from "../harness/layout.js";
import type { Adapter } from "./agents/adapter.js";
import { adapterFor } from "./agents/index.js";
import { AGENT_HOME } from "./places.js";

const TEXT_PARTS = "AGENTS.md, notes.md and skills/<name>/SKILL.md";

/** Why this agent cannot take the harness, if it cannot. */
export function layoutObjection(files: HarnessFiles, agent: AgentSettings): string | undefined {
  const outside = outsideAgentOf(agent);
  const code = Object.keys(files).filter((path) => ["hooks", "tools"].includes(partOf(path)));
  if (!outside || code.length === 0) return undefined;
  return `${adapterFor(outside).title} cannot take ${code.sort().join(", ")}: hooks and tools run only in the builtin agent. Its harness is ${TEXT_PARTS}.`;
}

/** What a harness for this agent may hold, in words for the optimizer. */
export function describeLayout(agent: AgentSettings): string {
  const outside = outsideAgentOf(agent);
  if (!outside) return `A harness is ${LAYOUT}.`;
  const { title, rulesFile } = adapterFor(outside);
  return [
    `${title} does the tasks, with a loop and tools of its own, so its harness is only ${TEXT_PARTS}.`,
    `It reads AGENTS.md and notes.md together as its ${rulesFile}, and finds each skill with its scripts in ${AGENT_HOME}/skills/<name>.`,
    "hooks.js and tools/ are refused. There is no submit tool: the episode ends when the agent stops.",
  ].join(" ");
}

/** The harness as it stands in the agent's home. */
export function layOut(files: HarnessFiles, adapter: Adapter): FileTree {
  const { prompt, notes, skills } = splitIntoParts(files);
  const listing = (adapter.listsSkills ? skills : [])
    .map(({ name, description }) => `- ${AGENT_HOME}/skills/${name}/SKILL.md: ${description}`)
    .join("\n");
  const rules = [
    promptWithNotes(prompt, notes),
    listing && `# Skills\n\nRead one when it fits the work.\n\n${listing}`,
  ];
  return [
    textFile(adapter.rulesFile, `${rules.filter(Boolean).join("\n\n")}\n`),
    ...Object.entries(files)
      .filter(([path]) => path.startsWith("skills/"))
      .map(([path, text]) => textFile(path, text, 0o755)),
  ];
}
