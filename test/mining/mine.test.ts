import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { parse } from "smol-toml";
import { afterAll, beforeAll, expect, it } from "vitest";
import { latch } from "../support/evolving.js";
import { bash, createProject, follow, outputsOf } from "../support/project.js";
import { dispose, installationsUnder, makeRepository } from "./support.js";

const project = createProject();
const { pawl } = project;
const to = join(project.root, "tasks");
const TOKEN = "a-token-for-the-registry";
const ODD_TEST = "it's $(odd).test.js";

const check = (name, condition) =>
  `console.log((${condition}) ? "PASSED ${name}" : "FAILED ${name}");\n`;
const tests = (...checks) => `const lib = require("./lib");\n${checks.join("")}`;
const ONE = check("one", 'lib.one === require("unit")');
const TWO = check("two", 'lib.two === 2 * require("unit")');
const MORE = check("more", 'require("./more") === 3');

const repository = makeRepository(project, "numbers", [
  ["Start", { "package.json": "{}", Dockerfile: "FROM x", "lib.js": "", "old.js": "" }],
  ["Export the number one", { "lib.js": "exports.one = 1;", "a.test.js": tests(ONE) }],
  ["Describe the numbers", { README: "Numbers.", ".gitattributes": "*.js export-ignore" }],
  [
    "Export the number two",
    { "lib.js": "exports.one = 1; exports.two = 2;", "old.js": null, [ODD_TEST]: tests(TWO) },
  ],
  [
    "Tidy the module up",
    { "lib.js": "exports.two = 2; exports.one = 1;", "b.test.js": tests(ONE) },
  ],
  ["Leave it untested", { "more.js": "0;" }],
  ["Get the number wrong", { "more.js": "module.exports = 4;", "c.test.js": MORE }],
  [
    "Get the number right",
    { "more.js": "module.exports = 3;", "c.test.js": `${MORE}\n`, "package.json": "{ }" },
  ],
]);
const [start, one, prose, two, tidy, untested, wrong, right] = repository.ids;

// Stands for a registry. A test can hold its answer back, to catch mining in mid-step.
const registry = { requests: [], arrived: latch(), hold: undefined };
const server = createServer(async (request, response) => {
  registry.requests.push(request.url);
  registry.arrived.open();
  await registry.hold?.opened;
  response.end("module.exports = 1;\n");
});
let commands;

beforeAll(async () => {
  await once(server.listen(0, "127.0.0.1"), "listening");
  project.environment.NPM_TOKEN = TOKEN;
  const url = `http://127.0.0.1:${server.address().port}/`;
  commands = {
    setup: `mkdir node_modules; node -e 'http.get("${url}" + process.env.NPM_TOKEN, (r) => r.pipe(process.stdout))' >node_modules/unit.js`,
    test: 'for file in {tests}; do node "$file"; done',
  };
});
afterAll(async () => {
  server.close().closeAllConnections();
  await dispose(project);
});

const read = (...path) => readFileSync(join(to, ...path), "utf8");

it("mines a history though its worker is killed, and says why each other commit is no task", async () => {
  registry.hold = latch();
  const flags = ["--setup", commands.setup, "--test", commands.test, "--repeats", "1", "--json"];
  const started = await project.cli([
    "tasks",
    "mine",
    "numbers",
    "--to",
    "tasks",
    "--id",
    "first",
    "--detach",
    ...flags,
  ]);
  expect(started.json).toMatchObject({ id: "first", kind: "mining", admitted: [] });
  await registry.arrived.opened;
  process.kill((await pawl.up()).pids.worker, "SIGKILL");
  registry.hold.open();

  const { code, json } = await project.cli(["wait", "first", "--json"]);
  expect(json.rejected).toEqual([
    { id: wrong, reason: "no test that fails before it passes after it (more)" },
    { id: untested, reason: "it adds or changes no test" },
    { id: tidy, reason: "its tests pass before it too" },
    { id: prose, reason: expect.stringContaining("it changes no Python") },
    { id: start, reason: "it has no parent to start from" },
  ]);
  expect({ code, admitted: json.admitted }).toEqual({ code: 0, admitted: [right, two, one] });
  expect(readdirSync(to).sort()).toEqual(json.admitted.toSorted());
  // Once for each of the two manifests, and once for the attempt that was killed.
  expect(registry.requests).toEqual(Array(3).fill(`/${TOKEN}`));
  expect(json.admitted.map((id) => parse(read(id, "task.toml")).metadata.family)).toEqual([
    "numbers/more.js",
    "numbers/lib.js",
    "numbers/lib.js",
  ]);
});

it("gives the agent the dependencies, and nothing of the solution, the tests or the host", async () => {
  const model = await project.model((request) =>
    follow(request, [
      bash(`ls -A; node -p 'require("unit")'; touch /dependencies/x; ls ${repository.path} /tests`),
      bash(`env; grep -rl -e two -e ${TOKEN} /app /dependencies ~; ${commands.setup}`),
      bash("echo 'exports.two = 1 + 1;' >>lib.js; rm -r node_modules"),
    ]),
  );
  const config = { tasks: join(to, two), executor: model.settings, sandbox: project.sandbox };
  const { result } = await (await pawl.eval(config)).wait();
  expect(result.episodes).toMatchObject([{ outcome: "pass", gradedInPlace: false }]);
  const [files, secrets] = outputsOf(model.requests.at(-1));
  expect(files).toContain(
    ".gitattributes\nREADME\na.test.js\nlib.js\nnode_modules\nold.js\npackage.json\n1\n",
  );
  expect(files).toMatch(/Read-only file system\n(.*No such file or directory\n){2}/);
  expect(secrets).not.toMatch(new RegExp(`${TOKEN}|^/(app|dependencies|home)/`, "m"));
  expect(registry.requests).toHaveLength(3);
});

it("stops at the limit, keeps the folders that exist, and restores lost dependencies", async () => {
  for (const folder of installationsUnder(repository.path)) rmSync(folder, { recursive: true });
  const lost = await pawl.checkTasks(join(to, two));
  expect(lost.rejected[0].reason).toContain("run `pawl tasks mine` again");

  writeFileSync(join(to, two, "instruction.md"), "My own words.");
  const options = { ...commands, to, ref: "HEAD~4", since: "2024-01-02", limit: 1 };
  const { result } = await (await pawl.mineTasks(repository.path, options)).wait();
  expect(result).toMatchObject({ commits: 3, admitted: [two], rejected: [] });
  expect(read(two, "instruction.md")).toBe("My own words.");
  expect(installationsUnder(repository.path)).toHaveLength(1);
});

it.each([
  [`echo "refused $NPM_TOKEN at http://a:b@c/"; exit 7`, "status 7 (refused *** at http://***@c/)"],
  ["cp a.test.js /dependencies", "copies the repository's own code to /dependencies/a.test.js"],
])("rejects a commit whose set-up is `%s`", async (setup, reason) => {
  const options = { ...commands, setup, to, since: "HEAD~1" };
  const { result } = await (await pawl.mineTasks(repository.path, options)).wait();
  expect(result.rejected).toEqual([{ id: right, reason: expect.stringContaining(reason) }]);
});

it("can be cancelled in mid-step", async () => {
  Object.assign(registry, { arrived: latch(), hold: latch() });
  const run = await pawl.mineTasks(repository.path, { ...commands, to });
  await registry.arrived.opened;
  expect(await pawl.cancel(run.id)).toMatchObject({ state: "cancelled", admitted: [] });
  expect((await pawl.list()).at(-1)).toMatchObject({ kind: "mining", state: "cancelled" });
});

it.each([
  [project.root, {}, "git cannot read it"],
  ["https://example.com/a.git", {}, "Clone it first"],
  [repository.path, { ref: "--all" }, 'it has no commit named "--all"'],
  [repository.path, { since: "lsat week" }, "neither a date such as 2024-01-31 nor a commit"],
  [repository.path, { since: "2030-01-01" }, "HEAD has no commit since 2030-01-01"],
  [repository.path, { limit: 0 }, "limit: Too small"],
  [repository.path, { to: join(repository.path, "README") }, "is no folder that can be written"],
])("refuses bad input: %#", async (path, options, message) => {
  const unused = join(project.root, "unused");
  await expect(pawl.mineTasks(path, { to: unused, ...options })).rejects.toThrow(message);
  expect(existsSync(unused)).toBe(false);
});
