/**
 * Runs inside OpenCode. It is mounted alone, and so can import nothing of Pawl's. To the model, a
 * call that a plugin blocked looks like a command's output, so this tells the gateway which ran.
 */

/** More than one reply holds, and few enough for a header. */
const REPORTED_CALLS = 100;

type Hooks = {
  config(settings: { agent?: Record<string, { model?: string }> }): Promise<void>;
  "tool.execute.after"(
    call: { sessionID: string; callID: string },
    result: { metadata?: { exit?: number | null } } | undefined,
  ): Promise<void>;
  "chat.headers"(
    chat: { sessionID: string },
    request: { headers: Record<string, string> },
  ): Promise<void>;
};

export async function pawl(_: unknown, { header }: { header: string }): Promise<Hooks> {
  const ran = new Map<string, [string, number | null | undefined][]>();
  return {
    // Subagents too get the configured model, whichever provider they name.
    async config({ agent = {} }): Promise<void> {
      for (const settings of Object.values(agent)) delete settings.model;
    },
    async "tool.execute.after"({ sessionID, callID }, result): Promise<void> {
      const earlier = ran.get(sessionID)?.slice(1 - REPORTED_CALLS) ?? [];
      ran.set(sessionID, [...earlier, [callID, result?.metadata?.exit]]);
    },
    async "chat.headers"({ sessionID }, { headers }): Promise<void> {
      headers[header] = JSON.stringify(ran.get(sessionID) ?? []);
    },
  };
}
