import { type Page, readFrontMatter, textField } from "../front-matter.js";
import type { Fate, Folder, Layout, Loaded } from "../layout.js";
import { HOOKS_GUIDE, settingsFates, settingsIn, settingsObjection } from "../settings-file.js";
import { FOR_PEOPLE, isForPeople, skillOf } from "../skill.js";
import { fallsBack, globsOf, loadRules, SETTINGS } from "./rules.js";

const SKILL = /(?:^|\/)\.claude\/skills\/([^/]+)\/SKILL\.md$/;
const COMMAND = /^\.claude\/commands\/(.+?)(?:\/SKILL)?\.md$/;
const SUBAGENT = /^\.claude\/agents\/.+\.md$/;
const OUTPUT_STYLE = /^\.claude\/output-styles\/.+\.md$/;

export const claudeCodeLayout: Layout = {
  names: ["CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", ".claude", ".mcp.json"],
  rulesFile(folder): string {
    const onlyPoints = folder.text("CLAUDE.md")?.trim() === "@AGENTS.md";
    if (folder.has("AGENTS.md") && (onlyPoints || fallsBack(folder))) return "AGENTS.md";
    return ["CLAUDE.md", ".claude/CLAUDE.md"].find(folder.has) ?? "CLAUDE.md";
  },
  skillFolders: [".claude/skills"],
  guide: `- CLAUDE.md and .claude/rules/*.md: rules that are read at the start. "@docs/x.md" in one imports that file. A rule with "paths:" in its front matter, or a CLAUDE.md in a subfolder, is read when the agent touches such a file.
- .claude/skills/<name>/SKILL.md and .claude/commands/<name>.md: "description:" between two lines of ---, then a body that the agent opens on demand.`,
  programGuide: `- .claude/agents/<name>.md: a subagent, with "name:" and "description:" between two lines of ---, then its prompt.
- .claude/settings.json: hooks, as ${HOOKS_GUIDE} Keep scripts in .claude/hooks/, and name them from "$CLAUDE_PROJECT_DIR".`,
  load(folder): Loaded {
    const { rules, imports, others } = loadRules(folder);
    const loaded: Loaded = { rules, imports, skills: [], others };
    others.push(...settingsFates(folder, SETTINGS));
    for (const path of folder.paths) {
      const [skill, command] = [SKILL.exec(path)?.[1], COMMAND.exec(path)?.[1]];
      const name = skill ?? command?.replaceAll("/", ":");
      if (name !== undefined) {
        const page = readFrontMatter(folder.text(path) ?? "");
        const kind = skill ? "skill" : "command";
        if (isForPeople(page)) others.push({ path, kind, arrives: "never", why: FOR_PEOPLE });
        else loaded.skills.push({ ...skillOf(name, path, page), globs: whereOffered(path, page) });
      } else if (SUBAGENT.test(path)) {
        others.push(subagentFate(folder, path));
      } else if (OUTPUT_STYLE.test(path)) {
        others.push({ path, kind: "settings", arrives: "on-demand" });
      }
    }
    return loaded;
  },
  settingsIn: (folder) => settingsIn(folder, SETTINGS, "mcpServers"),
  objection: (...folders) => settingsObjection(folders, SETTINGS, ["hooks", "mcpServers"]),
};

/** A skill in a subfolder is offered once the agent works there. */
function whereOffered(path: string, page: Page): string[] | undefined {
  const scope = path.slice(0, path.indexOf(".claude/"));
  return scope ? [`/${scope}`] : globsOf(page);
}

function subagentFate(folder: Folder, path: string): Fate {
  const page = readFrontMatter(folder.text(path) ?? "");
  if (textField(page, "name") && textField(page, "description"))
    return { path, kind: "subagent", arrives: "on-demand" };
  const why = "a subagent needs `name:` and `description:` between two lines of ---";
  return { path, kind: "subagent", arrives: "never", why };
}
