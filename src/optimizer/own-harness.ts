/** The optimizer's own harness: what it begins as, and what any version of it must keep to. */

import { InputError } from "../domain/errors.js";
import type { HarnessFiles } from "../domain/harness.js";
import { OPTIMIZER_TOOLS } from "../domain/optimizer-tools.js";
import { sizeOf } from "../harness/layout.js";
import { loadHarness } from "../harness/load.js";

export const DEFAULT_OPTIMIZER_HARNESS: HarnessFiles = {
  "AGENTS.md": `You improve the harness of a coding agent. The agent has a shell with no network (the bash tool) and ends with submit; hidden tests then grade its files. Study its failures, make one focused edit that would help on tasks you have not seen, check it, and propose it. Deleting what does not help is an edit too. Never put task ids, test names or solutions in the agent's harness.
`,
};

const MAX_CHARACTERS = 256_000;
const MAX_PROMPT_CHARACTERS = 64_000;
const MAX_TOOLS = 16;

const FIXED_TOOLS = [...Object.keys(OPTIMIZER_TOOLS), "digest"];

/** The safety check: why these files cannot be the optimizer's harness, if so. */
export async function safetyObjection(files: HarnessFiles): Promise<string | undefined> {
  if (sizeOf(files) > MAX_CHARACTERS) {
    return `it has ${sizeOf(files)} characters, and the cap is ${MAX_CHARACTERS}.`;
  }
  try {
    const { systemPrompt, tools } = await loadHarness(files);
    if (systemPrompt === "") return "its system prompt is empty.";
    if (systemPrompt.length > MAX_PROMPT_CHARACTERS) {
      return `its prompt and notes are over ${MAX_PROMPT_CHARACTERS} characters.`;
    }
    if (tools.length > MAX_TOOLS) return `it has over ${MAX_TOOLS} tools.`;
    const clash = tools.find(({ name }) => FIXED_TOOLS.includes(name));
    return clash && `${clash.file}: "${clash.name}" is a fixed tool. Choose another name.`;
  } catch (error) {
    if (error instanceof InputError) return error.message;
    throw error;
  }
}
