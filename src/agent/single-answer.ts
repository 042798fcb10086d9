import type { Role } from "./loop.js";
import type { Tool } from "./tool.js";

const OUTPUT_LIMIT = 16_000;
const WARNED_TURNS = 5;
const IDLE_TURNS_ALLOWED = 2;

/** A role whose work counts only once it calls its last tool, and which is reminded to. */
export function singleAnswerRole(task: string, tools: readonly Tool[], maxTurns: number): Role {
  const ending = tools.at(-1)?.name;
  return {
    task,
    tools,
    maxTurns,
    outputLimit: OUTPUT_LIMIT,
    nudge: (_reply, _turn, idleTurns) =>
      idleTurns > IDLE_TURNS_ALLOWED ? undefined : `Call a tool. End with ${ending}.`,
    reminder: (left) =>
      left <= WARNED_TURNS ? `Turns left: ${left}. Call ${ending} soon.` : undefined,
  };
}
