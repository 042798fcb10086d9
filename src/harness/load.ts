import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { InputError } from "../domain/errors.js";
import { type HarnessFiles, HOOK_NAMES, type HookName } from "../domain/harness.js";
import type { ToolSpec } from "../domain/messages.js";
import { parseWith } from "../system/validate.js";
import { evaluate } from "./code/evaluate.js";
import { HOOKS_FILE, type Parts, promptWithNotes, type Skill, splitIntoParts } from "./layout.js";

export type CodeFile = { file: string; source: string };

/** A harness that is known to load, in the form that the agent loop uses. */
export type Harness = {
  systemPrompt: string;
  skills: Skill[];
  tools: (ToolSpec & CodeFile)[];
  hooks: Partial<Record<HookName, CodeFile>>;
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
  const parts = splitIntoParts(files);
  return {
    systemPrompt: composeSystemPrompt(parts),
    skills: parts.skills,
    tools: await Promise.all(parts.tools.map(loadTool)),
    hooks: parts.hooks === undefined ? {} : await loadHooks(parts.hooks),
  };
}

/** Whether two harnesses begin every episode alike, so that one can fork from the other's. */
export function canFork(...harnesses: [Harness, Harness]): boolean {
  const [a, b] = harnesses.map(({ systemPrompt, tools, skills }) => ({
    systemPrompt,
    tools: tools.map(({ name, description, parameters }) => [name, description, parameters]),
    resources: skills.map(({ resources }) => resources),
  }));
  return isDeepStrictEqual(a, b);
}

function composeSystemPrompt({ prompt, notes, skills }: Parts): string {
  const listing = skills.map(({ name, description }) => `- ${name}: ${description}`).join("\n");
  return [
    promptWithNotes(prompt, notes),
    listing && `# Skills\n\nOpen one with the skill tool when it fits the work.\n\n${listing}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

async function loadTool({ name, ...code }: Parts["tools"][number]): Promise<ToolSpec & CodeFile> {
  const { description, parameters, run } = await listExports(code);
  if (!run?.isFunction) throw new InputError(`${code.file}: export a function run(args, ctx).`);
  const declared = { description: description?.value, parameters: parameters?.value };
  return { name, ...code, ...parseWith(toolDeclarationSchema, declared, code.file) };
}

async function loadHooks(source: string): Promise<Harness["hooks"]> {
  const code = { file: HOOKS_FILE, source };
  const exported = Object.entries(await listExports(code)).filter(([name]) => name !== "default");
  for (const [name, { isFunction }] of exported) {
    const isHook = HOOK_NAMES.some((hook) => hook === name);
    if (isHook && !isFunction) throw new InputError(`${HOOKS_FILE}: ${name} is not a function.`);
    // A misspelt hook would otherwise never run, and nobody would know.
    if (!isHook && isFunction) {
      throw new InputError(
        `${HOOKS_FILE}: it exports ${name}, which is no hook. The hooks are ${HOOK_NAMES.join(", ")}.`,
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
