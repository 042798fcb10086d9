import type { Command } from "commander";
import type { Preview, PreviewedFile } from "../client/index.js";
import { act, configIfAny, configOption } from "./context.js";
import { count, headed, lines, plural } from "./format.js";

type Flags = { config?: string; agent?: string; text?: boolean };

export function addPreviewCommand(program: Command): void {
  act(
    program
      .command("preview [harnesses...]")
      .description("show what the agent gets from a harness, or how two differ; calls no model")
      .addOption(configOption())
      .option("--agent <name>", "for this agent, instead of the configured one")
      .option("--text", "also print the rules as the model reads them, or the diff of the two"),
    async ({ pawl, terminal }, harnesses: string[], { config, agent, text }: Flags) => {
      const preview = await pawl.preview(configIfAny(config), { harnesses, agent });
      const rules = preview.rules.map((rule) => `--- ${rule.path}\n${rule.text}`).join("\n\n");
      const summary = preview.same === undefined ? renderOne(preview) : renderTwo(preview);
      terminal.result(preview, lines(summary, text && `\n${preview.diff ?? rules}`));
    },
  );
}

function renderOne({ agent, layout, files, rules, skills }: Preview): string {
  const characters = rules.reduce((sum, { text }) => sum + text.length, 0);
  const rows = folded(files).map(({ path, arrives, kind, why = "" }) => [path, arrives, kind, why]);
  return lines(
    `The ${agent} agent starts with ${count(characters)} characters of rules from ${plural(rules.length, "file")}, and is offered ${plural(skills.length, "skill")}. The layout is ${layout}.`,
    rows.length > 0 && `\n${headed({ heads: ["File", "Arrives", "As", "Note"], rows })}`,
  );
}

function renderTwo({ agent, files, same, unreached = [] }: Preview): string {
  const rows = files.flatMap(({ path, change, arrives, why = "" }) => {
    const lost = unreached.find((file) => file.path === path);
    return change ? [[path, change, lost ? "never" : arrives, lost?.why ?? why]] : [];
  });
  return lines(
    same
      ? `The ${agent} agent gets the same from both, so a comparison could show only noise.`
      : `The two differ to the ${agent} agent.`,
    rows.length > 0 && `\n${headed({ heads: ["File", "Change", "Arrives", "Note"], rows })}`,
  );
}

/** A skill's other files take one row, if they share a fate. */
function folded(files: readonly PreviewedFile[]): PreviewedFile[] {
  const rows = new Map<string, PreviewedFile & { members: number }>();
  for (const file of files) {
    const folder = file.path.endsWith("/SKILL.md")
      ? undefined
      : /^(.*\/)?skills\/[^/]+\//.exec(file.path)?.[0];
    const key = [folder ?? file.path, file.arrives, file.why].join();
    const members = (rows.get(key)?.members ?? 0) + 1;
    rows.set(key, {
      ...file,
      members,
      path: members > 1 ? `${folder} (${members} files)` : file.path,
    });
  }
  return [...rows.values()];
}
