import type { Entry } from "../domain/journal.js";
import type { Conduct } from "../domain/optimizer-version.js";
import { HOOKS_FILE } from "../harness/layout.js";

const ERROR_CHARACTERS = 300;

/** How each tool and hook fared in a conversation. */
export function toolUseIn(entries: readonly Entry[]): Pick<Conduct, "tools" | "stoppedBy"> {
  const tools = new Map<string, Conduct["tools"][string]>();
  let stoppedBy: Conduct["stoppedBy"];
  const count = (name: string, error: string | undefined): void => {
    const { calls, errors, firstError } = tools.get(name) ?? { calls: 0, errors: 0 };
    tools.set(name, {
      calls: calls + 1,
      errors: errors + Number(error !== undefined),
      firstError: firstError ?? error?.slice(0, ERROR_CHARACTERS),
    });
  };

  let running = { file: "", name: "" };
  for (const entry of entries) {
    if (entry.kind === "code") running = entry;
    if (entry.kind === "return") {
      const { file, name } = running;
      count(file === HOOKS_FILE ? `${file}:${name}` : file, entry.failure?.message);
      if (entry.failure?.kind === "limit") stoppedBy = { file, message: entry.failure.message };
    }
    // A call of one of the optimizer's own tools was counted above, under its file.
    if ((entry.kind === "tool" || entry.kind === "call") && !tools.has(`tools/${entry.name}.js`)) {
      count(entry.name, /^(Error|Blocked): /.test(entry.output) ? entry.output : undefined);
    }
  }
  return { tools: Object.fromEntries(tools), stoppedBy };
}

/** The file behind a name in `Conduct.tools`, if it is the optimizer's own code. */
export function codeFileOf(tool: string): string | undefined {
  return /^(hooks\.js|tools\/.+\.js)(?::|$)/.exec(tool)?.[1];
}
