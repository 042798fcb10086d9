/** Decides whose loading rules a folder's harness follows. */
import { KNOWN_AGENTS, type KnownAgent } from "../domain/agent-settings.js";
import { rootAmong } from "../domain/files.js";
import type { LayoutName } from "../domain/harness.js";
import { PROGRAMS } from "../executors/index.js";
import { isWorkspace } from "./a-evolve.js";
import {
  CODE_FOLDER,
  CONFIGURATION_NAMES,
  canonicalPath,
  isHarnessPath,
  PROMPT_FILE,
} from "./layout.js";

export type Clues = {
  /** The `layout` setting. */
  layout?: LayoutName | undefined;
  /** The executor, if it has a layout of its own. */
  agent?: KnownAgent | undefined;
  /** The folder is the top of a git repository, whose `skills` or `notes.md` may be anything. */
  isRepository?: boolean | undefined;
};

/** The other agents read these two's files, or stand beside them, and so never outweigh them. */
export const LEADING_AGENTS: readonly KnownAgent[] = ["claude-code", "codex"];

/** `claudeText` is that of CLAUDE.md, which often brings in AGENTS.md. */
export function detectLayout(
  paths: readonly string[],
  claudeText: string | undefined,
  { layout, agent, isRepository }: Clues,
): LayoutName {
  if (layout === "pawl" || isWorkspace(paths)) return "pawl";
  const roots = new Set(paths.flatMap((path) => rootAmong(CONFIGURATION_NAMES, path) ?? []));
  const hasPrompt = paths.some((path) => canonicalPath(path) === PROMPT_FILE);
  const hasOwnParts = paths.some(
    (path) => path !== PROMPT_FILE && isHarnessPath(canonicalPath(path)),
  );
  const hasFiles = (name: KnownAgent): boolean =>
    PROGRAMS[name].layout.names.some((root) => root !== PROMPT_FILE && roots.has(root));
  if (agent) {
    const hasNative = roots.has(CODE_FOLDER) || [agent, ...LEADING_AGENTS].some(hasFiles);
    return hasOwnParts && !hasNative && !isRepository && !layout ? "pawl" : agent;
  }
  if (layout) return layout;

  const hasSkills = (name: KnownAgent): boolean =>
    paths.some((path) => path.startsWith(`${PROGRAMS[name].layout.skillFolders[0]}/`));
  if (hasSkills("claude-code") || /(^|\s)@(\.\.?\/)?AGENTS\.md/.test(claudeText ?? ""))
    return "claude-code";
  // Beside an AGENTS.md, one agent's files do not say that the harness is that agent's.
  const candidates = hasPrompt || hasOwnParts ? LEADING_AGENTS : KNOWN_AGENTS;
  return candidates.find((name) => hasFiles(name) && (!hasPrompt || name === "codex")) ?? "pawl";
}
