import { isDeepStrictEqual } from "node:util";
import type { Grade } from "../domain/episode.js";
import type { HookName } from "../domain/harness.js";
import type { Entry, EntryOf } from "../domain/journal.js";
import type { Reply, Usage } from "../domain/messages.js";
import type { AgentStep, Step, Trajectory } from "./trajectory.js";

export type { Trajectory };

export type ExportedEpisode = {
  id: string;
  model: string;
  /** Pawl's. */
  version: string;
  /** As the harness gives it, before hooks. */
  systemPrompt: string;
  instruction: string;
  journal: readonly Entry[];
  grade?: Grade;
  task?: string;
  harness: string;
};

export function toAtif(episode: ExportedEpisode): Trajectory {
  const { grade } = episode;
  const { steps, remaining } = toSteps(episode);
  return {
    schema_version: "ATIF-v1.7",
    session_id: episode.id,
    agent: {
      name: "pawl",
      version: episode.version,
      model_name: episode.model,
      extra: { harness: episode.harness },
    },
    steps,
    final_metrics: finalMetrics(episode.journal, steps.length),
    extra: {
      task: episode.task,
      outcome: grade?.outcome,
      reason: grade?.reason,
      reward: grade?.reward,
      passed_tests: grade?.passedTests,
      failed_tests: grade?.failedTests,
      pawl_entries: remaining,
    },
  };
}

function toSteps(episode: ExportedEpisode): { steps: Step[]; remaining: Entry[] } {
  const steps: Step[] = [
    { step_id: 1, source: "system", message: episode.systemPrompt },
    { step_id: 2, source: "user", message: episode.instruction },
  ];
  const waiting: Entry[] = [];
  let turn: AgentStep | undefined;
  let running: string | undefined;
  let exitCode: number | undefined;
  let calls = 0;

  for (const entry of episode.journal) {
    const step_id = steps.length + 1;
    if (entry.kind === "model" && entry.prompt === undefined && entry.reply) {
      turn = modelTurn(step_id, entry, entry.reply, waiting.splice(0));
      steps.push(turn);
    } else if (entry.kind === "tool") {
      if (!turn) {
        turn = { step_id, source: "agent", message: "", llm_call_count: 0 };
        steps.push(turn);
      }
      calls += 1;
      addCall(turn, `call_${calls}`, entry, waiting.splice(0), exitCode);
      exitCode = undefined;
    } else {
      waiting.push(entry);
      if (entry.kind === "command" && running === undefined) exitCode = entry.exitCode;
      if (entry.kind === "code") running = entry.name;
      if (entry.kind !== "return") continue;
      if (typeof entry.value === "string") placeHookText(steps, running, entry.value);
      running = undefined;
    }
  }
  for (const step of steps) if (step.source === "agent") dropRepeatedRequest(step);
  return { steps, remaining: waiting };
}

function modelTurn(
  step_id: number,
  { usage, seed, durationMs }: EntryOf<"model">,
  reply: Reply,
  before: Entry[],
): AgentStep {
  return {
    step_id,
    source: "agent",
    message: reply.content,
    llm_call_count: 1,
    reasoning_content: reply.reasoning,
    metrics: {
      prompt_tokens: usage.inputTokens,
      completion_tokens: usage.outputTokens,
      cached_tokens: usage.cacheReadTokens,
      extra: { cache_write_tokens: usage.cacheWriteTokens },
    },
    extra: {
      seed,
      duration_ms: durationMs,
      truncated: reply.truncated,
      requested_calls: reply.toolCalls,
      pawl_entries: before,
    },
  };
}

function addCall(
  turn: AgentStep,
  id: string,
  { name, args, output, blocked }: EntryOf<"tool">,
  before: Entry[],
  exitCode: number | undefined,
): void {
  turn.tool_calls ??= [];
  turn.tool_calls.push({
    tool_call_id: id,
    function_name: name,
    arguments: args,
    extra: { blocked, pawl_entries: before },
  });
  turn.observation ??= { results: [] };
  turn.observation.results.push({
    source_call_id: id,
    content: output,
    extra: exitCode === undefined ? undefined : { exit_code: exitCode },
  });
}

/** Two hooks write whole messages, which belong among the steps. */
function placeHookText(steps: Step[], hook: string | undefined, message: string): void {
  if (hook === ("systemPrompt" satisfies HookName)) {
    steps[0] = { step_id: 1, source: "system", message, extra: { hook } };
  } else if (hook === ("turnEnd" satisfies HookName)) {
    steps.push({ step_id: steps.length + 1, source: "user", message, extra: { hook } });
  }
}

function dropRepeatedRequest({ extra, tool_calls = [] }: AgentStep): void {
  const asked = extra?.requested_calls?.map((call) => [call.name, call.malformed ?? call.args]);
  const ran = tool_calls.map((call) => [call.function_name, call.arguments]);
  if (extra && isDeepStrictEqual(asked, ran)) extra.requested_calls = undefined;
}

function finalMetrics(journal: readonly Entry[], steps: number): Trajectory["final_metrics"] {
  const calls = journal.filter((entry) => entry.kind === "model");
  const total = (kind: keyof Usage): number =>
    calls.reduce((sum, { usage }) => sum + usage[kind], 0);
  return {
    total_prompt_tokens: total("inputTokens"),
    total_completion_tokens: total("outputTokens"),
    total_cached_tokens: total("cacheReadTokens"),
    total_steps: steps,
    extra: { model_calls: calls.length, total_cache_write_tokens: total("cacheWriteTokens") },
  };
}
