import type { z } from "zod";
import type { CodeFailure, EntryOf } from "../domain/journal.js";
import { evaluate } from "../harness/code/evaluate.js";
import { CODE_LIMITS } from "../harness/code/protocol.js";
import type { CodeFile } from "../harness/load.js";
import { describeIssues } from "../system/validate.js";
import type { Effects } from "./effects.js";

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

  constructor(private readonly effects: Effects) {}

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
      if (next?.kind === "command") await this.answer("bash", next.command);
      else if (next?.kind === "model") await this.answer("model", next.prompt ?? "");
      else return journal.replay("return") as Returned;
    }
  }

  private async run<Value>(call: CodeCall<Value>, start: EntryOf<"code">): Promise<Returned> {
    const { code, name, args } = call;
    const { clock, randomSeed } = start;
    const fixed = { file: code.file, source: code.source, name, args, clock, randomSeed };
    const answers: unknown[] = [];
    for (;;) {
      const evaluation = await evaluate({ ...fixed, state: this.state, answers });
      if (evaluation.kind === "failed") return { kind: "return", failure: evaluation.failure };
      if (evaluation.kind === "returned") return this.accept(call, evaluation);
      if (answers.length >= CODE_LIMITS.contextCalls) {
        return failure("limit", `it made over ${CODE_LIMITS.contextCalls} ctx calls`);
      }
      if (this.effects.secondsLeft <= 0) return failure("error", "the episode is out of time");
      const answer = await this.answer(evaluation.method, evaluation.argument);
      if (answer === undefined) return failure("error", "ctx.model's prompt is too long");
      answers.push(answer);
    }
  }

  private async answer(method: "bash" | "model", argument: string): Promise<unknown> {
    if (method === "model") return this.effects.askAside(argument);
    const { output, exitCode, timedOut } = await this.effects.runCommand(argument);
    return { output, exitCode, timedOut };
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
