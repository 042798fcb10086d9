/** What an agent gets from a harness, and how two harnesses differ to it. Nothing here calls a model. */
import { z } from "zod";
import { type AgentSettings, KNOWN_AGENTS, outsideAgentOf } from "../domain/agent-settings.js";
import type { Config } from "../domain/config.js";
import {
  ARRIVALS,
  type HarnessFile,
  isSameFile,
  type LayoutName,
  layoutOf,
} from "../domain/harness.js";
import { type Fate, isSentAtStart } from "../executors/layout.js";
import { diffHarnesses } from "../harness/diff.js";
import { type Difference, differenceTo } from "../harness/difference.js";
import { folderOf } from "../harness/links.js";
import { survey } from "../harness/survey.js";
import { parseWith } from "../system/validate.js";
import type { ClientContext } from "./context.js";
import { type Opened, openFolder, openSides, readingOf } from "./harnesses.js";

export type PreviewOptions = {
  /** None is the configured harness. Each is a folder, a git ref or `none`. */
  harnesses?: readonly string[] | undefined;
  /** `builtin` or a program's name, instead of the configured executor. */
  agent?: string | undefined;
};

export type PreviewedFile = Omit<Fate, "inForce"> & {
  /** With two harnesses: what became of the file in the second. */
  change?: "added" | "changed" | "deleted" | undefined;
};

export type Preview = {
  agent: string;
  layout: LayoutName;
  /** Of the last harness that was named. With two, also those that the second lacks. */
  files: PreviewedFile[];
  /** What the model reads at the start, in its order. */
  rules: { path: string; text: string }[];
  /** Those that it is offered at the start. */
  skills: { name: string; path: string; description: string }[];
} & Partial<Difference & { diff: string }>;

const optionsSchema = z.object({
  harnesses: z.array(z.string()).max(2).default([]),
  agent: z.enum(["builtin", ...KNOWN_AGENTS]).optional(),
});

/** `tracked` is the folder that is read at a git ref. */
export async function preview(
  context: ClientContext,
  config: Config | undefined,
  tracked: string,
  options: PreviewOptions,
): Promise<Preview> {
  const { harnesses, agent: chosen } = parseWith(optionsSchema, options, "preview");
  const configured = config ? readingOf(context, config) : { agent: "builtin" as const };
  const agent = chosen ?? configured.agent;
  const reading = { ...configured, agent };
  const sides =
    harnesses.length > 0
      ? await openSides(context, harnesses, tracked, reading)
      : [await openFolder(config ? config.harness : tracked, reading)];
  const last = sides.at(-1) as Opened;
  const { rules, skills } = survey(last.files, agent);
  const shown = {
    agent: agent === "builtin" ? agent : (outsideAgentOf(agent)?.name ?? "command"),
    layout: layoutOf(last.files),
    files: filesOf(last, agent),
    rules: rules.filter(isSentAtStart).map(({ path, text }) => ({ path, text })),
    skills: skills
      .filter(({ globs }) => !globs)
      .map(({ name, path, description }) => ({ name, path, description })),
  };
  if (sides.length === 1) return shown;

  const first = sides[0] as Opened;
  const [before, after] = [await contentsOf(first), await contentsOf(last)];
  const changeOf = (path: string): PreviewedFile["change"] => {
    if (isSameFile(before.get(path), after.get(path))) return undefined;
    return before.has(path) ? (after.has(path) ? "changed" : "deleted") : "added";
  };
  const gone = filesOf(first, agent).filter(({ path }) => !after.has(path));
  return {
    ...shown,
    files: [...shown.files, ...gone].map((file) => ({ ...file, change: changeOf(file.path) })),
    ...(await differenceBetween(first, last, agent)),
    diff: diffHarnesses(first.files, last.files),
  };
}

/** Rules come in the order that the model reads them. */
function filesOf({ files, strays }: Opened, agent: AgentSettings): Fate[] {
  const { fates, rules } = survey(files, agent);
  const order = rules.map(({ path }) => folderOf(files).realPath(path));
  const rankOf = ({ path, arrives }: Fate): number =>
    ARRIVALS.indexOf(arrives) * (order.length + 1) +
    (order.includes(path) ? order.indexOf(path) : order.length);
  return [
    ...[...fates.values()].map(({ inForce: _, ...fate }) => fate),
    ...strays.map(({ path, why }): Fate => ({ path, why, kind: "other", arrives: "never" })),
  ].sort((a, b) => rankOf(a) - rankOf(b) || Number(a.path > b.path) - 0.5);
}

async function contentsOf({ files, strays }: Opened): Promise<Map<string, HarnessFile>> {
  const read = await Promise.all(
    strays.map(async ({ path, read }) => [path, await read()] as const),
  );
  return new Map([...Object.entries(files), ...read]);
}

/** As `differenceTo`, with the changed files that are no part of either harness among the unreached. */
export async function differenceBetween(
  first: Opened,
  second: Opened,
  agent: AgentSettings,
): Promise<Difference> {
  const { same, unreached } = differenceTo(agent, first.files, second.files);
  const [before, after] = [await contentsOf(first), await contentsOf(second)];
  const strays = new Map([...first.strays, ...second.strays].map(({ path, why }) => [path, why]));
  for (const [path, why] of strays) {
    const isPart = path in first.files || path in second.files;
    if (!isPart && !isSameFile(before.get(path), after.get(path))) unreached.push({ path, why });
  }
  return { same, unreached };
}
