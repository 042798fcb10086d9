import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import type { HookName } from "../domain/harness.js";
import { type Message, messageSchema, type Reply, type ToolCall } from "../domain/messages.js";
import type { Harness } from "../harness/load.js";
import type { HarnessCode } from "./harness-code.js";
import { MessagePool, pooledMessagesSchema } from "./message-pool.js";

const MAX_CALLS_FROM_HOOK = 64;

const argsSchema = z.record(z.string(), z.unknown());

const conversationSchema = z
  .array(messageSchema)
  .refine(
    isWellFormed,
    "a system message comes only first, each tool call is followed by its result, and the last message is the user's or a tool's",
  );

const editedReplySchema = z.object({
  content: z.string().default(""),
  toolCalls: z
    .array(
      z.object({
        id: z.string().optional(),
        name: z.string().regex(/^[\w-]{1,64}$/),
        args: argsSchema.default({}),
        malformed: z.string().optional(),
      }),
    )
    .max(MAX_CALLS_FROM_HOOK)
    .default([]),
});

const toolDecisionSchema = z.object({ block: z.string().optional(), args: argsSchema.optional() });
export type ToolDecision = z.infer<typeof toolDecisionSchema>;

type Invocation = Pick<ToolCall, "name" | "args">;

/** Each method gives the value to go on with: the hook's replacement, or else what it was given. */
export class Hooks {
  private readonly pool = new MessagePool();

  constructor(
    private readonly hooks: Harness["hooks"],
    private readonly code: HarnessCode,
    private readonly onEffect: (hook: HookName) => void,
  ) {}

  async systemPrompt(text: string): Promise<string> {
    return (await this.replace("systemPrompt", [text], z.string(), text)) ?? text;
  }

  async beforeModel(messages: readonly Message[]): Promise<readonly Message[]> {
    if (!this.hooks.beforeModel) return messages;
    this.pool.remember(messages);
    const stored = await this.call("beforeModel", [messages], conversationSchema, (edited) =>
      JSON.stringify(edited) === JSON.stringify(messages) ? undefined : this.pool.pack(edited),
    );
    return stored === undefined ? messages : this.pool.unpack(pooledMessagesSchema.parse(stored));
  }

  async afterModel(reply: Reply, turn: number): Promise<Reply> {
    const { content, toolCalls } = reply;
    const edited = await this.replace("afterModel", [reply], editedReplySchema, {
      content,
      toolCalls,
    });
    if (!edited) return reply;
    const calls = edited.toolCalls.map((call, index) => {
      const keepsId = edited.toolCalls.findIndex(({ id }) => id === call.id) === index;
      return { ...call, id: (keepsId && call.id) || `hook_${turn}_${index}` };
    });
    return { ...reply, content: edited.content, toolCalls: calls };
  }

  async beforeTool(call: Invocation): Promise<ToolDecision> {
    const stored = await this.call("beforeTool", [call], toolDecisionSchema, (decision) => {
      const sameArgs = isDeepStrictEqual(decision.args ?? call.args, call.args);
      return decision.block === undefined && sameArgs ? undefined : decision;
    });
    return toolDecisionSchema.parse(stored ?? {});
  }

  async afterTool(call: Invocation, output: string): Promise<string> {
    return (await this.replace("afterTool", [call, output], z.string(), output)) ?? output;
  }

  turnEnd(): Promise<string | undefined> {
    return this.replace("turnEnd", [], z.string(), "");
  }

  private async replace<Value>(
    hook: HookName,
    args: readonly unknown[],
    returns: z.ZodType<Value>,
    unchanged: Value,
  ): Promise<Value | undefined> {
    const stored = await this.call(hook, args, returns, (value) =>
      isDeepStrictEqual(value, unchanged) ? undefined : value,
    );
    return stored === undefined ? undefined : returns.parse(stored);
  }

  private async call<Value>(
    name: HookName,
    args: readonly unknown[],
    returns: z.ZodType<Value>,
    toJournal: (value: Value) => unknown,
  ): Promise<unknown> {
    const code = this.hooks[name];
    if (!code) return undefined;
    const { value } = await this.code.call({ code, name, args, returns, toJournal });
    if (value !== undefined) this.onEffect(name);
    return value;
  }
}

/** Providers refuse anything else, and that refusal would look like a fault of the system. */
function isWellFormed(messages: readonly Message[]): boolean {
  const unanswered = new Set<string>();
  for (const [index, message] of messages.entries()) {
    if (message.role === "tool") {
      if (!unanswered.delete(message.callId)) return false;
      continue;
    }
    if (unanswered.size > 0 || (message.role === "system" && index > 0)) return false;
    if (message.role === "assistant") for (const { id } of message.toolCalls) unanswered.add(id);
  }
  const last = messages.at(-1)?.role;
  return unanswered.size === 0 && (last === "user" || last === "tool");
}
