import fc from "fast-check";
import { expect, it } from "vitest";
import { tidyHistory } from "../../src/models/history.js";
import { toTextHistory } from "../../src/models/text-calls.js";
import { assistant, BASH, bash, result, system, user } from "./fixtures.js";

const text = fc.constantFrom("", " \n", "words", "half \ud83d");
const id = fc.constantFrom("a", "b", "", "functions.bash:0", "x".repeat(80));
const call = fc.record({ id, name: fc.constantFrom("bash", "", "no such"), args: fc.constant({}) });
const histories = fc.array(
  fc.oneof(
    text.map(system),
    text.map(user),
    fc
      .tuple(text, fc.array(call, { maxLength: 3 }))
      .map(([said, calls]) => assistant(said, ...calls)),
    fc.tuple(id, text).map(([callId, output]) => result(callId, output)),
  ),
);

it("makes any history acceptable", () => {
  fc.assert(
    fc.property(histories, (history) => {
      const tidy = tidyHistory(history);
      const shape = tidy.map((message) =>
        message.role === "assistant" && message.toolCalls.length > 0 ? "c" : message.role[0],
      );
      expect(shape.join("")).toMatch(/^s?u(au|ct+u?)*$/);

      const ids: string[] = [];
      for (const [index, message] of tidy.entries()) {
        expect(message.content).not.toMatch(/\p{Cs}/u);
        if (shape[index] !== "c") expect(message.content.trim()).not.toBe("");
        if (message.role !== "assistant") continue;
        const asked = message.toolCalls.map((made) => made.id);
        const following = tidy.slice(index + 1, index + 1 + asked.length);
        const answered = following.map((next) => next.role === "tool" && next.callId);
        expect(answered.toSorted()).toEqual(asked.toSorted());
        for (const made of message.toolCalls)
          expect(`${made.id} ${made.name}`).toMatch(/^[\w-]{1,40} [\w-]+$/);
        ids.push(...asked);
      }
      expect(new Set(ids).size).toBe(ids.length);
      expect(tidy.filter(({ role }) => role === "tool")).toHaveLength(ids.length);
    }),
    { seed: 1, numRuns: 500 },
  );
});

it("makes the roles of any history alternate in text mode", () => {
  fc.assert(
    fc.property(histories, (history) => {
      const roles = toTextHistory(history, [BASH]).map(({ role }) => role[0]);
      expect(roles.join("")).toMatch(/^su(au)*$/);
    }),
    { seed: 2, numRuns: 300 },
  );
});

it("keeps the earlier messages as they were when a turn is added", () => {
  const turn = [assistant("", bash("call_0", "ls")), result("call_0", "file")];
  const earlier = tidyHistory([user("Task."), ...turn, ...turn]);
  expect(tidyHistory([user("Task."), ...turn, ...turn, ...turn]).slice(0, 5)).toEqual(earlier);
});

it("moves what stands between a call and its result, and keeps a result without a call", () => {
  const asking = assistant("", bash("a", "ls"));
  expect(
    tidyHistory([user("Task."), asking, system("Note."), result("a", "A"), result("z", "Z")]),
  ).toEqual([user("Task."), asking, result("a", "A"), user("Note.\n\nOutput of bash:\nZ")]);
});
