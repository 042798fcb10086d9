import type { Fate, Layout, Loaded } from "../layout.js";
import {
  settingsFates,
  settingsIn,
  settingsObjection,
  withoutJsonComments,
} from "../settings-file.js";
import { namedSkills } from "../skill.js";
import { loadRules, RULES_FILE } from "./rules.js";
import { disabledSkillsIn, ruleNamesIn, SETTINGS_FILE } from "./settings.js";
import { subagentsIn } from "./subagents.js";

const SETTINGS = [SETTINGS_FILE];
const IGNORE_FILE = ".geminiignore";
const SKILL = /^\.(agents|gemini)\/skills\/([^./][^/]*\/)?SKILL\.md$/;
const COMMAND = /^\.gemini\/commands\/.+\.toml$/;

export const geminiCliLayout: Layout = {
  names: [RULES_FILE, "AGENTS.md", ".gemini", IGNORE_FILE, ".agents"],
  rulesFile(folder): string {
    const onlyPoints = /^@(\.\/)?AGENTS\.md$/.test(folder.text(RULES_FILE)?.trim() ?? "");
    const candidates = [...(onlyPoints ? ["AGENTS.md"] : []), ...ruleNamesIn(folder)];
    return candidates.find(folder.has) ?? RULES_FILE;
  },
  skillFolders: [".gemini/skills", ".agents/skills"],
  guide: `- GEMINI.md, and any file that context.fileName names in .gemini/settings.json: rules that are read at the start. "@docs/x.md" in one imports that file, if a space or a line's end follows. One in a subfolder is read when the agent touches a file there.
- .gemini/skills/<name>/SKILL.md: "name:" and "description:" between two lines of ---, then a body that the agent opens on demand.`,
  programGuide: `- .gemini/agents/<name>.md: a subagent, with a lower-case "name:" and "description:" between two lines of ---, then its prompt.
- .gemini/settings.json: hooks, as {"hooks": {"BeforeTool": [{"matcher": "run_shell_command", "hooks": [{"type": "command", "command": "…"}]}]}}. Other events are SessionStart, BeforeAgent, AfterTool and AfterAgent, and other tools are write_file, replace and read_file. The command gets the event as JSON on standard input. Exit code 2 blocks the call, or the stop, and shows standard error to the model. Keep scripts in .gemini/hooks/, and name them from $GEMINI_PROJECT_DIR.`,
  load(folder): Loaded {
    const { others, ...loaded } = loadRules(folder);
    // Sorted, they put .agents first, which wins where two skills have one name.
    const paths = folder.paths.filter((path) => SKILL.test(path));
    const found = namedSkills(folder, "Gemini CLI", paths);
    const disabled = disabledSkillsIn(folder).map((name) => name.toLowerCase());
    const skills = found.skills.filter(({ name }) => !disabled.includes(name.toLowerCase()));
    const never = (path: string, kind: Fate["kind"], why: string): Fate => {
      return { path, kind, arrives: "never", why };
    };
    others.push(
      ...found.others,
      ...found.skills
        .filter((skill) => !skills.includes(skill))
        .map(({ path }) => never(path, "skill", `${SETTINGS_FILE} disables it`)),
      ...folder.paths
        .filter((path) => COMMAND.test(path))
        .map((path) => never(path, "command", "only a person can call it")),
      ...subagentsIn(folder).map(
        ({ path, problem }): Fate =>
          problem
            ? never(path, "subagent", problem)
            : { path, kind: "subagent", arrives: "on-demand" },
      ),
      ...settingsFates(withoutJsonComments(folder), SETTINGS),
    );
    if (folder.has(IGNORE_FILE))
      others.push({ path: IGNORE_FILE, kind: "settings", arrives: "start" });
    return { ...loaded, skills, others };
  },
  settingsIn: (folder) => settingsIn(withoutJsonComments(folder), SETTINGS, "mcpServers"),
  objection: (before, after) =>
    settingsObjection([withoutJsonComments(before), withoutJsonComments(after)], SETTINGS, [
      "hooks",
      "mcpServers",
      "context",
    ]),
};
