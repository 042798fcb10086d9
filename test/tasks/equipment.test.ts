import { afterAll, expect, it } from "vitest";
import { eventually, latch, untilStatus } from "../support/evolving.js";
import {
  answerTask,
  bash,
  call,
  createProject,
  follow,
  outputsOf,
  taskOf,
  turnOf,
} from "../support/project.js";

const project = createProject();
const { pawl, sandbox } = project;
afterAll(() => project.dispose());

/** It keeps its total in memory, lists its tools on two pages, and talks between its answers. */
const SERVER = `
import json, sys
total, ready = 0, False
def send(**message): print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)
for line in sys.stdin:
    request = json.loads(line)
    method, params = request["method"], request.get("params", {})
    if method == "notifications/initialized":
        ready = True
        continue
    send(method="notifications/message", params={"data": line})
    if method == "initialize":
        result = {"protocolVersion": params["protocolVersion"], "capabilities": {"tools": {}}}
    elif method == "tools/list":
        names, more = (["save", "crash"], {}) if "cursor" in params else (["add"], {"nextCursor": "2"})
        result = {"tools": [{"name": name, "inputSchema": {"type": "object"}} for name in names], **more}
    elif params["name"] == "crash":
        sys.exit("out of order")
    elif params["name"] == "add" and "n" not in params["arguments"]:
        send(id=request["id"], error={"code": -32602, "message": "n is missing"})
        continue
    else:
        assert ready
        total += params["arguments"].get("n", 0)
        if params["name"] == "save": open("answer", "w").write(str(total))
        result = {"content": [{"type": "text", "text": f"{total}{params['arguments'].get('note', '')}"}]}
    send(id=request["id"], result=result)
`;

const withServer = (program) =>
  answerTask("Count to 42.", {
    "task.toml": `[environment]
skills_dir = "skills"
[[environment.mcp_servers]]
name = "the till"
transport = "stdio"
command = "python3"
args = ["${program}"]`,
    "environment/server.py": SERVER,
    "environment/skills/till/skill.md":
      "\uFEFF---\r\nname: Till Guide\r\ndescription: Café sums.\r\n---\r\nAdd, then save.\r\n",
  });

const NOTE = ' it\'s $(date) `x`\n"é"';
const CALLS = [
  call("the_till__crash"),
  call("skill", { name: "till" }),
  bash("cd /tmp"),
  call("the_till__add", { n: 40, note: NOTE }),
  call("the_till__add"),
  call("the_till__add", { n: 2 }),
  call("the_till__save"),
];
const tasks = project.writeTasks("tasks", {
  till: withServer("server.py"),
  broken: withServer("absent.py"),
});

it("offers a task's tools and skills, and their calls survive a pause, a replay and a fork", async () => {
  const held = latch();
  const model = await project.model(async (request) => {
    if (turnOf(request) === 5) await held.opened;
    return follow(request, CALLS);
  });
  const before = project.write("before", { "AGENTS.md": "Work." });
  const after = project.write("after", {
    "AGENTS.md": "Work.",
    "hooks.js": `export const beforeTool = ({ args }) => (args.n === 2 ? { args: { n: 3 } } : undefined);`,
  });
  const config = { tasks, executor: model.settings, sandbox };
  const run = await pawl.compare(config, before, after, { id: "till", repeats: 1 });
  await eventually(() => expect(model.requests).toHaveLength(6));
  await pawl.pause("till");
  held.open();
  await untilStatus(project, "till", { spent: { modelCalls: 7 } });
  await pawl.down();
  await pawl.resume("till");
  const { result, rejected } = await run.wait();

  expect(result).toMatchObject({ baseline: 1, candidate: 0, forks: { sharedCalls: 6 } });
  expect(rejected).toEqual([
    { id: "broken", reason: expect.stringMatching(/MCP server "the till".*absent\.py/) },
  ]);
  const last = model.requests[CALLS.length];
  expect(last.tools.map((tool) => tool.function.name).join(" ")).toBe(
    "bash submit the_till__add the_till__save the_till__crash skill",
  );
  expect(taskOf(last)).toContain("- till: Café sums.");
  expect(outputsOf(last)).toEqual([
    "Error: The server stopped. out of order",
    "Add, then save.\n\nThis skill's files are in /app/skills/till.",
    "(empty)",
    `40${NOTE}`,
    "Error: n is missing",
    "42",
    "42",
  ]);

  const { id } = (await pawl.episodes("till")).episodes.find(({ outcome }) => outcome === "pass");
  expect(await pawl.replay(id, { repeats: 1 })).toMatchObject({
    outcome: "pass",
    reproduced: true,
  });
  expect(await pawl.perturb(id, { step: 4, repeats: 1 })).toMatchObject({ outcome: "fail" });
});
