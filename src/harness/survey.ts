/** What becomes of each file of a harness. */
import { posix } from "node:path";
import { type AgentSettings, knownAgentOf } from "../domain/agent-settings.js";
import { rootAmong } from "../domain/files.js";
import { ARRIVALS, type HarnessFiles, layoutOf, pathsOf, textOf } from "../domain/harness.js";
import { PROGRAMS } from "../executors/index.js";
import type { Fate, FileKind, Loaded } from "../executors/layout.js";
import { agentLayoutOf, CONFIGURATION_NAMES, codeIn, loadOwnLayout } from "./layout.js";
import { folderOf, type LinkedFolder } from "./links.js";
import { helpersOf, isPage, pathsNamedIn, scriptsRunBy } from "./mentions.js";
import { nativeFor, pathIn } from "./placement.js";

export type Survey = Omit<Loaded, "others"> & {
  /** Of each file and link of the harness. */
  fates: Map<string, Fate>;
  /** The pages and scripts that it names, and does not hold. */
  named: Set<string>;
};

/** A mention of one of these folders says nothing of any one file in it. */
const STANDARD_FOLDER = /(^|\/)\.\w+(\/(skills|rules|commands|agents))?$/;

const LEAVES_SKILL = /\.\.\/|(?<!\w)\.\w+\//;

export function loadFiles(files: HarnessFiles): Loaded {
  return (agentLayoutOf(files)?.load ?? loadOwnLayout)(folderOf(files));
}

const surveys = new WeakMap<HarnessFiles, { agent: AgentSettings; found: Survey }>();

/** Throws an `InputError` if a file that the agent reads is no text. */
export function survey(files: HarnessFiles, agent: AgentSettings): Survey {
  const last = surveys.get(files);
  const found = last?.agent === agent ? last.found : surveyAfresh(files, agent);
  surveys.set(files, { agent, found });
  return found;
}

function surveyAfresh(files: HarnessFiles, agent: AgentSettings): Survey {
  const known = knownAgentOf(agent);
  if (!known || known === layoutOf(files)) return new Surveyor(files, agent).survey();

  // The program is given Pawl's layout in its own, and the user knows the files by Pawl's names.
  const placed = nativeFor(known, files);
  const found = survey(placed, agent);
  const fates = pathsOf(files).map((path): [string, Fate] => {
    const fate = found.fates.get(pathIn(placed, path));
    return [path, { kind: "rules", arrives: "never", why: "it is empty", ...fate, path }];
  });
  return { ...found, fates: new Map(fates) };
}

function whyUnread(path: string): string {
  const name = posix.basename(path);
  const spelt = ["SKILL.md", ...CONFIGURATION_NAMES].find(
    (own) => own !== name && own.toLowerCase() === name.toLowerCase(),
  );
  return spelt
    ? `the agent looks for ${spelt}, in that letter case`
    : "nothing that the agent reads names it";
}

class Surveyor {
  private readonly fates = new Map<string, Fate>();
  private readonly named = new Set<string>();
  private readonly folder: LinkedFolder;
  /** Files that arrive, and whose mentions have yet to be followed. It grows as it is read. */
  private readonly reached: Fate[] = [];

  constructor(
    private readonly files: HarnessFiles,
    private readonly agent: AgentSettings,
  ) {
    this.folder = folderOf(files);
  }

  survey(): Survey {
    const { others, ...loaded } = loadFiles(this.files);
    for (const { path, globs, cut } of loaded.rules)
      this.note({ path, kind: "rules", arrives: globs ? "on-demand" : "start", why: cut });
    for (const { path } of loaded.skills)
      this.note({
        path,
        kind: path.endsWith("/SKILL.md") ? "skill" : "command",
        arrives: "on-demand",
      });
    for (const fate of others) this.note(this.forThisAgent(fate));
    this.noteCode();
    this.noteScripts();
    for (const fate of this.reached) this.follow(fate);
    for (const fate of others) if (fate.kind === "skill") this.noteBeside(fate, "asset");

    for (const path of pathsOf(this.files)) {
      if (!this.fates.has(path))
        this.fates.set(path, { path, kind: "other", arrives: "never", why: whyUnread(path) });
    }
    return { ...loaded, fates: this.fates, named: this.named };
  }

  /** A file fares as well as the best of the ways to it, and so does each link on that way. */
  private note(fate: Fate): void {
    const { real, via } = this.folder.links.find(fate.path) ?? {};
    for (const path of real ? [real, ...(via ?? [])] : []) {
      const known = this.fates.get(path);
      if (known && ARRIVALS.indexOf(known.arrives) <= ARRIVALS.indexOf(fate.arrives)) continue;
      this.fates.set(path, { ...fate, path });
      if (path === real && fate.arrives !== "never") this.reached.push(fate);
    }
  }

  private noteBeside({ path, ...fate }: Fate, kind: FileKind): void {
    this.noteBelow(posix.dirname(path), { ...fate, kind });
  }

  private noteBelow(directory: string, fate: Omit<Fate, "path">): void {
    for (const path of this.folder.below(directory)) this.note({ ...fate, path });
  }

  private forThisAgent(fate: Fate): Fate {
    const layout = layoutOf(this.files);
    if (layout === "pawl" || fate.arrives === "never" || knownAgentOf(this.agent)) return fate;
    return { ...fate, arrives: "never", why: `only ${PROGRAMS[layout].title} itself reads it` };
  }

  private noteCode(): void {
    const { hooks, tools } = codeIn(this.files);
    const fate: Omit<Fate, "path"> =
      this.agent === "builtin"
        ? { kind: "code", arrives: "start" }
        : { kind: "code", arrives: "never", why: "only the builtin agent runs it" };
    for (const path of [...tools, hooks ?? ""]) this.note({ ...fate, path });
  }

  private noteScripts(): void {
    if (!knownAgentOf(this.agent)) return;
    for (const { text } of agentLayoutOf(this.files)?.settingsIn(this.folder) ?? []) {
      const owned = [...pathsNamedIn(text, "")].filter((path) => this.isOwned(path));
      for (const path of [...owned, ...scriptsRunBy(text)]) this.mention(path, "script");
    }
  }

  private follow(fate: Fate): void {
    const { path, kind } = fate;
    const directory = posix.dirname(path);
    // A script may load its neighbours without naming them.
    const isInOwnFolder = this.isOwned(path) && !STANDARD_FOLDER.test(directory);
    if (kind === "skill") this.noteBeside(fate, "asset");
    if (kind === "script" && isInOwnFolder) this.noteBeside(fate, "script");

    if (kind === "settings") return void this.followSettings(fate);
    const real = this.folder.realPath(path);
    const text = textOf(this.files[real]) ?? "";
    // A skill's other files may be whole libraries, and matter only where they point out of it.
    if (kind === "asset" && !LEAVES_SKILL.test(text)) return;
    if (kind === "script")
      for (const helper of helpersOf(real, text)) this.mention(helper, "script");
    const isProse = ["rules", "skill", "command", "subagent"].includes(kind);
    for (const other of pathsNamedIn(text, real)) {
      // From page to page, only within a folder of pages, or a README would bring the whole manual.
      const leadsOn = isProse || (kind === "page" && other.startsWith(`${directory}/`));
      if (this.isOwned(other) || (leadsOn && isPage(other)))
        this.mention(other, isPage(other) ? "page" : "script");
    }
  }

  /** A setting may name a page to read. One that names a file in order to keep it out brings nothing. */
  private followSettings({ path, inForce = {} }: Fate): void {
    const values = Object.entries(inForce).filter(([key]) => !/deny|exclude|permission/i.test(key));
    for (const other of pathsNamedIn(JSON.stringify(values), path))
      if (isPage(other) && !this.fates.has(other)) this.mention(other, "page");
  }

  private mention(path: string, kind: FileKind): void {
    if (this.folder.has(path)) {
      const fate = this.fates.get(this.folder.realPath(path));
      // Naming a settings file does not put it in force.
      if (fate?.kind !== "settings") this.note({ path, kind, arrives: "on-demand" });
    } else if (!this.named.has(path)) {
      this.named.add(path);
      if (this.isOwned(path) && !STANDARD_FOLDER.test(path) && path !== "skills")
        this.noteBelow(path, { kind: "asset", arrives: "on-demand" });
    }
  }

  private isOwned(path: string): boolean {
    return rootAmong(agentLayoutOf(this.files)?.names ?? ["skills"], path) !== undefined;
  }
}
