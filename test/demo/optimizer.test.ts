import { describe, expect, it } from "vitest";
import type { Call } from "../../examples/demo/chat.js";
import { add, type Files } from "../../examples/demo/optimizer/forms.js";
import { loadRepertoire } from "../../examples/demo/optimizer/repertoire.js";
import { loadHarness } from "../../src/harness/load.js";
import { converse } from "./conversation.js";

const SEEDS = Array.from({ length: 40 }, (_, seed) => seed);
const HARNESS = { "AGENTS.md": "Fix the bug.\n", "notes.md": "- An earlier note.\n" };
const EVIDENCE = {
  "evidence/index.md":
    "- FAIL first-task: no error\n- FAIL second-task: no error\n- PASS third-task",
  "evidence/episodes/first-task.md": "The code is in first.py.\n$ sed -i -f - first.py",
  "evidence/episodes/second-task.md": "The code is in second.py.\n$ .venv/bin/pytest -q",
};

type World = { finding?: string; history?: string };
type Candidate = { calls: Call[]; draft: Map<string, string>; unitsLeft: number };

/** Without a finding, verification is off. */
async function makeCandidate(seed: number, { finding, history = "" }: World): Promise<Candidate> {
  const draft = new Map(Object.entries(HARNESS));
  const evidence = new Map(Object.entries({ ...EVIDENCE, "evidence/history.md": history }));
  let unitsLeft = 8;
  const tools: Record<string, (args: Call["args"]) => string | undefined> = {
    list_files: () => [...draft.keys(), ...evidence.keys()].join("\n"),
    read_file: ({ path }) => draft.get(`${path}`) ?? evidence.get(`${path}`) ?? "Error: no file.",
    write_file: ({ path, content }) => draft.set(`${path}`, `${content}`) && "Wrote it.",
    delete_file: ({ path }) => (draft.delete(`${path}`) ? "Deleted it." : "Error: no file."),
    start_from: () => "Done.",
    propose: () => (/\w+-task/.test([...draft.values()].join()) ? "Error: a task id." : undefined),
  };
  if (finding) {
    tools.verify = ({ tasks }) => {
      const ids = `${tasks}`.split(",");
      unitsLeft -= ids.length;
      const lines = ids.map((id) => `${id}: ${id === "third-task" ? "still passes" : finding}`);
      return [...lines, `${unitsLeft} units left.`].join("\n");
    };
  }
  const calls = await converse({
    model: "simulated-optimizer",
    system: "Improve the harness.",
    task: "Round 2, candidate 1. Your focus is behaviour that is missing.",
    tools: Object.keys(tools),
    seed,
    answer: ({ name, args }) => tools[name]?.(args),
  });
  return { calls, draft, unitsLeft };
}

const makeCandidates = (world: World): Promise<Candidate[]> =>
  Promise.all(SEEDS.map((seed) => makeCandidate(seed, world)));
const named = (calls: Call[], name: string): Call[] => calls.filter((call) => call.name === name);

describe("the simulated optimizer", () => {
  it("proposes edits in all five forms, which add to the harness and name no task", async () => {
    const changed = new Set<string | undefined>();
    for (const { calls, draft } of await makeCandidates({})) {
      expect(calls.at(-1)?.name).toBe("propose");
      expect([...draft.values()].join()).not.toMatch(/-task/);
      for (const [path, text] of Object.entries(HARNESS)) expect(draft.get(path)).toContain(text);
      const before = new Map(Object.entries(HARNESS));
      for (const [path, text] of draft)
        if (before.get(path) !== text) changed.add(path.split("/")[0]);
    }
    expect([...changed].sort()).toEqual(["AGENTS.md", "hooks.js", "notes.md", "skills", "tools"]);
  });

  it("draws again within its units when nothing is fixed, and predicts no refuted fix", async () => {
    const candidates = await makeCandidates({ finding: "still fails (failing tests: test_a)" });
    const redrawn = candidates.filter(({ calls }) => named(calls, "verify").length > 1);
    expect(redrawn.length).toBeGreaterThan(SEEDS.length / 2);
    for (const { calls, unitsLeft } of candidates) {
      expect(unitsLeft).toBeGreaterThanOrEqual(0);
      const [previous, last] = calls.slice(-2);
      expect(last?.name).toBe("propose");
      const refuted = previous?.name === "verify" ? `${previous.args.tasks}`.split(",") : [];
      for (const task of refuted) expect(last?.args.expectedFixes).not.toContain(task);
    }
  });

  it("proposes an edit as soon as it fixes something", async () => {
    for (const { calls } of await makeCandidates({ finding: "fixed" })) {
      const afterVerify = calls.filter((_, index) => calls[index - 1]?.name === "verify");
      expect(afterVerify).toEqual(named(afterVerify, "propose"));
    }
  });

  it("sometimes goes back after a harmful round, and never after a good one", async () => {
    const roundsAfter = async (label: string): Promise<unknown[]> => {
      const history = `Round 0: validation 9/12\n\nRound 1: validation 7/12, was 9/12 (${label})`;
      const calls = (await makeCandidates({ history })).flatMap((candidate) => candidate.calls);
      return named(calls, "start_from").map(({ args }) => args.round);
    };
    const rounds = await roundsAfter("harmful");
    expect(new Set(rounds)).toEqual(new Set([0]));
    expect(rounds.length).toBeLessThan(SEEDS.length);
    expect(await roundsAfter("effective")).toEqual([]);
  });

  it("writes only skills, tools and hooks that Pawl loads", async () => {
    const { helpful, useless, harmful } = loadRepertoire();
    const files: Files = new Map(Object.entries(HARNESS));
    const ideas = [...Object.values(helpful), ...useless, ...harmful];
    for (const idea of ideas) {
      for (const form of ["skill", "tool", "hook"] as const) add(files, idea, form);
    }
    const harness = await loadHarness(Object.fromEntries([...files].map(([p, t]) => [p, `${t}`])));
    expect(harness.skills).toHaveLength(ideas.length);
    expect(harness.tools.map(({ name }) => name)).toEqual(["count_lines", "run_tests"]);
    expect(Object.keys(harness.hooks)).toEqual(["beforeTool"]);
  });

  it("leaves alone hooks that it did not write", () => {
    const hooks = "export function turnEnd() {}";
    const files: Files = new Map([["hooks.js", hooks]]);
    expect(add(files, loadRepertoire().helpful["edits-tests"], "hook")).toBe("rule");
    expect(files.get("hooks.js")).toBe(hooks);
  });
});
