import type { z } from "zod";
import type { CodeFailure, EntryOf } from "../domain/journal.js";
import { evaluate } from "../harness/code/evaluate.js";
import { CODE_LIMITS, type ContextRequest } from "../harness/code/protocol.js";
import type { CodeFile } from "../harness/load.js";
import { describeIssues } from "../system/validate.js";
import type { Effects } from "./effects.js";
import { cutMiddle, type Tool } from "./tool.js";

const JOURNALED_CHARACTERS = 2000;

/** What a role lets its harness's code reach through `ctx`, besides the shell and the model. */
export type Reach = {
  /** They run again when an episode resumes, and must then answer as before. */
  tools: readonly Tool[];
  /** Calls of `ctx.bash` and `ctx.model` in a whole episode. */
  paidCalls: number;
};

type Returned = EntryOf<"return">;

/** The harness hung or ran out of memory, which fails its episode. */
export class HarnessLimitError extends Error {
  override readonly name = "HarnessLimitError";
}

export type CodeCall<Value> = {
  code: CodeFile;
  name: string;
  args: readonly unknown[];
  /** What the code may return. Anything else counts as an error. */
  returns: z.ZodType<Value>;
  /** The form in which the journal keeps a value. Undefined means that it changes nothing. */
  toJournal(value: Value): unknown;
};

/** Calls one episode's hooks and tools, and carries `ctx.state` between them. */
export class HarnessCode {
  errors = 0;
  private state = "{}";
  private calls = 0;
  private paidCalls = 0;

  constructor(
    private readonly effects: Effects,
    private readonly reach: Reach = { tools: [], paidCalls: Infinity },
  ) {}

  async call<Value>(call: CodeCall<Value>): Promise<Pick<Returned, "value" | "failure">> {
    const { journal } = this.effects;
    const { file } = call.code;
    const { name } = call;
    this.calls += 1;
    const start =
      journal.replay("code", (entry) => entry.file === file && entry.name === name) ??
      journal.add({
        ...({ kind: "code", file, name } as const),
        clock: Date.now(),
        randomSeed: this.effects.seed("code", this.calls),
      });
    const returned = journal.hasReturn()
      ? await this.skipToReturn()
      : journal.add(await this.run(call, start));

    this.state = returned.state ?? this.state;
    if (returned.failure) this.errors += 1;
    if (returned.failure?.kind === "limit") {
      throw new HarnessLimitError(`${name} in ${file} was stopped: ${returned.failure.message}`);
    }
    return returned;
  }

  /** Code that finished once is not run again: only its `ctx` calls are passed over. */
  private async skipToReturn(): Promise<Returned> {
    const { journal } = this.effects;
    for (let next = journal.peek(); ; next = journal.peek()) {
      if (next?.kind === "command") await this.answer({ method: "bash", text: next.command });
      else if (next?.kind === "model")
        await this.answer({ method: "model", text: next.prompt ?? "" });
      else if (next?.kind === "call") await this.answer({ tool: next.name, args: next.args });
      else return journal.replay("return") as Returned;
    }
  }

  private async run<Value>(call: CodeCall<Value>, start: EntryOf<"code">): Promise<Returned> {
    const { code, name, args } = call;
    const { clock, randomSeed } = start;
    const tools = this.reach.tools.map((tool) => tool.name);
    const fixed = { file: code.file, source: code.source, name, args, clock, randomSeed, tools };
    const answers: unknown[] = [];
    const made = { contextCalls: 0, toolCalls: 0 };
    for (;;) {
      const evaluation = await evaluate({ ...fixed, state: this.state, answers });
      if (evaluation.kind === "failed") return { kind: "return", failure: evaluation.failure };
      if (evaluation.kind === "returned") return this.accept(call, evaluation);
      const { request } = evaluation;
      const kind = "tool" in request ? "toolCalls" : "contextCalls";
      if (++made[kind] > CODE_LIMITS[kind]) {
        return failure("limit", `it made over ${CODE_LIMITS[kind]} ctx calls`);
      }
      if (kind === "contextCalls" && this.paidCalls >= this.reach.paidCalls) {
        return failure("error", `all ${this.paidCalls} calls of ctx.bash and ctx.model are spent`);
      }
      if (this.effects.secondsLeft <= 0) return failure("error", "the episode is out of time");
      const answer = await this.answer(request);
      if (answer === undefined) return failure("error", "ctx.model's prompt is too long");
      answers.push(answer);
    }
  }

  private async answer(request: ContextRequest): Promise<unknown> {
    if ("tool" in request) return this.callTool(request.tool, request.args);
    this.paidCalls += 1;
    if (request.method === "model") return this.effects.askAside(request.text);
    const { output, exitCode, timedOut } = await this.effects.runCommand(request.text);
    return { output, exitCode, timedOut };
  }

  private async callTool(name: string, args: Record<string, unknown>): Promise<string> {
    const tool = this.reach.tools.find((offered) => offered.name === name);
    const { output, outOfBounds } = (await tool?.run(args)) ?? { output: "Error: no such tool." };
    const { journal } = this.effects;
    if (!journal.replay("call", (entry) => entry.name === name)) {
      const kept = cutMiddle(output, JOURNALED_CHARACTERS);
      journal.add({ kind: "call", name, args, output: kept, outOfBounds });
    }
    return output;
  }

  private accept<Value>(
    call: CodeCall<Value>,
    { value, state, logs }: { value?: unknown; state: string; logs: string[] },
  ): Returned {
    if (state.length > CODE_LIMITS.stateCharacters) {
      return failure("limit", `ctx.state is over ${CODE_LIMITS.stateCharacters} characters`);
    }
    const parsed = value === undefined ? undefined : call.returns.safeParse(value);
    if (parsed?.error) {
      return failure("error", `it returned the wrong shape: ${describeIssues(parsed.error)}`);
    }
    return {
      kind: "return",
      value: parsed && (call.toJournal(parsed.data) as Returned["value"]),
      state: state === this.state ? undefined : state,
      logs: logs.length > 0 ? logs : undefined,
    };
  }
}

function failure(kind: CodeFailure["kind"], message: string): Returned {
  return { kind: "return", failure: { kind, message: message.slice(0, 1000) } };
}
