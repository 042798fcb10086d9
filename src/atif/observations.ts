import type { ReadCall, ReadResult, ReadStep } from "./document.js";

export type ObservedCall = { call: ReadCall; output: string; exitCode: number };

/** Each tool's own wording, so that a command's output is not taken for another's status. */
const EXIT_CODE_PATTERNS = new Map([
  ["bash", /^\s*(?:<returncode>|\{\s*"returncode":\s*)(-?\d+)/],
  ["Bash", /^Exit code (\d+)/],
  ["execute_bash", /\[Command finished with exit code (\d+)\]\s*$/],
  ["exec_command", /^Process exited with code (\d+)$/m],
  ["shell", /^Exit code: (\d+)/],
  ["shell_command", /^Exit code: (\d+)/],
]);

/** Pairs a step's calls with their results. */
export function observedCalls(step: ReadStep): ObservedCall[] {
  const calls = step.tool_calls ?? [];
  const answers = calls.map((): ReadResult[] => []);
  const unclaimed: ReadResult[] = [];
  for (const result of step.observation?.results ?? []) {
    const index = calls.findIndex(({ tool_call_id }) => tool_call_id === result.source_call_id);
    (answers[index] ?? unclaimed).push(result);
  }
  // Terminus names no call, and shows one screen after a whole batch.
  const unanswered = answers.filter((results) => results.length === 0);
  const inOrder = unclaimed.length === unanswered.length;
  for (const [index, result] of unclaimed.entries()) {
    unanswered.at(inOrder ? index : -1)?.push(result);
  }

  return calls.map((call, index) => {
    const results = answers[index] ?? [];
    const output = results.map(({ content }) => content ?? "").join("\n");
    const exitCode =
      results.at(-1)?.extra?.exit_code ??
      step.extra?.tool_call_details?.[call.tool_call_id]?.metadata?.exit_code ??
      Number(EXIT_CODE_PATTERNS.get(call.function_name)?.exec(output)?.[1] ?? 0);
    return { call, output, exitCode };
  });
}
