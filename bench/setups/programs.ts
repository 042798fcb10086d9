import { join } from "node:path";
import { installFromNpm } from "../peers/install.js";

const PACKAGES = [
  "@anthropic-ai/claude-code@2.1.358",
  "@openai/codex@0.177.4",
  "opencode-ai@1.19.5",
  "@google/gemini-cli@0.72.0",
];

/** The folder with each program. Nothing of theirs runs on the host, not even to install. */
export async function installPrograms(): Promise<string> {
  const name = `agents-${PACKAGES.map((spec) => spec.split("@").at(-1)).join("-")}`;
  return join(await installFromNpm(name, PACKAGES), "node_modules", ".bin");
}
