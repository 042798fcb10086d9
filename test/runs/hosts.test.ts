import { afterAll, expect, it } from "vitest";
import { evolvingConfig, obedient } from "../support/evolving.js";
import { answerTasks, call, createProject, follow, outputsOf, taskOf } from "../support/project.js";

const project = createProject();
afterAll(() => project.dispose());

const ANALYSIS = "**Cause:** no-fix\nCriticality: Decisive\nMechanism: gave-up\nLesson: Write it.";
const BARE = { verification: "none", attribution: false, audit: false };
const isAside = ({ tools }) => tools.length === 0;

async function runWith(host, settings) {
  const { config, executor, optimizer } = await evolvingConfig(project, {
    executor: (request) => (isAside(request) ? { content: ANALYSIS } : obedient(request)),
    optimizer: (request) =>
      isAside(request)
        ? { content: ANALYSIS }
        : follow(request, [
            call("read_file", { path: "evidence/index.md" }),
            call("digest", { question: "Why?" }),
            call("write_file", { path: "notes.md", content: "Write 42." }),
            call("propose", { summary: "Says what to write." }),
          ]),
  });
  const split = (name, size) => project.writeTasks(name, answerTasks(size, name));
  const tasks = {
    train: split("train", 2),
    validation: split("validation", 1),
    test: split("test", 1),
  };
  const status = await (await project.pawl.run({ ...config, tasks, host, ...settings })).wait();
  const last = optimizer.requests.findLast((request) => !isAside(request));
  return {
    status,
    brief: taskOf(last),
    tools: last.tools.map((tool) => tool.function.name),
    outputs: outputsOf(last),
    asides: {
      executor: executor.requests.filter(isAside).length,
      optimizer: optimizer.requests.filter(isAside).length,
    },
  };
}

// Analyses are bought once for each of the two failures; digests once by each of the two candidates.
const HOSTS = {
  "meta-harness": {
    index: "- FAIL train-10: the agent saw no error",
    asides: { executor: 0, optimizer: 0 },
  },
  ahe: {
    index: "- FAIL train-10: no-fix Lesson: Write it.",
    asides: { executor: 0, optimizer: 2 },
  },
  "self-harness": {
    index: "## cause no-fix, criticality decisive, mechanism gave-up (2)",
    asides: { executor: 2, optimizer: 0 },
  },
  harnessx: {
    index: "- FAIL train-10: the agent saw no error",
    asides: { executor: 0, optimizer: 2 },
  },
  "a-evolve": {
    index: '- FAIL train-10: "Solve train-10." reward 0',
    asides: { executor: 0, optimizer: 0 },
  },
};

it.each(Object.keys(HOSTS))(
  "%s has evidence of its own, with and without what VERSE adds",
  async (host) => {
    const [full, bare] = await Promise.all([runWith(host, {}), runWith(host, BARE)]);
    for (const { status, outputs, asides } of [full, bare]) {
      expect(status.result).toMatchObject({ selectedRound: 1, test: { candidate: 1 } });
      expect(outputs[0]).toContain(HOSTS[host].index);
      expect(outputs[1]).toContain(host === "harnessx" ? ANALYSIS : 'no tool "digest"');
      expect(asides).toEqual(HOSTS[host].asides);
    }
    expect(full.brief).toMatch(/attribution\.md.*audit\.md/);
    expect(bare.brief).not.toMatch(/attribution|audit|verify/);
    expect(full.tools.filter((name) => !bare.tools.includes(name))).toEqual([
      "verify",
      "replay",
      "perturb",
    ]);
    expect(full.tools).not.toContain("test_hypothesis");
  },
);
