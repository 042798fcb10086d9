/** How two harnesses differ, to an agent. */
import { isDeepStrictEqual } from "node:util";
import type { AgentSettings } from "../domain/agent-settings.js";
import { changedPaths, type HarnessFiles } from "../domain/harness.js";
import { folderOf } from "./links.js";
import { type Survey, survey } from "./survey.js";

const IDLE_SETTINGS =
  "those settings cannot act here, where Pawl fixes the model, approves every call and has no network";

export type Unreached = { path: string; why: string };

export type Difference = {
  /** The agent gets the same from both. */
  same: boolean;
  /** The changed files of whose change it gets nothing. */
  unreached: Unreached[];
};

export function differenceTo(
  agent: AgentSettings,
  before: HarnessFiles,
  after: HarnessFiles,
): Difference {
  const sides = [before, after].map((files) => ({ files, ...survey(files, agent) }));
  const [old, now] = sides as [Side, Side];
  const sameRules = isDeepStrictEqual(rulesOf(old), rulesOf(now));

  const whyUnreached = (path: string): string | undefined => {
    const fates = [now, old].flatMap(({ fates }) => fates.get(path) ?? []);
    const arriving = fates.filter(({ arrives }) => arrives !== "never");
    if (arriving.length === 0) return fates[0]?.why;
    if (arriving.every(({ inForce }) => inForce)) {
      const [is, was = {}] = arriving.map(({ inForce }) => inForce);
      return isDeepStrictEqual(is, was) ? IDLE_SETTINGS : undefined;
    }
    if (arriving.some(({ kind }) => kind !== "rules")) return undefined;
    const [was, is] = [rulesOf(old, path), rulesOf(now, path)];
    if (!sameRules && !(was.length > 0 && isDeepStrictEqual(was, is))) return undefined;
    return arriving[0]?.why ?? "the agent reads the same text from both versions";
  };
  const changed = changedPaths(before, after);
  const unreached = changed.flatMap((path) => {
    const why = whyUnreached(path);
    return why ? { path, why } : [];
  });
  const sameSkills = isDeepStrictEqual(old.skills, now.skills);
  return { same: sameRules && sameSkills && unreached.length === changed.length, unreached };
}

type Side = Survey & { files: HarnessFiles };

/** All that the model reads as rules, or what it reads of the file at one path. */
function rulesOf({ files, rules }: Side, only?: string): unknown[] {
  const { realPath } = folderOf(files);
  return rules
    .filter(({ path, text }) => text !== "" && (!only || realPath(path) === only))
    .map(({ text, globs }) => [text, globs]);
}
