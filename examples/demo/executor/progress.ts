import { type Call, type Conversation, type Step, stepsOf } from "../chat.js";
import { blockReason } from "./guidance.js";
import type { Action, Move } from "./moves.js";

const FAILURE = /\[exit code \d+\]\s*$|\[stopped after|^FAILED\b|^Error:/m;

type Attempt = { move: Move; result: "succeeded" | "failed" | "blocked" };

/** A harness's own tool for running the tests, which the executor prefers to the shell. */
export function testTool({ tools }: Conversation): Call | undefined {
  const tool = tools.find(
    ({ name, description, parameters }) =>
      !["bash", "skill", "submit"].includes(name) &&
      /\brun.{0,30}test/i.test(`${name} ${description}`) &&
      !parameters?.required?.length,
  );
  return tool && { name: tool.name, args: {} };
}

/** Where an episode stands, read back from its messages. */
export class Progress {
  private readonly attempts: Attempt[];

  constructor(
    conversation: Conversation,
    private readonly actions: Record<Move, Action>,
  ) {
    const moves = Object.keys(actions) as Move[];
    const tester = testTool(conversation)?.name;
    this.attempts = stepsOf(conversation.turns).flatMap((step) => {
      const move =
        step.name === tester ? "test" : moves.find((m) => actions[m].command === step.args.command);
      return move ? { move, result: resultOf(step) } : [];
    });
  }

  get module(): NonNullable<Action["leaves"]> {
    const states = this.attempts.flatMap(({ move, result }) =>
      result === "succeeded" ? (this.actions[move].leaves ?? []) : [],
    );
    return states.at(-1) ?? "buggy";
  }

  /** The result of the tests, unless a file has changed since they last ran. */
  get tests(): Attempt["result"] | undefined {
    const last = this.attempts.findLast(
      ({ move, result }) => move === "test" || result === "succeeded",
    );
    return last?.move === "test" ? last.result : undefined;
  }

  tried(move: Move): boolean {
    return this.attempts.some((attempt) => attempt.move === move);
  }

  count(move: Move, result: Attempt["result"]): number {
    return this.attempts.filter((attempt) => attempt.move === move && attempt.result === result)
      .length;
  }
}

function resultOf(step: Step): Attempt["result"] {
  if (blockReason(step) !== undefined) return "blocked";
  return FAILURE.test(step.output) ? "failed" : "succeeded";
}
