import { posix } from "node:path";
import { z } from "zod";
import { matching } from "../../domain/files.js";
import { readFrontMatter, textField } from "../front-matter.js";
import type { Fate, Folder, Layout, Loaded, Rule, Setting } from "../layout.js";
import {
  readSettings,
  settingsFates,
  settingsIn,
  settingsObjection,
  withoutJsonComments,
} from "../settings-file.js";
import { namedSkills } from "../skill.js";

/** In each folder, the first that exists is read. */
const RULE_FILES = ["AGENTS.md", "CLAUDE.md", "CONTEXT.md"];
const SETTINGS_NAMES = ["opencode.json", "opencode.jsonc"];
const SETTINGS = [...SETTINGS_NAMES, ...SETTINGS_NAMES.map((name) => `.opencode/${name}`)];
const SKILL =
  /^(\.(claude|agents)\/skills\/(.+\/)?|\.opencode\/skills?\/([^./][^/]*\/)*)SKILL\.md$/;
const AGENT = /^\.opencode\/agents?\/(.+)\.md$/;
const COMMAND = /^\.opencode\/commands?\/.+\.md$/;
const PLUGIN = /^\.opencode\/plugins?\/[^/]+\.[jt]s$/;
const TOOL = /^\.opencode\/tools?\/[^/]+\.[jt]s$/;
const ELSEWHERE = /^([~/]|\.\.\/|https?:)/;

const pathsSchema = z.array(z.string()).catch([]);
const configurationSchema = z.object({
  instructions: pathsSchema,
  skills: z.object({ paths: pathsSchema }).catch({ paths: [] }),
  default_agent: z.string().optional().catch(undefined),
});
type Configuration = z.infer<typeof configurationSchema>;

/** Where front matter written for another program differs. OpenCode does not start with such a file. */
const agentSchema = z.object({
  mode: z.enum(["subagent", "primary", "all"]).optional(),
  tools: z.record(z.string(), z.boolean()).optional(),
  color: z
    .string()
    .regex(/^(#[\da-fA-F]{6}|primary|secondary|accent|success|warning|error|info)$/)
    .optional(),
  disable: z.boolean().optional(),
});

export const opencodeLayout: Layout = {
  // CONTEXT.md is searched for instead, since many a file of that name is meant for no agent.
  names: ["AGENTS.md", "CLAUDE.md", ...SETTINGS_NAMES, ".opencode", ".claude", ".agents"],
  rulesFile: (folder) => RULE_FILES.find(folder.has) ?? "AGENTS.md",
  skillFolders: [".opencode/skills", ".opencode/skill", ".agents/skills", ".claude/skills"],
  guide: `- AGENTS.md: the rules, or CLAUDE.md where there is no AGENTS.md. One in a subfolder is read when the agent reads a file there. "@docs/x.md" imports nothing. "instructions" in opencode.json lists further files, or globs, that are read at the start.
- .opencode/skills/<name>/SKILL.md: "name:" and "description:" between two lines of ---, then a body that the agent opens on demand.`,
  programGuide: `- .opencode/agents/<name>.md: a subagent, with "description:" and "mode: subagent" between two lines of ---, then its prompt.
- .opencode/plugins/<name>.js: hooks, as export const Name = async ({ directory }) => ({ "tool.execute.before": async ({ tool }, { args }) => {…} }). An error that it throws blocks the call, and is shown to the model. "tool.execute.after": async ({ tool, args }, result) may change result.output. The tools include bash, read, write and edit. Import only Node's own modules.`,
  load(folder): Loaded {
    const { instructions, skills, default_agent = "build" } = configurationOf(folder);
    const listed = instructions.filter((path) => !ELSEWHERE.test(path)).map(posix.normalize);
    const skillGlobs = skills.paths
      .filter((path) => !ELSEWHERE.test(path))
      .map((path) => posix.join(path, "**/SKILL.md"));
    const { rules, unread } = loadRules(folder, listed);
    const found = namedSkills(folder, "OpenCode", [
      ...folder.paths.filter((path) => SKILL.test(path)),
      ...skillGlobs.flatMap((glob) => matching(folder.paths, glob)),
    ]);
    return {
      rules,
      skills: found.skills,
      others: [
        ...unread,
        ...found.others,
        ...settingsFates(asJson(folder), SETTINGS),
        ...folder.paths.flatMap((path) => fateOf(folder, path, default_agent) ?? []),
      ],
      imports: [
        ...listed.filter((path) => !isGlob(path)),
        ...instructions.filter((path) => ELSEWHERE.test(path)),
      ],
      searches: ["**/CONTEXT.md", ...listed.filter(isGlob), ...skillGlobs],
    };
  },
  settingsIn: (folder) => [
    ...folder.paths
      .filter((path) => PLUGIN.test(path) && folder.text(path)?.trim())
      .map((path): Setting => ({ kind: "hook", name: path, text: "", path, without: "" })),
    ...settingsIn(asJson(folder), SETTINGS, "mcp"),
  ],
  objection(before, after): string | undefined {
    for (const path of after.paths.filter((path) => AGENT.test(path))) {
      const problem = before.text(path) !== after.text(path) && agentProblem(after, path);
      if (problem) return `${path}: ${problem}.`;
    }
    return settingsObjection([asJson(before), asJson(after)], SETTINGS, [
      "instructions",
      "mcp",
      "$schema",
    ]);
  },
};

function asJson(folder: Folder): Folder {
  return withoutJsonComments(folder, { trailingCommas: true });
}

function isGlob(path: string): boolean {
  return /[*?{]/.test(path);
}

/** Instructions add up. For the rest, the later file holds. */
function configurationOf(folder: Folder): Configuration {
  const all = SETTINGS.map((path) => readSettings(asJson(folder), path).values);
  return {
    ...configurationSchema.parse(Object.assign({}, ...all)),
    instructions: all.flatMap(({ instructions }) => pathsSchema.parse(instructions)),
  };
}

function loadRules(folder: Folder, listed: readonly string[]): { rules: Rule[]; unread: Fate[] } {
  const atStart = new Set([
    ...[opencodeLayout.rulesFile(folder)].filter(folder.has),
    ...listed.flatMap((glob) => matching(folder.paths, glob)),
  ]);
  const ruleAt = (path: string): Rule => ({ path, text: folder.text(path)?.trim() ?? "" });
  const rules = [...atStart].map(ruleAt);
  const unread: Fate[] = [];
  for (const path of folder.paths) {
    if (atStart.has(path) || !RULE_FILES.includes(posix.basename(path))) continue;
    const scope = posix.dirname(path);
    const first = RULE_FILES.map((name) => posix.join(scope, name)).find(folder.has);
    const why = `OpenCode reads ${first} instead`;
    if (first === path) rules.push({ ...ruleAt(path), globs: [`/${scope}/`] });
    else unread.push({ path, kind: "rules", arrives: "never", why });
  }
  return { rules, unread };
}

function fateOf(folder: Folder, path: string, mainAgent: string): Fate | undefined {
  if (PLUGIN.test(path) || TOOL.test(path)) return { path, kind: "script", arrives: "start" };
  if (COMMAND.test(path))
    return { path, kind: "command", arrives: "never", why: "only a person can call it" };
  const name = AGENT.exec(path)?.[1];
  if (name === undefined) return undefined;
  const page = readFrontMatter(folder.text(path) ?? "");
  const isMain = (textField(page, "name") || name) === mainAgent;
  const why =
    agentProblem(folder, path) ??
    (page.fields?.disable ? "it is disabled" : undefined) ??
    (page.fields?.mode === "primary" && !isMain
      ? "it is a primary agent, and not the default_agent"
      : undefined);
  return { path, kind: "subagent", arrives: why ? "never" : isMain ? "start" : "on-demand", why };
}

function agentProblem(folder: Folder, path: string): string | undefined {
  const { fields = {} } = readFrontMatter(folder.text(path) ?? "");
  const field = agentSchema.safeParse(fields).error?.issues[0]?.path.join(".");
  return field && `OpenCode does not start with this \`${field}:\``;
}
