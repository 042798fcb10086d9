import { join } from "node:path";
import { installFromNpm } from "../peers/install.js";

const PACKAGES = ["@anthropic-ai/claude-code@2.1.358", "@openai/codex@0.177.4"];

/** The folder with `claude` and `codex`. Nothing of theirs runs on the host, not even to install. */
export async function installPrograms(): Promise<string> {
  const name = `agents-${PACKAGES.map((spec) => spec.split("@")[2]).join("-")}`;
  return join(await installFromNpm(name, PACKAGES), "node_modules", ".bin");
}
