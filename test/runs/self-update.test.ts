import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { eventually, latch, obedient, repeatedCalls, untilStatus } from "../support/evolving.js";
import { call, createProject, follow, outputsOf, taskOf, turnOf } from "../support/project.js";
import { offered, roundOf, selfUpdatingConfig, tool, write } from "../support/self-updating.js";

const project = createProject();
const { pawl } = project;
afterAll(() => project.dispose());

const PROBING_TOOL = tool(`
  const task = /FAIL (\\S+):/.exec(await ctx.read_file({ path: "evidence/index.md" }))[1];
  await ctx.bash("echo kept > /tmp/scratch");
  const reports = [];
  for (let time = 0; time < (args.times ?? 1); time++) reports.push(await ctx.verify({ tasks: [task] }));
  const { output } = await ctx.bash("cat /tmp/scratch notes.md; ls evidence/episodes | wc -l");
  return [...reports, output, await ctx.model("Anything else?")].join("\\n");`);

const UPDATE = [
  write("notes.md", "A lesson from round one.\nCandidate 1: look at the README.\n"),
  write("tools/try.js", PROBING_TOOL),
  write("hooks.js", 'export const turnEnd = () => "A word from my hook.";'),
];

/** Its edits never help, so that every round has failures. It uses its own tool if it has one. */
const candidate = (request) =>
  follow(request, [
    write("notes.md", `Be careful, in round ${roundOf(request)}.\n`),
    ...(offered(request).includes("try") ? [call("try", { times: 3 })] : []),
    call("propose", { summary: "Take care." }),
  ]);

describe("a self-update", () => {
  let made;
  let status;
  beforeAll(async () => {
    made = await selfUpdatingConfig(project, { 1: UPDATE }, { candidate });
    status = await (await pawl.run({ ...made.config, probeBudget: 2 }, { id: "calm" })).wait();
  });

  it("follows each round that has a successor, and reviews it", () => {
    expect(status.versions.map(({ state }) => state)).toEqual(["adopted", "adopted"]);
    expect(made.updateRequests(2)).toEqual([]);
    expect(offered(made.updateRequests(1)[0])).toEqual(
      expect.arrayContaining(["read_file", "write_file", "verify", "replay", "perturb", "submit"]),
    );
  });

  it("puts its note, direction and hook to work in the next round", () => {
    const [before] = made.candidateRequests(1);
    const after = made.candidateRequests(2).at(-1);
    expect(JSON.stringify(before)).not.toContain("A lesson");
    expect(after.messages[0].content).toContain("A lesson from round one.");
    expect(taskOf(after)).toContain("Your focus is this: look at the README.");
    expect(after.messages.at(-1).content).toBe("A word from my hook.");
  });

  it("gives its tool the evidence, a shell, the model, and probes within the one budget", async () => {
    const output = outputsOf(made.candidateRequests(2).at(-1))[1];
    expect(output.match(/still fails/g)).toHaveLength(2);
    expect(output).toContain(
      "Error: only 0 units left.\nkept\nBe careful, in round 2.\n2\n\nan aside",
    );
    const { episodes } = await pawl.episodes("calm");
    expect(episodes.filter(({ purpose }) => purpose.startsWith("probe/"))).toHaveLength(2);
  });

  it("can be read from the command line", async () => {
    const { json } = await project.cli(["optimizer", "versions", "calm", "--json"]);
    expect(json.versions[1]).toMatchObject({
      inUse: true,
      scorecard: {
        rounds: [2],
        validProposals: 1,
        probes: 2,
        tools: { "tools/try.js": { calls: 1, errors: 0 }, verify: { calls: 3, errors: 1 } },
      },
    });
    expect((await project.cli(["optimizer", "show", "calm", "1"])).stdout).toContain("+A lesson");
    const { stdout } = await project.cli(["optimizer", "actions", "calm"]);
    expect(stdout.match(/^\S+/gm)).toEqual([
      "candidate/1/1",
      "self-update/1",
      "trial/1/1",
      "candidate/2/1",
    ]);
    expect(stdout).toMatch(/tools\/try\.js: verify .* still fails/);
  });

  it("can be exported, to start another run", async () => {
    await project.cli(["export", "calm", "--optimizer", "--to", "own"]);
    const harness = join(project.root, "own");
    expect(readFileSync(join(harness, "tools/try.js"), "utf8")).toBe(PROBING_TOOL);
    const next = await selfUpdatingConfig(project, {}, { candidate });
    const optimizer = { ...next.config.optimizer, harness };
    await (await pawl.run({ ...next.config, optimizer })).wait();
    expect(outputsOf(next.candidateRequests(1).at(-1))[1]).toContain("still fails");

    project.write("own", { "tools/verify.js": tool("return 1") });
    await expect(pawl.run({ ...next.config, optimizer })).rejects.toThrow(
      '"verify" is a fixed tool',
    );
  });

  it("loses nothing and adopts nothing twice when killed in it, in its trial or in its tool's probe", async () => {
    const kills = [latch(), latch(), latch()].map((reached) => ({ reached, done: latch() }));
    const hold = async (index) => {
      kills[index].reached.open();
      await kills[index].done.opened;
    };
    const update = async (request) => {
      if (turnOf(request) === 2) await hold(0);
      return follow(request, UPDATE);
    };
    const executor = async (request) => {
      if (request.messages[0].content.includes("round 2") && turnOf(request) === 1) await hold(2);
      return obedient(request);
    };
    const aside = async () => {
      await hold(1);
      return { content: "an aside" };
    };
    const shaken = await selfUpdatingConfig(project, { 1: update }, { candidate, executor, aside });
    const run = await pawl.run({ ...shaken.config, probeBudget: 2 });
    for (const { reached, done } of kills) {
      await reached.opened;
      process.kill((await pawl.up()).pids.worker, "SIGKILL");
      done.open();
    }
    const { versions, history, spent } = await run.wait();

    expect(versions).toEqual(status.versions);
    expect(history).toEqual(status.history);
    expect(spent.episodes).toBe(status.spent.episodes);
    expect([repeatedCalls(shaken.optimizer), repeatedCalls(shaken.executor)]).toEqual([2, 1]);
    expect(shaken.optimizer.requests).toHaveLength(made.optimizer.requests.length + 2);
  });
});

it("waits for approval through a restart, and keeps to the parts that it may change", async () => {
  const made = await selfUpdatingConfig(
    project,
    {
      1: [write("AGENTS.md", "A new prompt."), write("notes.md", "First note.")],
      2: [
        call("read_file", { path: "evidence/self-review.md" }),
        write("notes.md", "Second note."),
      ],
    },
    { candidate },
  );
  const selfUpdate = { approval: true, parts: ["notes"] };
  const run = await pawl.run({ ...made.config, selfUpdate });
  const awaiting = (version) =>
    untilStatus(project, run.id, {
      state: "waiting",
      waitingFor: { reason: expect.stringContaining(`version ${version}`) },
    });

  await awaiting(1);
  await pawl.down();
  expect(made.candidateRequests(2)).toEqual([]);
  expect((await project.cli(["optimizer", "approve", run.id, "2"])).code).toBe(2);
  await project.cli(["optimizer", "decline", run.id, "--reason", "Too vague."]);
  await awaiting(2);
  await project.cli(["optimizer", "approve", run.id]);
  await eventually(async () => expect((await pawl.status(run.id)).state).toBe("completed"));

  expect(outputsOf(made.updateRequests(1).at(-1))[0]).toContain("AGENTS.md may not change");
  expect(made.candidateRequests(2)[0].messages[0].content).not.toContain("First note.");
  expect(outputsOf(made.updateRequests(2).at(-1))[0]).toContain("declined: Too vague.");
  expect(made.candidateRequests(3)[0].messages[0].content).toContain("Second note.");
});
