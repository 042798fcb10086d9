/** Decides whose loading rules a folder's harness follows. */
import { KNOWN_AGENTS, type KnownAgent } from "../domain/agent-settings.js";
import { rootAmong } from "../domain/files.js";
import type { LayoutName } from "../domain/harness.js";
import { PROGRAMS } from "../executors/index.js";
import { isWorkspace } from "./a-evolve.js";
import { CONFIGURATION_NAMES, canonicalPath, isHarnessPath, PROMPT_FILE } from "./layout.js";

export type Clues = {
  /** The `layout` setting. */
  layout?: LayoutName | undefined;
  /** The executor, if it has a layout of its own. */
  agent?: KnownAgent | undefined;
  /** The folder is the top of a git repository, whose `skills` or `notes.md` may be anything. */
  isRepository?: boolean | undefined;
};

/** `claudeText` is that of CLAUDE.md, which often brings in AGENTS.md. */
export function detectLayout(
  paths: readonly string[],
  claudeText: string | undefined,
  { layout, agent, isRepository }: Clues,
): LayoutName {
  if (layout === "pawl" || isWorkspace(paths)) return "pawl";
  const roots = new Set(paths.flatMap((path) => rootAmong(CONFIGURATION_NAMES, path) ?? []));
  const hasPrompt = paths.some((path) => canonicalPath(path) === PROMPT_FILE);
  if (agent) {
    const hasOwnParts = paths.some(
      (path) => path !== PROMPT_FILE && isHarnessPath(canonicalPath(path)),
    );
    const hasNative = [...roots].some((root) => root !== PROMPT_FILE && !root.includes("/"));
    return hasOwnParts && !hasNative && !isRepository && !layout ? "pawl" : agent;
  }
  if (layout) return layout;

  const hasSkills = (name: KnownAgent): boolean =>
    paths.some((path) => path.startsWith(`${PROGRAMS[name].layout.skillFolders[0]}/`));
  const hasFiles = (name: KnownAgent): boolean =>
    PROGRAMS[name].layout.names.some((root) => root !== PROMPT_FILE && roots.has(root));
  if (hasSkills("claude-code") || /(^|\s)@(\.\.?\/)?AGENTS\.md/.test(claudeText ?? ""))
    return "claude-code";
  // Beside an AGENTS.md, one agent's files do not say that the harness is that agent's.
  return KNOWN_AGENTS.find((name) => hasFiles(name) && (!hasPrompt || name === "codex")) ?? "pawl";
}
