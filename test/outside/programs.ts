import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, renameSync } from "node:fs";
import { join } from "node:path";
import { packagePath } from "../../src/system/paths.js";

const PACKAGES = ["@anthropic-ai/claude-code@2.1.358", "@openai/codex@0.177.4"];

/** The folder with `claude` and `codex`. Nothing of theirs runs on the host, not even to install. */
export function installPrograms() {
  const folder = packagePath(".cache", `agents-${PACKAGES.map((p) => p.split("@")[2]).join("-")}`);
  if (!existsSync(folder)) {
    mkdirSync(packagePath(".cache"), { recursive: true });
    const staging = mkdtempSync(`${folder}.`);
    const options = ["--prefix", staging, "--ignore-scripts", "--no-audit", "--no-fund"];
    execFileSync("npm", ["install", ...options, ...PACKAGES], { stdio: "pipe" });
    renameSync(staging, folder);
  }
  return join(folder, "node_modules", ".bin");
}
