import { join } from "node:path";
import Sqlite from "libsql";
import { afterAll, describe, expect, it } from "vitest";
import { hashBytes } from "../../src/domain/hash.js";
import {
  buildingSetup,
  checkOf,
  IS_LONG,
  implement,
  iterationOf,
  plannedFeature,
  plannerModel,
  qaModel,
  range,
} from "../support/building.js";
import { latch, repeatedCalls, untilStatus } from "../support/evolving.js";
import { bash, call, createProject, follow, outputsOf, taskOf } from "../support/project.js";

const project = createProject();
const { pawl } = project;
afterAll(() => project.dispose());

describe("a build", () => {
  const iterations = IS_LONG ? 75 : 7;
  const BREAKS_AT = IS_LONG ? 40 : 3;
  const PROSE = "PROSE-MARKER: all tests pass";
  let setup;

  it("reopens what breaks, believes no boast, and survives kills", {
    timeout: 900_000,
  }, async () => {
    const kills = [
      { role: "executor", at: 2, victims: ["worker"] },
      { role: "planner", at: BREAKS_AT + 1, victims: ["temporal", "worker"] },
      { role: "qa", at: 5, victims: ["worker"] },
    ].map((kill) => ({ ...kill, reached: latch(), done: latch() }));
    kills.sort((a, b) => a.at - b.at);
    const holding = (role, handler) => async (request) => {
      const kill = kills.find((entry) => entry.role === role && entry.at === iterationOf(request));
      kill?.reached.open();
      await kill?.done.opened;
      return handler(request);
    };
    // It breaks feature 1 in passing, and in the next iteration only says that it has mended it.
    const executor = (request) => {
      const now = iterationOf(request);
      const work = [implement(plannedFeature(request)), now === BREAKS_AT ? implement(1, "0") : ""];
      const steps = now === BREAKS_AT + 1 ? [] : [bash(work.join("\n")), bash("ls /build/checks")];
      return { ...follow(request, steps), content: PROSE };
    };
    setup = await buildingSetup(project, "long", iterations - 2, {
      executor: holding("executor", executor),
      planner: holding("planner", plannerModel),
      qa: holding("qa", qaModel),
    });
    const run = await setup.start({ iterations: 100 });
    for (const { reached, victims, done } of kills) {
      const { pids } = await reached.opened.then(() => pawl.up());
      for (const victim of victims) process.kill(pids[victim], "SIGKILL");
      done.open();
    }
    const { result, build } = await run.wait();

    const commits = setup.git("rev-list", "--reverse", "pawl/long").split("\n");
    expect(result).toMatchObject({ done: true, iterations, commit: commits.at(-1) });
    expect(commits).toEqual([build.base, ...build.iterations.map(({ commit }) => commit)]);
    expect(setup.git("status", "--porcelain")).toBe("?? SPEC.md");

    const { findings, problems } = await pawl.findings("long");
    expect(problems).toEqual([]);
    for (const { status, subject, evidence } of findings)
      expect([status, subject.hash, evidence.at(-1).verdict]).toEqual([
        "closed",
        result.commit,
        "supports",
      ]);
    expect(findings[0].history.map(({ status, subject }) => [status, subject.hash])).toEqual([
      ["open", commits[0]],
      ["closed", commits[1]],
      ["reopened", commits[BREAKS_AT]],
      ["closed", commits[BREAKS_AT + 2]],
    ]);
    const told = setup.planner.requests.filter((request) =>
      taskOf(request).includes("times-1 (reopened)"),
    );
    expect([...new Set(told.map(iterationOf))]).toEqual([BREAKS_AT + 1, BREAKS_AT + 2]);
    for (const model of [setup.executor, setup.planner, setup.qa])
      expect(repeatedCalls(model)).toBeLessThanOrEqual(1);
  });

  it("shows the executor the checks of its stage, and the rest on demand", () => {
    const last = setup.executor.requests.findLast((request) => iterationOf(request) === 1);
    expect(taskOf(last)).toContain(checkOf(1));
    expect(taskOf(last)).not.toContain(checkOf(2));
    expect(taskOf(last)).toContain("times-2 (open)");
    expect(outputsOf(last).at(-1)).toContain("times-2.sh");
  });

  it("sends QA none of the executor's prose", () => {
    expect(JSON.stringify(setup.executor.requests)).toContain(PROSE);
    expect(setup.qa.requests.length).toBeGreaterThan(1);
    expect(JSON.stringify(setup.qa.requests)).not.toContain("PROSE-MARKER");
  });

  it("detects an edited bundle, a forged entry, a removed one and a cut end", async () => {
    const db = new Sqlite(join(project.home, "pawl.db"));
    db.exec("pragma busy_timeout = 30000; create temp table kept as select * from findings");
    const problemsAfter = async (change) => {
      change();
      const { problems } = await pawl.findings("long");
      db.exec("delete from findings; insert into findings select * from kept");
      return problems.join("\n");
    };
    const edit =
      "update findings set bundle = replace(bundle, 'inconclusive', 'supports') where sequence = 2";
    expect(await problemsAfter(() => db.exec(edit))).toBe(
      "Entry 2 (times-2): its bundle was edited.",
    );
    const forged = db
      .prepare("select entry from kept where sequence = 2")
      .get()
      .entry.replace("open", "closed");
    const forge = db.prepare("update findings set entry = ?, hash = ? where sequence = 2");
    expect(await problemsAfter(() => forge.run(forged, hashBytes(forged)))).toMatch(
      /^Entry 3 .* replaced or removed/,
    );
    expect(await problemsAfter(() => db.exec("delete from findings where sequence = 4"))).toMatch(
      /^Entry 5 /,
    );
    // QA's workflow remembers the end, even when the store's own note of it is gone.
    const cut = `delete from findings where sequence > 4; update runs set progress = json_remove(progress, '$.anchor')`;
    expect(await problemsAfter(() => db.exec(cut))).toMatch(/is missing, or is not the one/);

    db.exec(edit);
    const { code, stdout } = await project.cli(["findings", "long"]);
    expect([code, stdout.split("\n")[0]]).toEqual([1, "The ledger is not as QA wrote it:"]);
    db.close();
  });
});

it("reopens each of 50 seeded regressions that a check covers, and no other", async () => {
  const FEATURES = 25;
  // Every fifth is wrong only for an argument that no check tries.
  const seeded = range(50).map((index) => ({
    at: 2 * Math.ceil(index / FEATURES),
    n: ((index * 7) % FEATURES) + 1,
    isCovered: index % 5 !== 0,
  }));
  const executor = (request) => {
    const regressions = seeded
      .filter(({ at }) => at === iterationOf(request))
      .map(({ n, isCovered }) => implement(n, `$1 * ${n} + ($1 ${isCovered ? ">" : "<"} 0)`));
    return follow(request, [
      bash([...range(FEATURES).map((n) => implement(n)), ...regressions].join("\n")),
    ]);
  };
  const setup = await buildingSetup(project, "seeded", FEATURES + 1, { executor });
  const { result, build } = await (await setup.start({ iterations: 4 })).wait();

  const reopened = (await pawl.findings("seeded")).findings.flatMap(({ id, history }) =>
    history
      .filter(({ status }) => status === "reopened")
      .map(({ subject }) => `${id} ${subject.hash}`),
  );
  const covered = seeded.filter(({ isCovered }) => isCovered);
  expect(reopened.sort()).toEqual(
    covered.map(({ n, at }) => `times-${n} ${build.iterations[at - 1].commit}`).sort(),
  );
  expect([covered.length, result.done]).toEqual([40, false]);
});

it("keeps a gap open, refuses a check that cannot fail, and commits no ignored file", async () => {
  const qa = (request) =>
    follow(request, [
      call("claim", { id: "vacuous", claim: "It is fine", check: "true" }),
      call("claim", { id: "pretty", claim: "It is pretty" }),
    ]);
  const files = `echo '*.log' > .gitignore; mkdir -p .git a; echo '!keep.log' > a/.gitignore
touch x.log a/keep.log a/y.log .git/config 'q"uote'; ln -s a link`;
  const setup = await buildingSetup(project, "gap", 1, {
    qa,
    executor: (request) => follow(request, [bash(files)]),
  });
  const config = project.writeConfig(setup.config);
  const args = ["build", "gap/SPEC.md", "--repository", "gap", "--id", "gap", "--iterations", "1"];
  const { code, stdout } = await project.cli([...args, "--config", config]);

  expect(code).toBe(1);
  expect(stdout).toMatch(/Not done at .*gap: It is pretty/s);
  expect(outputsOf(setup.qa.requests[1])[0]).toContain("passes in an empty folder");
  expect((await pawl.findings("gap")).findings).toMatchObject([
    { id: "pretty", status: "open", gap: true },
  ]);
  expect(
    setup.git("ls-tree", "-r", "-z", "--name-only", "pawl/gap").split("\0").filter(Boolean),
  ).toEqual([".gitignore", "a/.gitignore", "a/keep.log", "link", 'q"uote']);
  await expect(setup.start({ id: "other", branch: "pawl/gap" })).rejects.toThrow(
    /pawl\/gap exists/,
  );
  await expect(setup.start({ id: "other" }, { qa: {} })).rejects.toThrow(/qa.model is missing/);
});

it("keeps to its budget and to QA's, and leaves a branch alone that is checked out", async () => {
  const setup = await buildingSetup(project, "thrifty", 2);
  const budgets = { budget: { episodes: 1 }, qa: { ...setup.config.qa, budget: { tokens: 1 } } };
  const run = await setup.start({}, budgets);
  expect((await run.wait()).pause.reason).toMatch(/its QA is paused, as the tokens budget/);
  await pawl.resume("thrifty:qa", { budget: { tokens: 1e6 } });
  await pawl.resume("thrifty");
  await untilStatus(project, "thrifty", { pause: { unit: "episodes" } });

  setup.git("checkout", "--quiet", "pawl/thrifty");
  const before = setup.git("rev-parse", "HEAD");
  await pawl.resume("thrifty", { budget: { episodes: 5 } });
  const { result, build } = await run.wait();
  expect(result).toMatchObject({
    done: true,
    commit: setup.git("rev-parse", "refs/pawl-builds/thrifty"),
  });
  expect(setup.git("rev-parse", "HEAD")).toBe(before);
  expect(build.iterations.at(-1).branchProblem).toContain("pawl/thrifty");
});
