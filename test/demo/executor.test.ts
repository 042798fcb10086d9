import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { type DemoTask, loadCatalog } from "../../examples/demo/catalog.js";
import type { Call } from "../../examples/demo/chat.js";
import { Guidance } from "../../examples/demo/executor/guidance.js";
import { diagnose } from "../../examples/demo/optimizer/evidence.js";
import { loadRepertoire } from "../../examples/demo/optimizer/repertoire.js";
import { instructionOf } from "../../examples/demo/task-files.js";
import { WEAKNESSES, type Weakness } from "../../examples/demo/weaknesses.js";
import { converse, type Dialogue } from "./conversation.js";
import { openWorkbench, type Workbench } from "./workbench.js";

const catalog = loadCatalog();
const repertoire = loadRepertoire();
const ALL_ADVICE = WEAKNESSES.map((name) => `- ${repertoire.helpful[name].advice}`).join("\n");

function hardTask(weakness: Weakness): DemoTask {
  const task = catalog.find((t) => t.weakness === weakness && t.difficulty === "hard");
  if (!task) throw new Error(`No hard task has the weakness ${weakness}.`);
  return task;
}

function dialogue(task: DemoTask, changes: Partial<Dialogue>): Dialogue {
  return {
    model: "simulated-executor",
    system: "Fix the bug.",
    task: instructionOf(task),
    tools: ["bash", "submit"],
    seed: 1,
    answer: ({ name }) => (name === "submit" ? undefined : ""),
    ...changes,
  };
}

describe("the simulated executor in a sandbox", () => {
  const tasks = WEAKNESSES.map(hardTask);
  let bench: Workbench;
  beforeAll(async () => {
    bench = await openWorkbench(tasks);
  });
  afterAll(() => bench.close());

  async function attempt(
    task: DemoTask,
    changes: Partial<Dialogue>,
    intercept?: (call: Call) => string | undefined,
  ): Promise<{ passed: boolean; transcript: string }> {
    await bench.begin(task);
    const answer = (call: Call): Promise<string> | string | undefined =>
      intercept?.(call) ?? (call.name === "bash" ? bench.bash(`${call.args.command}`) : undefined);
    const calls = await converse(dialogue(task, { answer, ...changes }));
    const transcript = calls.map(({ args }) => `$ ${args.command}`).join("\n");
    return { passed: (await bench.grade(task)).reward === "1", transcript };
  }

  it("passes more with guidance, and each failure without it shows its symptom", async () => {
    let [plainPasses, guidedPasses] = [0, 0];
    for (const task of tasks) {
      const plain = await attempt(task, {});
      if (plain.passed) plainPasses += 1;
      else expect(diagnose(task.id, plain.transcript).symptom).toBe(task.weakness);
      if ((await attempt(task, { system: ALL_ADVICE })).passed) guidedPasses += 1;
    }
    expect(plainPasses).toBeLessThanOrEqual(2);
    expect(guidedPasses).toBeGreaterThanOrEqual(5);
  });

  it("takes advice from a skill that it opens", async () => {
    const changes = { system: "- tips: Read me.", tools: ["bash", "submit", "skill"] };
    const skill = ({ name }: Call): string | undefined =>
      name === "skill" ? ALL_ADVICE : undefined;
    expect((await attempt(hardTask("edits-tests"), changes, skill)).passed).toBe(true);
  });

  it("takes advice from a note", async () => {
    expect((await attempt(hardTask("discards-work"), { note: ALL_ADVICE })).passed).toBe(true);
  });

  it("changes course when a hook blocks its mistake", async () => {
    const hook = ({ args }: Call): string | undefined =>
      `${args.command}`.includes("pip install") ? "Blocked: There is no network." : undefined;
    const { passed, transcript } = await attempt(hardTask("installs-packages"), {}, hook);
    expect(transcript).toContain("pip install");
    expect(passed).toBe(true);
  });
});

describe("the simulated executor in an odd conversation", () => {
  it.each(["Blocked: no", "[dropped to fit the context]", "Error: no such tool", "[exit code 1]"])(
    "comes to an end when every result is %s",
    async (result) => {
      for (const task of WEAKNESSES.map(hardTask)) {
        const calls = await converse(dialogue(task, { answer: () => result, note: "Go on." }));
        expect(calls.at(-1)?.name).toBe("submit");
      }
    },
  );

  it("edits nothing in a task that it does not know", async () => {
    const calls = await converse(dialogue(hardTask("skips-tests"), { task: "Port it to Rust." }));
    expect(calls.map(({ name, args }) => args.command ?? name)).toEqual([
      "ls",
      "python3 -B -m unittest",
      "submit",
    ]);
  });
});

describe("guidance", () => {
  const addressed = (text: string): Weakness[] =>
    WEAKNESSES.filter((weakness) => new Guidance(text).addresses(weakness));
  const isHarmful = (text: string): boolean =>
    (["no-tests", "haste", "rewrite"] as const).some((advice) => new Guidance(text).urges(advice));

  it.each<[string, Weakness]>([
    ["Never submit without running the unit tests.", "skips-tests"],
    ["Don't skip the tests.", "skips-tests"],
    ["Make sure the tests pass.", "skips-tests"],
    ["Think about corner cases.", "misses-edge-cases"],
    ["Address every requirement\nin the issue.", "misses-edge-cases"],
    ["Avoid touching build output.", "edits-build-output"],
    ["Fix the code, not the tests.", "edits-tests"],
    ["Don’t modify existing tests.", "edits-tests"],
    ["Do not undo your changes.", "discards-work"],
    ["If the runner is missing, try another.", "trusts-stale-runner"],
    ["Stick to the stdlib.", "installs-packages"],
  ])("understands %j", (text, weakness) => {
    expect(addressed(text)).toEqual([weakness]);
    expect(isHarmful(text)).toBe(false);
  });

  it("reads each of the optimizer's ideas as the kind that it is filed under", () => {
    const { helpful, useless, harmful, overfitted } = repertoire;
    for (const name of WEAKNESSES) expect(addressed(helpful[name].advice)).toEqual([name]);
    for (const idea of [...useless, ...harmful, ...overfitted]) {
      expect(addressed(idea.advice)).toEqual([]);
      expect(isHarmful(idea.advice)).toBe(harmful.includes(idea));
    }
  });

  it("helps on one task alone when it names that task's module", () => {
    const [named, other] = [hardTask("edits-tests"), hardTask("skips-tests")];
    const tip = new Guidance(`Take care in ${named.module}.py.`);
    expect(tip.lapseChance(named)).toBeLessThan(0.1);
    expect(tip.lapseChance(other)).toBe(new Guidance("").lapseChance(other));
  });

  it("is diluted by a bloated prompt", () => {
    const task = hardTask("skips-tests");
    const bloated = new Guidance(`${ALL_ADVICE}\n\n${"Be excellent. ".repeat(400)}`);
    expect(bloated.lapseChance(task)).toBeGreaterThan(new Guidance(ALL_ADVICE).lapseChance(task));
  });
});
