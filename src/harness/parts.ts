/** Takes a harness apart, for finding out which parts earn their place. */
import { posix } from "node:path";
import type { AblatedPart } from "../domain/ablation.js";
import { type AgentSettings, knownAgentOf } from "../domain/agent-settings.js";
import { type HarnessFiles, isExecutable, textAsFile, textOf } from "../domain/harness.js";
import type { Rule } from "../executors/layout.js";
import { agentLayoutOf, codeIn } from "./layout.js";
import { folderOf } from "./links.js";
import { loadHarness } from "./load.js";
import { passagesOf } from "./passages.js";
import { loadFiles, survey } from "./survey.js";

export type Removal = AblatedPart & { without: HarnessFiles };

/** The harness without each part that reaches the agent, in turn. */
export async function removalsOf(
  files: HarnessFiles,
  grain: "rule" | "section",
  agent: AgentSettings = "builtin",
): Promise<Removal[]> {
  const folder = folderOf(files);
  const { rules, skills } = loadFiles(files);
  const { fates } = survey(files, agent);
  const arrives = (path: string): boolean => fates.get(folder.realPath(path))?.arrives !== "never";
  const arriving = (wanted: string): string[] =>
    [...fates.values()]
      .filter(
        ({ path, kind }) => kind === wanted && arrives(path) && folder.realPath(path) === path,
      )
      .map(({ path }) => path);
  const settings = knownAgentOf(agent) ? agentLayoutOf(files)?.settingsIn(folder) : undefined;

  return [
    ...rules.flatMap((rule) => (arrives(rule.path) ? rulesIn(files, rule, grain) : [])),
    // Emptied, since a task may have an older copy to take its place.
    ...arriving("page").map(
      (path): Removal => ({
        kind: "page",
        name: path,
        text: "",
        without: withText(files, path, ""),
      }),
    ),
    ...skills
      .filter(({ path }) => arrives(path))
      .map(({ path, description }): Removal => {
        const isSkill = path.endsWith("/SKILL.md");
        const name = isSkill ? posix.dirname(path) : path;
        return {
          kind: isSkill ? "skill" : "command",
          name,
          text: description,
          without: withoutPath(files, name),
        };
      }),
    ...arriving("subagent").map(
      (path): Removal => ({
        kind: "subagent",
        name: path,
        text: "",
        without: withoutPath(files, path),
      }),
    ),
    ...(settings ?? []).map(({ path, without, ...part }) => ({
      ...part,
      without: withText(files, path, without),
    })),
    ...(agent === "builtin" ? await codeOf(files) : []),
  ];
}

function withText(files: HarnessFiles, path: string, text: string): HarnessFiles {
  const real = folderOf(files).realPath(path);
  return { ...files, [real]: textAsFile(text, isExecutable(files[real])) };
}

/** If the path is a link, what it leads to goes as well. */
function withoutPath(files: HarnessFiles, path: string): HarnessFiles {
  const { realPath } = folderOf(files);
  const gone = [realPath(path), posix.join(realPath(posix.dirname(path)), posix.basename(path))];
  return Object.fromEntries(
    Object.entries(files).filter(([other]) => !gone.some((at) => `${other}/`.startsWith(`${at}/`))),
  );
}

function rulesIn(
  files: HarnessFiles,
  { path, text: read, cut }: Rule,
  grain: "rule" | "section",
): Removal[] {
  const lines = (textOf(files[folderOf(files).realPath(path)]) ?? "").split("\n");
  const linesRead = cut ? read.split("\n").length : Infinity;
  const removals = passagesOf(lines, grain)
    .filter(({ start }) => start < linesRead)
    .map(
      ({ start, end }): Removal => ({
        kind: "rule",
        name: `${path}:${start + 1}`,
        text: lines
          .slice(start, end)
          .join("\n")
          .replace(/[\r\uFEFF]/g, "")
          .trim(),
        without: withText(files, path, lines.toSpliced(start, end - start).join("\n")),
      }),
    );
  // In Pawl's own layout the rules are the system prompt, and all of that cannot go.
  const keepsPrompt = ({ without }: Removal): boolean =>
    loadFiles(without).rules.some(({ text }) => text);
  return agentLayoutOf(files) ? removals : removals.filter(keepsPrompt);
}

async function codeOf(files: HarnessFiles): Promise<Removal[]> {
  const { tools, hooks } = await loadHarness(files);
  const removals = tools.map(
    ({ file, description }): Removal => ({
      kind: "tool",
      name: file,
      text: description,
      without: withoutPath(files, file),
    }),
  );
  const file = codeIn(files).hooks;
  return file ? [...removals, ...(await hooksOf(files, file, Object.keys(hooks)))] : removals;
}

/** Each hook alone, by taking its `export` away. Where that cannot be done, they all go together. */
async function hooksOf(files: HarnessFiles, file: string, names: string[]): Promise<Removal[]> {
  const removals: Removal[] = [];
  for (const name of names) {
    const exported = new RegExp(
      `\\bexport\\s+(?=(?:async\\s+)?(?:function|const|let|var)\\s+${name}\\b)`,
      "g",
    );
    const without = withText(files, file, (textOf(files[file]) ?? "").replace(exported, ""));
    const left = Object.keys((await loadHarness(without)).hooks);
    if (left.length !== names.length - 1)
      return [
        { kind: "hook", name: file, text: names.join(", "), without: withoutPath(files, file) },
      ];
    removals.push({ kind: "hook", name: `${file}:${name}`, text: "", without });
  }
  return removals;
}
