import type { Ending } from "../domain/episode.js";
import type { HarnessUse } from "../domain/harness.js";
import type { Message, Reply, ToolCall } from "../domain/messages.js";
import type { Harness } from "../harness/load.js";
import { Conversation } from "./conversation.js";
import type { Effects } from "./effects.js";
import { HarnessCode, HarnessLimitError, type Reach } from "./harness-code.js";
import { harnessTools } from "./harness-tools.js";
import { Hooks } from "./hooks.js";
import { LaterRules } from "./later-rules.js";
import { cutMiddle, type Tool, type ToolResult } from "./tool.js";

const MAX_IDLE_TURNS = 6;

/** All that sets one role apart from another, besides its harness. */
export type Role = {
  task: string;
  tools: readonly Tool[];
  reach?: Reach;
  maxTurns: number;
  /** Characters of a tool's output that the model is shown. */
  outputLimit: number;
  /** What to say to a reply that calls no tool. Nothing ends the episode. */
  nudge(reply: Reply, turn: number, idleTurns: number): string | undefined;
  /** Replies in the model's place. */
  script?: ((turn: number, messages: readonly Message[]) => Reply) | undefined;
  reminder?(turnsLeft: number): string | undefined;
};

export type AgentResult = { ending: Ending; problem?: string; turns: number; use: HarnessUse };

export function runAgent(role: Role, harness: Harness, effects: Effects): Promise<AgentResult> {
  return new Agent(role, harness, effects).run();
}

class Agent {
  private readonly counts: HarnessUse["counts"] = {};
  private readonly code: HarnessCode;
  private readonly hooks: Hooks;
  private readonly tools: readonly Tool[];
  private readonly laterRules: LaterRules;
  private turn = 0;

  constructor(
    private readonly role: Role,
    private readonly harness: Harness,
    private readonly effects: Effects,
  ) {
    const count = (part: string): void => {
      this.counts[part] = (this.counts[part] ?? 0) + 1;
    };
    this.code = new HarnessCode(effects, role.reach);
    this.hooks = new Hooks(harness.hooks, this.code, (hook) =>
      count(`${harness.hooks[hook]?.file}:${hook}`),
    );
    this.laterRules = new LaterRules(harness.laterRules);
    this.tools = [...role.tools, ...harnessTools(harness, this.code, count)];
  }

  async run(): Promise<AgentResult> {
    const end = await this.converse().then(
      (ending) => ({ ending }),
      (error: unknown) => {
        if (!(error instanceof HarnessLimitError)) throw error;
        return { ending: "harness-failed" as const, problem: error.message };
      },
    );
    await this.effects.store();
    return { ...end, turns: this.turn, use: { counts: this.counts, errors: this.code.errors } };
  }

  private async converse(): Promise<Ending> {
    const { role, hooks } = this;
    const systemPrompt = await hooks.systemPrompt(this.harness.systemPrompt);
    const conversation = new Conversation(systemPrompt, role.task);
    let idleTurns = 0;

    while (this.turn < role.maxTurns) {
      if (this.effects.secondsLeft <= 0) return "time-limit";
      if (this.effects.tokensLeft <= 0) return "token-limit";
      this.turn += 1;
      const asked = await this.ask(conversation);
      if (!asked) return "context-full";
      const { opaque, ...said } = asked;
      const reply = await hooks.afterModel(said, this.turn);
      conversation.addReply(reply, opaque);

      for (const call of reply.toolCalls) {
        const { output, finished } = await this.step(call);
        if (finished) return "submitted";
        conversation.add({ role: "tool", callId: call.id, name: call.name, content: output });
      }

      idleTurns = reply.toolCalls.length > 0 ? 0 : idleTurns + 1;
      const prompted =
        (await hooks.turnEnd()) ??
        (idleTurns > 0 ? role.nudge(reply, this.turn, idleTurns) : undefined);
      if (idleTurns > 0 && (!prompted || idleTurns >= MAX_IDLE_TURNS)) return "stopped";
      const note = [prompted, role.reminder?.(role.maxTurns - this.turn)]
        .filter(Boolean)
        .join("\n");
      if (note) conversation.add({ role: "user", content: cutMiddle(note, role.outputLimit) });
    }
    return "turn-limit";
  }

  /** Nothing means that even the shortest form of the conversation does not fit. */
  private async ask(conversation: Conversation): Promise<Reply | undefined> {
    do {
      const messages = await this.hooks.beforeModel(conversation.messages);
      const reply =
        this.role.script?.(this.turn, messages) ??
        (await this.effects.askModel(conversation.withOpaqueParts(messages), this.tools));
      if (reply) return reply;
    } while (conversation.shorten());
    return undefined;
  }

  private async step(call: ToolCall): Promise<ToolResult> {
    const { name } = call;
    const { block, args = call.args } = await this.hooks.beforeTool({ name, args: call.args });
    const blocked = block !== undefined;
    const result = blocked ? { output: `Blocked: ${block}` } : await this.runTool(call, args);
    const seen = blocked
      ? result.output
      : await this.hooks.afterTool({ name, args }, result.output);

    const { journal } = this.effects;
    // A skill's body is the harness's own text, and is of no use with its middle gone.
    const cut = name === "skill" ? seen : cutMiddle(seen, this.role.outputLimit);
    const shown =
      name === "bash" && !blocked ? cut + this.laterRules.dueAfter(String(args.command)) : cut;
    const { output } =
      journal.replay("tool", (entry) => entry.name === name) ??
      journal.add({ kind: "tool", name, args, output: shown, blocked });
    return { ...result, output };
  }

  private async runTool(call: ToolCall, args: ToolCall["args"]): Promise<ToolResult> {
    const tool = this.tools.find(({ name }) => name === call.name);
    if (!tool) {
      const names = this.tools.map(({ name }) => name).join(", ");
      return { output: `Error: there is no tool "${call.name}". The tools are ${names}.` };
    }
    if (call.malformed !== undefined && args === call.args) {
      return { output: "Error: the arguments are not a complete JSON object." };
    }
    return tool.run(args);
  }
}
