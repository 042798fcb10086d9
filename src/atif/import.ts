import type { Entry, EntryOf } from "../domain/journal.js";
import { type ReadStep, readDocument } from "./document.js";
import { type ObservedCall, observedCalls } from "./observations.js";
import { Translator } from "./translator.js";

/** Nothing is known of a foreign command's effects, so a replay may leave none out. */
const UNKNOWN_EFFECTS = {
  timeoutSeconds: 120,
  timedOut: false,
  truncated: false,
  changedDisk: true,
  changedShell: true,
  durationMs: 0,
};

const TERMINUS_TASK = /\nTask Description:\n(.*)\n\nCurrent terminal state:\n/s;

export type ImportedTrajectory = {
  agent: string;
  model: string | undefined;
  instruction: string;
  /** The task's id, if Pawl exported the file. */
  task: string | undefined;
  journal: Entry[];
  /** The names of tools with a call that no command in the journal redoes. */
  unreplayable: string[];
};

export async function readAtif(path: string): Promise<ImportedTrajectory> {
  const { agent, steps: allSteps, extra } = await readDocument(path);
  const steps = allSteps.filter((step) => !step.is_copied_context);
  const turns = steps.filter((step) => step.source === "agent");
  const translator = new Translator(agent.name);
  const journal = turns.flatMap((turn) => [
    ...(turn.extra?.pawl_entries ?? []),
    ...(turn.llm_call_count === 0 ? [] : [modelEntry(turn)]),
    ...observedCalls(turn).flatMap((observed) => stepEntries(observed, translator)),
  ]);
  return {
    agent: agent.name,
    task: extra?.task,
    model: agent.model_name ?? turns.find((turn) => turn.model_name)?.model_name ?? undefined,
    instruction: instructionIn(steps, agent.name),
    journal: [...journal, ...(extra?.pawl_entries ?? [])],
    unreplayable: translator.unreplayable,
  };
}

function instructionIn(steps: readonly ReadStep[], agent: string): string {
  const messages: string[] = [];
  for (const { source, message } of steps) {
    if (source === "agent" && messages.length > 0) break;
    if (source === "user") messages.push(message);
  }
  // Pawl's later user steps are the words of hooks.
  const text = agent === "pawl" ? (messages[0] ?? "") : messages.join("\n\n");
  return (agent.startsWith("terminus") && TERMINUS_TASK.exec(text)?.[1]) || text;
}

function modelEntry(turn: ReadStep): EntryOf<"model"> {
  const { metrics, extra } = turn;
  return {
    kind: "model",
    seed: extra?.seed ?? 0,
    reply: {
      content: turn.message,
      reasoning: turn.reasoning_content ?? undefined,
      toolCalls: (turn.tool_calls ?? []).map((call) => ({
        id: call.tool_call_id,
        name: call.function_name,
        args: call.arguments,
      })),
      truncated: extra?.truncated ?? false,
    },
    usage: {
      inputTokens: metrics?.prompt_tokens ?? 0,
      cacheReadTokens: metrics?.cached_tokens ?? 0,
      cacheWriteTokens: metrics?.extra?.cache_write_tokens ?? 0,
      outputTokens: metrics?.completion_tokens ?? 0,
    },
    durationMs: extra?.duration_ms ?? 0,
  };
}

function stepEntries({ call, output, exitCode }: ObservedCall, translator: Translator): Entry[] {
  const { function_name, arguments: given, extra } = call;
  if (extra?.pawl_entries) {
    const blocked = extra.blocked ?? false;
    const step: Entry = { kind: "tool", name: function_name, args: given, output, blocked };
    return [...extra.pawl_entries, step];
  }
  const { name, args, command, blocked } = translator.translate(function_name, given, output);
  const step: Entry = { kind: "tool", name, args, output, blocked: blocked ?? false };
  if (command === undefined) return [step];
  return [{ kind: "command", command, output, exitCode, ...UNKNOWN_EFFECTS }, step];
}
