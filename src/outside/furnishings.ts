import { existsSync } from "node:fs";
import type { OutsideAgent } from "../domain/agent-settings.js";
import { type FileTree, textFile } from "../domain/files.js";
import type { HarnessFiles } from "../domain/harness.js";
import { RULES_FILE } from "../executors/command.js";
import { adapterFor } from "../executors/index.js";
import type { Loaded } from "../executors/layout.js";
import { AGENT_HOME, MOUNTED } from "../executors/places.js";
import type { Furnishings } from "../grading/task-bench.js";
import { overlayOf, skillsTree } from "../harness/furnishings.js";
import { composeRules } from "../harness/load.js";
import { nativeFor } from "../harness/placement.js";
import { loadFiles } from "../harness/survey.js";
import { SandboxUnavailableError } from "../sandbox/sandbox.js";

/** The harness as this agent is given it. */
export function givenTo({ name }: OutsideAgent, harness: HarnessFiles): HarnessFiles {
  return name ? nativeFor(name, harness) : harness;
}

/** What the agent's commands find in the sandbox, in an episode and in its replays alike. */
export function furnishingsFor(
  agent: OutsideAgent,
  harness: HarnessFiles,
  order?: readonly string[],
): Furnishings {
  const { replay, layout, mounts } = adapterFor(agent);
  if (agent.path && !existsSync(agent.path)) {
    throw new SandboxUnavailableError(`the agent's program, ${agent.path}, is gone. Put it back.`);
  }
  const loaded = loadFiles(harness);
  const given = givenTo(agent, harness);
  const overlay = overlayOf(given, given === harness ? loaded : loadFiles(given));
  const home: FileTree = [
    ...(layout ? [] : [textFile(RULES_FILE, rulesForCommand(loaded))]),
    ...skillsTree(harness, loaded).map((entry) => ({ ...entry, path: `skills/${entry.path}` })),
    ...(replay?.files ?? []),
  ];
  return {
    overlay: overlay && { ...overlay, order },
    uploads: { [AGENT_HOME]: home },
    mounts: {
      [MOUNTED.runtime]: process.execPath,
      ...(agent.path && { [MOUNTED.program]: agent.path }),
      ...mounts?.(),
      ...replay?.mounts,
    },
  };
}

/** A command looks for nothing itself, so its rules say what else there is to read. */
function rulesForCommand(loaded: Loaded): string {
  const placeOf = (path: string): string =>
    path.startsWith("skills/") ? `${AGENT_HOME}/${path}` : path;
  const skills = loaded.skills.map(({ path, description }) => `- ${placeOf(path)}: ${description}`);
  const later = loaded.rules.flatMap(({ path, globs }) =>
    globs ? `- ${path}: ${globs.join(", ")}` : [],
  );
  const sections = [
    composeRules(loaded),
    later.length > 0 &&
      `# Further rules\n\nRead one before you work on its paths.\n\n${later.join("\n")}`,
    skills.length > 0 && `# Skills\n\nRead one when it fits the work.\n\n${skills.join("\n")}`,
  ];
  return `${sections.filter(Boolean).join("\n\n")}\n`;
}
