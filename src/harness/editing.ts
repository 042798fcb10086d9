/** What an optimizer may do to a harness's files, and what its edits must keep to. */
import { type AgentSettings, knownAgentOf, outsideAgentOf } from "../domain/agent-settings.js";
import { InputError } from "../domain/errors.js";
import { rootAmong } from "../domain/files.js";
import {
  changedPaths,
  type HarnessFile,
  type HarnessFiles,
  isExecutable,
  textAsFile,
  textOf,
} from "../domain/harness.js";
import { readFrontMatter, textField } from "../executors/front-matter.js";
import { adapterFor } from "../executors/index.js";
import {
  agentLayoutOf,
  CODE_FOLDER,
  canonicalPath,
  codeIn,
  isHarnessPath,
  LAYOUT,
  NOTES_FILE,
} from "./layout.js";
import { folderOf } from "./links.js";
import { loadHarness } from "./load.js";
import { isPage } from "./mentions.js";
import { nativeFor, pathIn } from "./placement.js";
import { loadFiles } from "./survey.js";

const PLAIN_PATH = /^(?!(.*\/)?(\.\.?|\.git|node_modules|)(\/|$))[^\p{Cc}\\]{1,400}$/iu;
const NOTES_HEADING = "# Notes";

/** The file that an optimizer means by a path. Pawl's own names do in any layout. */
export function pathMeant(files: HarnessFiles, given: string): string {
  const folder = folderOf(files);
  if (folder.has(given)) return folder.realPath(given);
  return pathIn(files, isHarnessPath(canonicalPath(given)) ? canonicalPath(given) : given);
}

/** Why no file of the harness can lie at this path, if so. */
export function pathObjection(files: HarnessFiles, path: string): string | undefined {
  const layout = agentLayoutOf(files);
  if (!layout) return isHarnessPath(path) ? undefined : `a harness's files are ${LAYOUT}.`;
  const fits = path in files || isOwned(files, path) || isPage(path);
  if (fits && PLAIN_PATH.test(path) && !path.startsWith("evidence/")) return undefined;
  return `a harness's files are ${layout.names.join(", ")} and the pages that they name.`;
}

/** Whether a path is the agent's own. The others are pages and scripts that a project has anyway. */
export function isOwned(files: HarnessFiles, path: string): boolean {
  const layout = agentLayoutOf(files);
  if (!layout || rootAmong([...layout.names, CODE_FOLDER], path)) return true;
  const folder = folderOf(files);
  const homes = [layout.rulesFile(folder), ...layout.skillFolders].map(folder.realPath);
  return homes.some((home) => `${path}/`.startsWith(`${home}/`));
}

/** What the file at `path` becomes when `content` is written under the name `given`. */
export function written(
  files: HarnessFiles,
  path: string,
  given: string,
  content: string,
): HarnessFile {
  // As a folder would be read back, so that the exported harness has the same hash.
  const text = Buffer.from(content)
    .toString()
    .replace(/^\uFEFF+/, "")
    .replace(/\r+\n/g, "\n");
  if (!agentLayoutOf(files)) return text;

  const saved = textOf(files[path]) ?? "";
  const isNote = canonicalPath(given) === NOTES_FILE && path !== NOTES_FILE;
  const whole = isNote ? withNotes(folderOf(files).text(path) ?? "", text) : text;
  // The file keeps its mark and line ends, so that its diff shows only the edit.
  const mark = saved.startsWith("\uFEFF") ? "\uFEFF" : "";
  const styled = mark + (saved.includes("\r\n") ? whole.replaceAll("\n", "\r\n") : whole);
  return textAsFile(styled, isExecutable(files[path]) || text.startsWith("#!"));
}

/** Other agents read no notes.md, so notes join the end of the rules. */
function withNotes(rules: string, notes: string): string {
  const lines = rules.split("\n");
  const added = notes.split("\n").filter((line) => line.trim() === "" || !lines.includes(line));
  const heading =
    lines.findLast((line) => line.startsWith("# ")) === NOTES_HEADING ? "" : NOTES_HEADING;
  return `${[rules.trimEnd(), heading, added.join("\n").trim()].filter(Boolean).join("\n\n")}\n`;
}

/** Why this agent cannot take the harness, if it cannot. In an agent's layout, Pawl's code is merely idle. */
export function layoutObjection(files: HarnessFiles, agent: AgentSettings): string | undefined {
  const outside = outsideAgentOf(agent);
  const { hooks, tools } = codeIn(files);
  const code = [...(hooks ? [hooks] : []), ...tools];
  if (!outside || agentLayoutOf(files) || code.length === 0) return undefined;
  return `${adapterFor(outside).title} cannot take ${code.join(", ")}: hooks and tools run only in the builtin agent. Its harness is AGENTS.md, notes.md and skills/<name>/SKILL.md.`;
}

/** Pawl takes any skill that a person has, but one that a model writes must say what it is for. */
export function skillObjection(before: HarnessFiles, after: HarnessFiles): string | undefined {
  const lacking = changedPaths(before, after).find(
    (path) =>
      path in after &&
      path.endsWith("/SKILL.md") &&
      !textField(readFrontMatter(folderOf(after).text(path)?.trimStart() ?? ""), "description"),
  );
  return (
    lacking &&
    `${lacking}: it must begin with \`name:\` and \`description:\` between two lines of ---.`
  );
}

/** Why the agent would not take `after` whole, or would use it otherwise than Pawl measures it. */
export async function editObjection(
  before: HarnessFiles,
  after: HarnessFiles,
  agent: AgentSettings,
): Promise<string | undefined> {
  try {
    const { systemPrompt } = await loadHarness(after);
    if (systemPrompt === "" && !agentLayoutOf(after)) return "the system prompt is empty.";
    return (
      layoutObjection(after, agent) ??
      skillObjection(before, after) ??
      agentLayoutOf(after)?.objection(folderOf(before), folderOf(after)) ??
      cutObjection(before, after, agent)
    );
  } catch (error) {
    if (error instanceof InputError) return error.message;
    throw error;
  }
}

/** Rules that were cut already may still be edited, as long as no more of them is lost. */
function cutObjection(
  before: HarnessFiles,
  after: HarnessFiles,
  agent: AgentSettings,
): string | undefined {
  const known = knownAgentOf(agent);
  const [old, now] = [before, after].map((files) => (known ? nativeFor(known, files) : files)) as [
    HarnessFiles,
    HarnessFiles,
  ];
  const grown = loadFiles(now).rules.find(
    ({ path, cut }) => cut && folderOf(now).bytes(path).length > folderOf(old).bytes(path).length,
  );
  return (
    grown && `${grown.path} is too long: ${grown.cut}. Shorten it, or move a part into a skill.`
  );
}
