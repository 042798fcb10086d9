import fc from "fast-check";
import { afterAll, beforeAll, expect, it } from "vitest";
import { answerTask, bash, createProject, follow, turnOf } from "../support/project.js";
import { makeTask, testProvider } from "../support/sandboxes.js";
import { playScenarios } from "../support/scenarios.js";

/** The answer is the three files side by side, and a failure quotes it. */
const REPORT = `got=$(cat a b sub/c 2>/dev/null | tr -d '\\n')`;
const PARTS = answerTask("", {
  "environment/sub/keep": "",
  "solution/solve.sh": "echo 1 > a; echo 2 > b; echo 3 > sub/c\n",
  "tests/test.sh": `${REPORT}
[ "$got" = 123 ] && reward=1 || echo "AssertionError: '$got' != '123' at 0x$RANDOM$RANDOM$RANDOM$RANDOM"
echo $((reward)) > /logs/verifier/reward.txt
`,
});
const SOLUTION = ["echo 1 > a", "echo 2 > b", "echo 3 > sub/c"];
const scripted = (...commands) => ({ files: PARTS, script: commands.map(bash) });

const COMMANDS = [
  ...SOLUTION,
  ...[
    "echo 9 >> a",
    "echo $V > b",
    "echo 7 > c",
    "cp a b",
    "mv b a",
    "rm -f a",
    "cat a >> sub/c",
    "say 8",
  ],
  ...[
    "cd sub",
    "cd /app",
    "export V=5",
    "unset V",
    "say() { echo $1 >> a; }",
    "echo 4 > /tmp/x",
    "cp /tmp/x b",
  ],
  ...["ls", "cat a", "touch junk", "false"],
];

export function testDiagnosis(kind, generatedEpisodes) {
  const project = createProject(kind);
  const { pawl } = project;
  afterAll(() => project.dispose());

  const generated = fc.sample(
    fc.array(fc.constantFrom(...COMMANDS), { minLength: 4, maxLength: 14, size: "max" }),
    {
      seed: 7,
      numRuns: generatedEpisodes,
    },
  );
  let played;
  const idOf = (name) => played.episode(name).id;
  beforeAll(async () => {
    played = await playScenarios(project, {
      passes: scripted("ls", "touch junk", ...SOLUTION, "cat a"),
      "wrong-edit": scripted(
        "echo 1 > a",
        "ls",
        "echo 2 > b",
        "echo 9 >> b",
        "touch junk",
        "echo 3 > sub/c",
      ),
      "shell-state": scripted("export V=5", "cd sub", "ls", "echo $V > c"),
      undone: scripted(...SOLUTION, "rm a b sub/c", "touch junk"),
      random: scripted("echo $SRANDOM > a"),
      ...Object.fromEntries(
        generated.map((commands, index) => [`generated-${index}`, scripted(...commands)]),
      ),
    });
  });

  it("minimizes to steps that reproduce the failure in a fresh sandbox, and of which none can be dropped", async () => {
    // This check shares nothing with the minimizer's own replays but the sandbox.
    const provider = await testProvider(kind);
    const task = makeTask({
      files: { environment: [{ kind: "directory", path: "sub", mode: 0o755 }] },
    });
    const answerAfter = async (commands) => {
      const sandbox = await provider.open(task, { variables: {}, network: false });
      for (const command of commands) await sandbox.run(command, 10);
      const { output } = await sandbox.run(`cd /app; ${REPORT}; echo "$got"`, 10);
      await sandbox.close();
      return output;
    };
    const kinds = new Set();
    for (const [index, commands] of generated.entries()) {
      const found = await pawl.minimize(idOf(`generated-${index}`));
      const kept = found.steps.map((step) => commands[step - 1]);
      const trials = [commands, kept, ...kept.map((_, dropped) => kept.toSpliced(dropped, 1))];
      const [whole, minimized, ...smaller] = await Promise.all(trials.map(answerAfter));
      expect(minimized, commands.join("; ")).toBe(whole);
      expect(smaller, commands.join("; ")).not.toContain(whole);
      kinds.add(found.kind);
    }
    provider.dispose();
    expect(kinds).toContain("commission");
  }, 600_000);

  it("counts steps that change only the shell, and minimizes a success too", async () => {
    expect(await pawl.minimize(idOf("shell-state"))).toMatchObject({
      kind: "commission",
      steps: [1, 2, 4],
    });
    expect(await pawl.minimize(idOf("passes"))).toMatchObject({
      outcome: "pass",
      steps: [3, 4, 5],
    });
  });

  it("confirms the faulty step by perturbing it", async () => {
    expect(await pawl.attribute(idOf("wrong-edit"))).toMatchObject({
      steps: [1, 3, 4, 6],
      suspect: { step: 4, confirmed: true, result: "passes" },
    });
  });

  it("finds the step that undid the work, though the failure is an omission", async () => {
    expect(await pawl.attribute(idOf("undone"))).toMatchObject({
      kind: "omission",
      steps: [],
      suspect: { step: 4, confirmed: true },
    });
  });

  it("says what a passing episode did that an omission did not", async () => {
    let episodes = 0;
    const model = await project.model((request) => {
      episodes += Number(turnOf(request) === 0);
      return follow(request, ["touch junk", ...(episodes === 1 ? SOLUTION : [])].map(bash));
    });
    const tasks = project.writeTasks("twice", { parts: { ...PARTS, "instruction.md": "Solve." } });
    const config = { tasks, executor: model.settings, sandbox: project.sandbox, concurrency: 1 };
    const [passed, failed] = (await (await pawl.eval(config, { repeats: 2 })).wait()).result
      .episodes;
    expect(await pawl.minimize(failed.id)).toMatchObject({
      kind: "omission",
      passingDidInstead: { episode: passed.id, commands: SOLUTION },
    });
  });

  it("replays and perturbs from the command line, with real outputs", async () => {
    const run = async (...args) => (await project.cli([...args, "--json"])).json;
    const id = idOf("wrong-edit");
    expect(await run("replay", id)).toMatchObject({
      outcome: "fail",
      reproduced: true,
      flaky: false,
    });
    expect(await run("perturb", id, "--step", "4")).toMatchObject({
      outcome: "pass",
      reproduced: false,
    });
    const replaced = await run("perturb", id, "--step", "4", "--command", "cat a b");
    expect(replaced.steps[3]).toEqual({
      step: 4,
      command: "cat a b",
      output: "1\n2\n",
      exitCode: 0,
    });
    expect(await run("perturb", id, "--step", "9")).toEqual({
      error: "The episode has 7 steps, so there is no step 9.",
      next: "pawl perturb --help",
    });
    expect(await run("minimize", id)).toMatchObject({
      steps: [1, 3, 4, 6],
      kind: "commission",
      replays: expect.any(Number),
    });
  });

  it("reports a replay whose repeats differ as flaky", async () => {
    expect(await pawl.replay(idOf("random"))).toMatchObject({ flaky: true, reproduced: false });
  });

  it("minimizes an exported episode after importing it with its task", async () => {
    const { stdout } = await project.cli(["episode", idOf("wrong-edit"), "--atif"]);
    project.write(".", { "trajectory.json": stdout });
    project.writeTasks("one", { parts: { ...PARTS, "instruction.md": "Solve." } });
    project.writeConfig({ tasks: "one" });

    const viewed = (await project.cli(["import", "trajectory.json", "--json"])).json;
    expect((await pawl.episode(viewed.episode)).transcript).toContain("### Step 4\n$ echo 9 >> b");
    await expect(pawl.minimize(viewed.episode)).rejects.toThrow("has no task");

    const { json } = await project.cli([
      "import",
      "trajectory.json",
      "--task",
      "one/parts",
      "--json",
    ]);
    expect(json).toMatchObject({ steps: 7, outcome: "fail" });
    expect((await pawl.minimize(json.episode)).steps).toEqual([1, 3, 4, 6]);
  });
}
