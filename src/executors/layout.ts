import type { AblatedPart } from "../domain/ablation.js";
import type { Arrival } from "../domain/harness.js";

/** A harness as an agent finds it on disk, with links followed. */
export type Folder = {
  /** Sorted. */
  paths: readonly string[];
  has(path: string): boolean;
  /** Without a byte-order mark, and with Unix line ends. Throws an `InputError` for UTF-16. */
  text(path: string): string | undefined;
  /** As saved. */
  bytes(path: string): Buffer;
  /** Where the file lies, past any links. */
  realPath(path: string): string;
};

export type FileKind =
  | "rules"
  | "page"
  | "skill"
  | "asset"
  | "command"
  | "subagent"
  | "settings"
  | "script"
  | "code"
  | "other";

/** What becomes of one file. `why` is a clause, and is due for any that does not arrive whole. */
export type Fate = {
  path: string;
  kind: FileKind;
  arrives: Arrival;
  why?: string | undefined;
  /** Of a settings file: the values that can act in a sandbox. */
  inForce?: object | undefined;
};

export type Rule = {
  path: string;
  /** As the model reads it. */
  text: string;
  /** It comes once the agent touches a path that matches, as in .gitignore. Without any, at the start. */
  globs?: readonly string[] | undefined;
  /** Why the model reads only a part of the file. */
  cut?: string | undefined;
};

export function isSentAtStart({ text, globs }: Rule): boolean {
  return text !== "" && !globs;
}

/** One that the model is offered. */
export type Skill = {
  name: string;
  description: string;
  body: string;
  path: string;
  /** As for a rule. */
  globs?: readonly string[] | undefined;
};

/** What an agent makes of a folder. Of a file that is named nowhere here, it knows nothing. */
export type Loaded = {
  /** In the order that the model reads them. */
  rules: Rule[];
  skills: Skill[];
  /** All else that it looks at, whether or not that arrives. */
  others: Fate[];
  /** Every path that it tried to take rules from, whether the folder has it or not. */
  imports: string[];
  /** Likewise, where it searches: globs from the root. */
  searches?: string[];
};

/** Something in a settings file that can be taken out alone. `without` is that file's new text. */
export type Setting = AblatedPart & { path: string; without: string };

/** How an agent finds its configuration in a repository. */
export type Layout = {
  /** The names of its files and folders, at any depth. */
  names: readonly string[];
  /** The file that holds this folder's main rules, or would. */
  rulesFile(folder: Folder): string;
  /** The first is where new skills go, unless another is in use. */
  skillFolders: readonly [string, ...string[]];
  /** What an optimizer must know to write its rules and skills, and what only the program itself runs. */
  guide: string;
  programGuide: string;
  load(folder: Folder): Loaded;
  settingsIn(folder: Folder): Setting[];
  /** Why an optimizer's edit would not be measured as it would be used, if so. */
  objection(before: Folder, after: Folder): string | undefined;
};
