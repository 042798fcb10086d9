import { expect, it, vi } from "vitest";
import { evolution } from "../../src/workflows/evolution.js";

// The window is one workflow task wide, so Temporal is scripted here to hit it every time.
const temporal = vi.hoisted(() => ({
  handlers: new Map(),
  whileHandlersFinish: [],
  continueAsNew: vi.fn(),
  advance: vi.fn(),
}));

vi.mock("@temporalio/workflow", async (original) => ({
  ...(await original()),
  setHandler: ({ name }, handler) => temporal.handlers.set(name, handler),
  condition: async () => temporal.whileHandlersFinish.shift()?.(),
  continueAsNew: temporal.continueAsNew,
}));
vi.mock("../../src/workflows/activities.js", () => ({
  activities: { resumeRun: vi.fn(), saveProgress: vi.fn(), concludeEvolution: vi.fn() },
}));
vi.mock("../../src/workflows/final-test.js", () => ({ runFinalTest: async () => 1 }));
vi.mock("../../src/workflows/paper.js", () => ({
  PaperProtocol: class {
    hasWork = true;
    advance = temporal.advance;
    select = async () => ({ harness: "best", round: 1, roundsRun: 1 });
  },
}));

it("keeps a --finish that arrives just before the workflow continues as new", async () => {
  const { RunControl } = await import("../../src/workflows/control.js");
  vi.spyOn(RunControl.prototype, "whileSearching").mockImplementation((work) => work());
  temporal.whileHandlersFinish.push(() => temporal.handlers.get("resume")({ finish: true }));
  await evolution({ run: "run", progress: { round: 1, rounds: 5, phase: "training" } });
  await evolution(...temporal.continueAsNew.mock.calls[0]);

  expect(temporal.advance).toHaveBeenCalledTimes(1);
  expect(temporal.continueAsNew).toHaveBeenCalledTimes(1);
});
