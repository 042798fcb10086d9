/** Carries a harness's parts between Pawl's layout and an agent's. */

import { posix } from "node:path";
import type { KnownAgent } from "../domain/agent-settings.js";
import {
  type HarnessFile,
  type HarnessFiles,
  inLayout,
  isExecutable,
  layoutOf,
  pathsOf,
  textAsFile,
  textOf,
} from "../domain/harness.js";
import { isSentAtStart } from "../executors/layout.js";
import {
  agentLayoutOf,
  CODE_FOLDER,
  codeIn,
  isHarnessPath,
  NOTES_FILE,
  PROMPT_FILE,
  partOf,
  promptWithNotes,
} from "./layout.js";
import { folderOf } from "./links.js";

/** Where a file with one of Pawl's names belongs in this harness, past any links. */
export function pathIn(files: HarnessFiles, path: string): string {
  const layout = agentLayoutOf(files);
  const folder = folderOf(files);
  if (!layout || !isHarnessPath(path)) return folder.realPath(path);
  const part = partOf(path);
  if (part === "prompt" || part === "notes") return folder.realPath(layout.rulesFile(folder));
  if (part !== "skills") return `${CODE_FOLDER}/${path}`;
  return folder.realPath(path.replace(/^skills/, skillsFolderOf(files)));
}

function skillsFolderOf(files: HarnessFiles): string {
  const [usual = "skills", ...others] = agentLayoutOf(files)?.skillFolders ?? [];
  const { paths } = folderOf(files);
  return [usual, ...others].find((at) => paths.some((path) => path.startsWith(`${at}/`))) ?? usual;
}

/** A harness in an agent's layout, with its main rules, its skills and its code replaced by `parts`. */
export function place(parts: HarnessFiles, into: HarnessFiles): HarnessFiles {
  const main = pathIn(into, PROMPT_FILE);
  const folders = [folderOf(into).realPath(skillsFolderOf(into)), CODE_FOLDER];
  const placed = new Map(
    Object.entries(into).filter(
      ([path]) => path !== main && !folders.some((at) => path.startsWith(`${at}/`)),
    ),
  );
  const put = (path: string, file: HarnessFile): void => {
    // Pawl's layout knows neither line ends nor modes, so a file that reads the same stays as it is.
    const text = textOf(file);
    const isSame =
      text !== undefined && textOf(into[path]) !== undefined && folderOf(into).text(path) === text;
    const isScript = text?.startsWith("#!") || isExecutable(into[path]);
    placed.set(
      path,
      (isSame && into[path]) || (text === undefined ? file : textAsFile(text, isScript)),
    );
  };
  const [prompt = "", notes = ""] = [textOf(parts[PROMPT_FILE]), textOf(parts[NOTES_FILE])];
  // Other agents read no notes.md, so the notes join the prompt as Pawl joins them.
  const rules = notes.trim() ? `${promptWithNotes(prompt, notes)}\n` : prompt;
  if (rules) put(main, rules);
  for (const path of pathsOf(parts)) {
    const file = parts[path] as HarnessFile;
    const isProse = [PROMPT_FILE, NOTES_FILE].includes(path);
    const inSkills = path.replace(/^skills/, folders[0] as string);
    if (!isProse) put(partOf(path) === "skills" ? inSkills : pathIn(into, path), file);
  }
  return Object.fromEntries(placed);
}

/** What of a harness every layout can hold: the rules that come at the start, skills and code. */
export function partsOf(files: HarnessFiles): HarnessFiles {
  const layout = agentLayoutOf(files);
  if (!layout) return files;
  const folder = folderOf(files);
  const rules = layout.load(folder).rules.filter(isSentAtStart);
  const { hooks, tools } = codeIn(files);
  const at = (path: string, own: string): [string, HarnessFile][] => {
    const file = files[folder.realPath(own)];
    return file !== undefined && isHarnessPath(path)
      ? [[path, textOf(file) === undefined ? file : (folder.text(own) as string)]]
      : [];
  };
  return Object.fromEntries([
    ...(rules.length > 0 ? [[PROMPT_FILE, `${rules.map(({ text }) => text).join("\n\n")}\n`]] : []),
    ...layout.skillFolders.flatMap((skills) =>
      folder.paths
        .filter((path) => path.startsWith(`${skills}/`))
        .flatMap((path) => at(`skills${path.slice(skills.length)}`, path)),
    ),
    ...[...tools, hooks ?? ""].flatMap((path) => at(posix.relative(CODE_FOLDER, path), path)),
  ]);
}

/** The harness as this program is given it. */
export function nativeFor(agent: KnownAgent, files: HarnessFiles): HarnessFiles {
  return layoutOf(files) === agent ? files : place(partsOf(files), inLayout(agent, {}));
}
