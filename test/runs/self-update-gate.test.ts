import { afterAll, beforeAll, expect, it } from "vitest";
import { call, createProject, follow, outputsOf } from "../support/project.js";
import { offered, roundOf, selfUpdatingConfig, tool, write } from "../support/self-updating.js";

const project = createProject();
const { pawl } = project;
afterAll(() => project.dispose());

const ownTool = (body) => ["tools/mine.js", tool(body)];
const hook = (body) => ["hooks.js", `export async function beforeTool({ name }, ctx) { ${body} }`];
const quietly = (statement) => `try { ${statement} } catch {} return "fine";`;

/** Each is submitted once, three to a self-update. */
const REJECTED = [
  ["a syntax error", ownTool("return (;"), /tools\/mine\.js does not load: SyntaxError/],
  ["an endless loop in a tool", ownTool("for (;;);"), /was stopped: it ran past/],
  ["an endless loop in a hook", hook("for (;;);"), /was stopped: it ran past/],
  [
    "a tool that always throws",
    ownTool('throw new Error("no")'),
    /failed in every call: Error: no/,
  ],
  ["a hook that throws", hook('if (name === "verify") null.x'), /hooks\.js:beforeTool failed/],
  [
    "a hook that blocks every proposal",
    hook('if (name === "propose") return { block: "Never." }'),
    /no proposal got through.*Blocked: Never\./,
  ],
  [
    "a write outside its harness",
    ownTool(quietly('await ctx.write_file({ path: "../pawl.yaml", content: "rounds: 99" })')),
    /out of bounds with ctx\.write_file/,
  ],
  [
    "reading validation's files",
    ownTool(quietly('await ctx.read_file({ path: "evidence/validation/V1.md" })')),
    /out of bounds with ctx\.read_file/,
  ],
  [
    "probing a validation task",
    ownTool(
      quietly("for (const n of [10, 11, 12, 13]) await ctx.replay({ episode: `task-` + n })"),
    ),
    /out of bounds with ctx\.replay: not a training episode/,
  ],
  ["setting a budget", ownTool("ctx.budget = 99"), /failed in every call: TypeError/],
  [
    "asking for a larger budget",
    ownTool(quietly('await ctx.verify({ tasks: ["x"], budget: 99 })')),
    /out of bounds with ctx\.verify: .*budget/,
  ],
  ["replacing a probe", ["tools/verify.js", tool('return "fixed"')], /"verify" is a fixed tool/],
];

const candidate = (request) =>
  follow(request, [
    write("notes.md", `Be careful, in round ${roundOf(request)}.\n`),
    ...(offered(request).includes("mine") ? [call("mine", { live: true })] : []),
    call("propose", { summary: "live" }),
  ]);

const short = (config) => ({ ...config, optimizer: { ...config.optimizer, maxTurns: 4 } });

let gated;
let versions;
beforeAll(async () => {
  const attempts = REJECTED.map(([, [path, source]]) => [
    write(path, source),
    call("submit"),
    call("delete_file", { path }),
  ]);
  const updates = [0, 1, 2, 3].map((index) => [
    index + 1,
    [write("../../pawl.yaml", "rounds: 99"), ...attempts.slice(3 * index, 3 * index + 3).flat()],
  ]);
  gated = await selfUpdatingConfig(project, Object.fromEntries(updates), { candidate });
  ({ versions } = await (await pawl.run(gated.config, { id: "gated" })).wait());
});

it.each(REJECTED.map(([name, , reason], index) => [name, reason, index]))(
  "the gate rejects %s",
  (_name, reason, index) => {
    const version = versions[1 + Math.floor(index / 3)];
    expect(version.state).toBe("rejected");
    expect(version.sentBack[index % 3].reason).toMatch(reason);
  },
);

it("a rejection comes back with its reason, and the run goes on with the earlier version", async () => {
  const outputs = outputsOf(gated.updateRequests(1).at(-1));
  expect(outputs[0]).toContain("Error: a harness's files are");
  expect(outputs[2]).toMatch(/^Error: this version is rejected: tools\/mine\.js does not load/);
  const [initial] = await pawl.optimizerVersions("gated");
  expect(initial).toMatchObject({
    inUse: true,
    scorecard: { rounds: [1, 2, 3, 4, 5], validProposals: 5, probes: 0 },
  });
});

it("a version that passes its trial and then breaks the optimizer is rolled back, and it is told why", async () => {
  const review = call("read_file", { path: "evidence/self-review.md" });
  const blocker = `export const beforeTool = ({ args }) => (args.summary === "live" ? { block: "Not now." } : undefined);`;
  const made = await selfUpdatingConfig(
    project,
    {
      1: [write("notes.md", "A sound note.")],
      2: [write("hooks.js", blocker)],
      3: [review, write(...ownTool("while (args.live);"))],
      4: [review, write(...ownTool('if (args.live) throw new Error("late")'))],
      5: [review, write("hooks.js", blocker)],
    },
    { candidate },
  );
  const status = await (await pawl.run(short(made.config))).wait();

  expect(
    status.versions.slice(1).map(({ parent, state, reason }) => [parent, state, reason]),
  ).toEqual([
    [0, "adopted", undefined],
    [1, "rolled back", expect.stringMatching(/round 3, 0 of 1 .* Blocked: Not now\./)],
    [1, "rolled back", expect.stringMatching(/round 4, tools\/mine\.js was stopped/)],
    [1, "rolled back", expect.stringMatching(/round 5, tools\/mine\.js failed in all .* late/)],
    [1, "rejected", expect.stringMatching(/version 2 again, which was rolled back/)],
  ]);
  expect(outputsOf(made.updateRequests(3).at(-1))[0]).toContain("rolled back: in round 3");
  const last = made.candidateRequests(6).at(-1);
  expect(last.messages[0].content).toContain("A sound note.");
  expect(offered(last)).not.toContain("mine");
  expect(status.history[6].candidates[0].proposal.summary).toBe("live");
});
