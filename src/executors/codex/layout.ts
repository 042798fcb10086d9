import { posix } from "node:path";
import { z } from "zod";
import { fieldsOf, readFrontMatter, textField } from "../front-matter.js";
import type { Fate, Folder, Layout, Loaded, Rule, Skill } from "../layout.js";
import {
  HOOKS_GUIDE,
  readSettings,
  settingsFates,
  settingsIn,
  settingsObjection,
} from "../settings-file.js";
import { skillOf } from "../skill.js";

const RULE_FILES = ["AGENTS.override.md", "AGENTS.md"];
const CONFIGURATION = ".codex/config.toml";
const SETTINGS = [CONFIGURATION, ".codex/hooks.json"];
const SKILL = /^\.(?:agents|codex)\/skills\/(?:[^./][^/]*\/){0,6}SKILL\.md$/;
const SUBAGENT = /^\.codex\/agents\/.+\.toml$/;
const COMMAND_POLICY = /^\.codex\/rules\/[^/]+\.rules$/;

const configurationSchema = z.object({
  project_doc_max_bytes: z.int().nonnegative().catch(32_768),
  project_doc_fallback_filenames: z.array(z.string()).catch([]),
});
const optOutSchema = z.object({
  policy: z.object({ allow_implicit_invocation: z.literal(false) }),
});

export const codexLayout: Layout = {
  names: [...RULE_FILES, ".agents", ".codex"],
  rulesFile: (folder) => candidatesIn(folder).find(folder.has) ?? "AGENTS.md",
  skillFolders: [".agents/skills", ".codex/skills"],
  guide: `- AGENTS.md: the rules, which are cut at 32,768 bytes. There are no imports, and no AGENTS.md in a subfolder is read. It can tell the agent to read a page, such as docs/testing.md.
- .agents/skills/<name>/SKILL.md: "name:" and "description:" between two lines of ---, then a body that the agent opens on demand. It may be shown the name alone, so name it well.`,
  programGuide: `- .codex/agents/<name>.toml: a subagent, with name, description and developer_instructions.
- .codex/hooks.json: hooks, as ${HOOKS_GUIDE} Keep scripts in .codex/hooks/.`,
  load(folder): Loaded {
    const main = codexLayout.rulesFile(folder);
    const loaded: Loaded = {
      rules: folder.has(main) ? [ruleAt(folder, main)] : [],
      skills: [],
      others: settingsFates(folder, SETTINGS),
      imports: candidatesIn(folder),
    };
    for (const path of folder.paths) {
      const found = path === main ? undefined : inspect(folder, path, main);
      if (found && "kind" in found) loaded.others.push(found);
      else if (found) loaded.skills.push(found);
    }
    return loaded;
  },
  settingsIn: (folder) => settingsIn(folder, SETTINGS, "mcp_servers"),
  objection: (...folders) =>
    settingsObjection(folders, SETTINGS, ["hooks", "mcp_servers", "developer_instructions"]),
};

function configurationOf(folder: Folder): z.infer<typeof configurationSchema> {
  return configurationSchema.parse(readSettings(folder, CONFIGURATION).values);
}

/** The first of these that exists is read, even if it is empty. */
function candidatesIn(folder: Folder): string[] {
  return [...RULE_FILES, ...configurationOf(folder).project_doc_fallback_filenames];
}

function ruleAt(folder: Folder, path: string): Rule {
  const limit = configurationOf(folder).project_doc_max_bytes;
  const text = folder.text(path) ?? "";
  const bytes = folder.bytes(path);
  if (bytes.length <= limit) return { path, text: text.trim() };
  const kept = new TextDecoder().decode(bytes.subarray(0, limit)).replaceAll("\r\n", "\n");
  const cut = `Codex cuts it at ${limit} bytes, in line ${kept.split("\n").length}`;
  return { path, text: kept.trim(), cut };
}

function inspect(folder: Folder, path: string, main: string): Fate | Skill | undefined {
  if (RULE_FILES.includes(posix.basename(path))) {
    const why = path.includes("/")
      ? "Codex reads no rules below the folder that it starts in"
      : `Codex reads ${main} instead`;
    return { path, kind: "rules", arrives: "never", why };
  }
  if (SKILL.test(path)) return readSkill(folder, path);
  if (COMMAND_POLICY.test(path)) return { path, kind: "settings", arrives: "on-demand" };
  if (!SUBAGENT.test(path)) return undefined;
  const { problem } = readSettings(folder, path);
  return { path, kind: "subagent", arrives: problem ? "never" : "on-demand", why: problem };
}

function readSkill(folder: Folder, path: string): Fate | Skill {
  const never = (why: string): Fate => ({ path, kind: "skill", arrives: "never", why });
  const page = readFrontMatter(folder.text(path) ?? "");
  if (folder.bytes(path).toString("utf8", 0, 3) === "\uFEFF")
    return never("Codex skips a skill that begins with a byte-order mark");
  if (!textField(page, "description"))
    return never("Codex skips a skill without `description:` between two lines of ---");
  const directory = posix.dirname(path);
  if (
    optOutSchema.safeParse(fieldsOf(folder.text(`${directory}/agents/openai.yaml`) ?? "")).success
  )
    return never("allow_implicit_invocation leaves it for a person to call");
  return skillOf(textField(page, "name") || posix.basename(directory), path, page);
}
