/**
 * Runs inside OpenCode. It is mounted alone, and so can import nothing of Pawl's. To the model, a
 * call that a plugin blocked looks like a command's output, so this tells the gateway which ran.
 */
import { createHash } from "node:crypto";

/** More than one reply holds, and few enough for a header. */
const REPORTED_CALLS = 200;

type Call = { sessionID: string; callID: string };
type Result = { metadata?: { exit?: number | null } };
type Hooks = {
  config(settings: { agent?: Record<string, { model?: string }> }): Promise<void>;
  "tool.execute.before"(call: Call, input: { args: object }): Promise<void>;
  "tool.execute.after"(call: Call, result: Result | undefined): Promise<void>;
  "chat.headers"(
    chat: { sessionID: string },
    request: { headers: Record<string, string> },
  ): Promise<void>;
};

/** A call is known by its arguments, since for some APIs OpenCode makes up ids of its own. */
function keyOf(args: object): string {
  return createHash("sha256").update(JSON.stringify(args)).digest("hex").slice(0, 16);
}

async function server(_: unknown, { header }: { header: string }): Promise<Hooks> {
  const calls: (Call & { key: string; exit: number | null })[] = [];
  return {
    // Subagents too get the configured model, whichever provider they name.
    async config({ agent = {} }): Promise<void> {
      for (const settings of Object.values(agent)) delete settings.model;
    },
    async "tool.execute.before"(call, { args }): Promise<void> {
      calls.push({ ...call, key: keyOf(args), exit: null });
    },
    async "tool.execute.after"({ callID }, result): Promise<void> {
      const call = calls.findLast((call) => call.callID === callID);
      if (call) call.exit = result?.metadata?.exit ?? 0;
    },
    async "chat.headers"({ sessionID }, { headers }): Promise<void> {
      const own = calls.filter((call) => call.sessionID === sessionID).slice(-REPORTED_CALLS);
      headers[header] = JSON.stringify(Object.fromEntries(own.map(({ key, exit }) => [key, exit])));
    },
  };
}

/** OpenCode would take any other export for a plugin too. */
export default { id: "pawl", server, keyOf };
