import { mkdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { openFolder } from "../../src/client/harnesses.js";
import { survey } from "../../src/harness/survey.js";

export const skill = (header, body = "Do it.") => `---\n${header}\n---\n${body}\n`;

export function link(folder, links) {
  for (const [path, target] of Object.entries(links)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    symlinkSync(target, join(folder, path));
  }
  return folder;
}

/** The harness in a folder, and when each file that looks meant for the agent arrives. */
export async function read(folder, agent = "builtin", layout = undefined) {
  const opened = await openFolder(folder, { agent, layout });
  const surveyed = survey(opened.files, agent);
  const fates = [...surveyed.fates.values(), ...opened.strays];
  return {
    ...opened,
    ...surveyed,
    arrives: Object.fromEntries(fates.map(({ path, arrives }) => [path, arrives ?? "never"])),
    why: Object.fromEntries(fates.map(({ path, why }) => [path, why])),
  };
}
