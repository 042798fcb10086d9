import fc from "fast-check";
import { expect, it } from "vitest";
import { toAtif } from "../../src/atif/export.js";
import type { Entry } from "../../src/domain/journal.js";
import { code, episode, importJson, RICH_JOURNAL, ran, said, step } from "./fixtures.js";

const exported = toAtif(episode(RICH_JOURNAL));
const turns = exported.steps.filter((step) => step.source === "agent");

it("gives a step to each model turn, and to what hooks said", () => {
  expect(exported.steps.map(({ step_id, source, message }) => [step_id, source, message])).toEqual([
    [1, "system", "Be bold."],
    [2, "user", "Fix it."],
    [3, "agent", "Looking."],
    [4, "user", "Run the tests."],
    [5, "agent", "Testing."],
    [6, "agent", "Again."],
  ]);
});

it("lists the calls that ran, with their own exit codes and not those of hooks", () => {
  expect(turns[0]?.tool_calls).toMatchObject([
    { tool_call_id: "call_1", arguments: { command: "ls -a" }, extra: { blocked: false } },
    { tool_call_id: "call_2", arguments: { command: "rm -r src" }, extra: { blocked: true } },
  ]);
  expect(turns[0]?.observation?.results).toEqual([
    { source_call_id: "call_1", content: "out", extra: { exit_code: 2 } },
    { source_call_id: "call_2", content: "Blocked: no" },
  ]);
  expect(turns[1]?.tool_calls).toMatchObject([{ function_name: "check" }]);
  expect(turns.map(({ extra }) => extra?.requested_calls?.length)).toEqual([2, 0, undefined]);
});

it("counts the model calls of hooks in the totals, and gives the grade", () => {
  expect(turns[0]).toMatchObject({
    reasoning_content: "Thinking.",
    metrics: { prompt_tokens: 100, cached_tokens: 40, completion_tokens: 7 },
  });
  expect(exported.final_metrics).toMatchObject({
    total_prompt_tokens: 400,
    total_completion_tokens: 28,
    extra: { model_calls: 5 },
  });
  expect(exported.extra).toMatchObject({ task: "leap-year", outcome: "fail", reward: 0 });
});

/** An imported reply lists the calls that ran, which is the one thing that may differ. */
function withoutRequests(journal: readonly Entry[]): unknown[] {
  return journal.map((entry) =>
    entry.kind === "model" ? { ...entry, reply: { ...entry.reply, toolCalls: [] } } : entry,
  );
}

it("imports what it exported", async () => {
  const text = fc.oneof(fc.string({ unit: "binary" }), fc.constant("<tool_use_error>\r\n"));
  const command = fc.tuple(text, fc.nat(255)).map(([line, status]) => ran(line, status));
  const hookCall = text.map((prompt) => ({ ...said("Yes."), prompt }));
  const name = fc.constantFrom("bash", "submit", "Write", "bash_command", "custom");
  const hook = fc.constantFrom("systemPrompt", "turnEnd", "afterTool", "run");
  const piece = fc.oneof(
    text.map((content): Entry[] => [said(content, "ls")]),
    fc.constant<Entry[]>([{ ...said(""), reply: null }]),
    command.map((entry) => [entry, step("bash", { command: entry.command })]),
    fc.tuple(name, text, fc.boolean()).map(([tool, a, blocked]) => [step(tool, { a }, blocked)]),
    fc
      .tuple(hook, text, fc.array(fc.oneof(command, hookCall), { maxLength: 3 }))
      .map(([called, value, inner]) => code(called, value, ...inner)),
  );
  const journals = fc.array(piece, { maxLength: 12 }).map((pieces) => pieces.flat());
  await fc.assert(
    fc.asyncProperty(journals, async (original) => {
      const { journal, ...rest } = await importJson(toAtif(episode(original)));
      expect(withoutRequests(journal)).toEqual(withoutRequests(original));
      expect(rest).toEqual({
        agent: "pawl",
        model: "small",
        instruction: "Fix it.",
        task: "leap-year",
        unreplayable: [],
      });
    }),
    { seed: 17, numRuns: 100, examples: [[RICH_JOURNAL], [[]]] },
  );
});
