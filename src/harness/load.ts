import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { InputError } from "../domain/errors.js";
import type { FileTree, Overlay } from "../domain/files.js";
import { type HarnessFiles, HOOK_NAMES, type HookName } from "../domain/harness.js";
import type { ToolSpec } from "../domain/messages.js";
import { isSentAtStart, type Loaded, type Rule, type Skill } from "../executors/layout.js";
import { PROJECT } from "../sandbox/overlay.js";
import { parseWith } from "../system/validate.js";
import { evaluate } from "./code/evaluate.js";
import { overlayOf, skillsTree } from "./furnishings.js";
import { agentLayoutOf, codeIn, NOTES_FILE } from "./layout.js";
import { folderOf } from "./links.js";
import { loadFiles } from "./survey.js";

const SKILLS_DIRECTORY = "/skills";
const TOOL_NAME = /^[A-Za-z][\w-]{0,63}$/;
const BUILT_IN_TOOLS = ["bash", "skill", "submit"];

export type CodeFile = { file: string; source: string };

/** A harness that is known to load, in the form that the agent loop uses. */
export type Harness = {
  systemPrompt: string;
  /** Those that come once the agent touches certain paths. */
  laterRules: Rule[];
  skills: Skill[];
  tools: (ToolSpec & CodeFile)[];
  hooks: Partial<Record<HookName, CodeFile>>;
  /** Made for each episode, since a worker keeps many harnesses and these can be large. */
  furnishings(): { uploads: Record<string, FileTree>; overlay: Overlay | undefined };
};

const exportsSchema = z.record(
  z.string(),
  z.object({ isFunction: z.boolean().optional(), value: z.unknown().optional() }),
);
type Exports = z.infer<typeof exportsSchema>;

const toolDeclarationSchema = z.object({
  description: z.string("export a string").min(1).max(4096),
  parameters: z
    .looseObject(
      {
        type: z.literal("object").default("object"),
        properties: z.record(z.string(), z.unknown()).default({}),
      },
      'export a JSON Schema of type "object"',
    )
    .prefault({}),
});

/** Throws an `InputError` that names the file at fault. */
export async function loadHarness(files: HarnessFiles): Promise<Harness> {
  const loaded = loadFiles(files);
  const { hooks, tools } = codeIn(files);
  const codeAt = (file: string): CodeFile => ({ file, source: folderOf(files).text(file) ?? "" });
  return {
    systemPrompt: composeSystemPrompt(loaded),
    laterRules: [
      ...loaded.rules,
      ...loaded.skills.map((skill) => ({
        ...skill,
        text: `The skill tool opens:\n${listingOf([skill])}`,
      })),
    ].filter(({ globs, text }) => globs && text),
    skills: loaded.skills.map((skill) => withItsFiles(files, skill)),
    tools: await Promise.all(tools.map((file) => loadTool(codeAt(file)))),
    hooks: hooks === undefined ? {} : await loadHooks(codeAt(hooks)),
    furnishings: (): ReturnType<Harness["furnishings"]> => furnishingsOf(files, loaded),
  };
}

function furnishingsOf(files: HarnessFiles, loaded: Loaded): ReturnType<Harness["furnishings"]> {
  // The skill tool gives a body, so that two harnesses which differ only there can fork.
  const assets = skillsTree(files, loaded).filter(({ path }) => !/^[^/]+\/SKILL\.md$/.test(path));
  const uploads: Record<string, FileTree> = assets.length > 0 ? { [SKILLS_DIRECTORY]: assets } : {};
  return { uploads, overlay: overlayOf(files, loaded) };
}

/** Whether two harnesses begin every episode alike, so that one can fork from the other's. */
export function canFork(...harnesses: [Harness, Harness]): boolean {
  const [a, b] = harnesses.map(({ systemPrompt, tools, furnishings }) => ({
    systemPrompt,
    furnishings: furnishings(),
    tools: tools.map(({ name, description, parameters }) => [name, description, parameters]),
  }));
  return isDeepStrictEqual(a, b);
}

/** The rules that come at the start. Each file but the first stands under a heading. */
export function composeRules({ rules }: Pick<Loaded, "rules">): string {
  const headingOf = (path: string, index: number): string =>
    path === NOTES_FILE ? "# Notes\n\n" : index > 0 ? `# ${path}\n\n` : "";
  return rules
    .filter(isSentAtStart)
    .map(({ path, text }, index) => headingOf(path, index) + text)
    .join("\n\n");
}

function listingOf(skills: readonly Skill[]): string {
  return skills.map(({ name, description }) => `- ${name}: ${description}`).join("\n");
}

function composeSystemPrompt(loaded: Loaded): string {
  const listing = listingOf(loaded.skills.filter(({ globs }) => !globs));
  return [
    composeRules(loaded),
    listing && `# Skills\n\nOpen one with the skill tool when it fits the work.\n\n${listing}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

/** The body says where the skill's other files are, if it has any. */
function withItsFiles(files: HarnessFiles, skill: Skill): Skill {
  const own = posix.dirname(skill.path);
  const directory = agentLayoutOf(files)
    ? `${PROJECT}/${own}`
    : `${SKILLS_DIRECTORY}/${skill.name}`;
  const hasFiles = skill.path.endsWith("/SKILL.md") && folderOf(files).below(own).length > 1;
  const body = skill.body.replace(/\$\{CLAUDE_SKILL_DIR\}/g, () => directory);
  return { ...skill, body: hasFiles ? `${body}\n\nThis skill's files are in ${directory}.` : body };
}

async function loadTool(code: CodeFile): Promise<ToolSpec & CodeFile> {
  const name = posix.basename(code.file, ".js");
  if (!TOOL_NAME.test(name))
    throw new InputError(`${code.file}: a tool's name is a letter, then letters, digits, - and _.`);
  if (BUILT_IN_TOOLS.includes(name))
    throw new InputError(`${code.file}: "${name}" is a built-in tool. Choose another name.`);
  const { description, parameters, run } = await listExports(code);
  if (!run?.isFunction) throw new InputError(`${code.file}: export a function run(args, ctx).`);
  const declared = { description: description?.value, parameters: parameters?.value };
  return { name, ...code, ...parseWith(toolDeclarationSchema, declared, code.file) };
}

async function loadHooks(code: CodeFile): Promise<Harness["hooks"]> {
  const exported = Object.entries(await listExports(code)).filter(([name]) => name !== "default");
  for (const [name, { isFunction }] of exported) {
    const isHook = HOOK_NAMES.some((hook) => hook === name);
    if (isHook && !isFunction) throw new InputError(`${code.file}: ${name} is not a function.`);
    // A misspelt hook would otherwise never run, and nobody would know.
    if (!isHook && isFunction) {
      throw new InputError(
        `${code.file}: it exports ${name}, which is no hook. The hooks are ${HOOK_NAMES.join(", ")}.`,
      );
    }
  }
  return Object.fromEntries(
    exported.filter(([, { isFunction }]) => isFunction).map(([name]) => [name, code]),
  );
}

async function listExports(code: CodeFile): Promise<Exports> {
  const blank = { args: [], state: "{}", clock: 0, randomSeed: 1, tools: [], answers: [] };
  const evaluation = await evaluate({ ...code, ...blank, name: null });
  if (evaluation.kind === "returned") return parseWith(exportsSchema, evaluation.value, code.file);
  const cause = evaluation.kind === "failed" ? evaluation.failure.message : "it calls ctx";
  throw new InputError(
    `${code.file} does not load: ${cause}. It must be an ES module with no imports.`,
  );
}
