import { delimiter } from "node:path";
import { afterAll, expect, it } from "vitest";
import { installPrograms } from "../../bench/setups/programs.js";
import { latch, untilStatus } from "../support/evolving.js";
import { answerTasks, createProject } from "../support/project.js";
import { PROGRAMS, turnOf } from "./interrupting.js";
import { KEY, startProviderServer } from "./provider-server.js";

const project = createProject();
const { pawl, environment } = project;
afterAll(() => project.dispose());

it("Claude Code goes on after a pause, a budget and kill -9, and repeats only the call in flight", async () => {
  environment.PATH = [await installPrograms(), environment.PATH].join(delimiter);
  environment.SCRIPTED_KEY = KEY;
  const { model, shell } = PROGRAMS["claude-code"];
  const holds = { 1: [latch(), latch()], 4: [latch(), latch()] };
  const turns = [];
  const server = await startProviderServer(async (request) => {
    const turn = turnOf(request);
    const folder = /made (\/tmp\/tmp\.\w+)/.exec(request.text)?.[1];
    turns.push(turn);
    holds[turn]?.[0].open();
    await holds[turn]?.[1].opened;
    if (turn === 0) return shell("echo made $(mktemp -d)");
    if (turn < 5)
      return { ...shell(`echo ${turn} >>${folder}/log`), tokens: turn === 2 ? 200_000 : 0 };
    if (turn === 5)
      return shell(`[ "$(echo $(cat ${folder}/log))" = "1 2 3 4" ] && echo 42 >answer`);
  });
  try {
    const run = await pawl.eval({
      tasks: project.writeTasks("tasks", answerTasks(1)),
      executor: { agent: "claude-code", model, ...server.settings },
      sandbox: project.sandbox,
      budget: { tokens: 200_000 },
    });
    await holds[1][0].opened;
    await pawl.pause(run.id);
    holds[1][1].open();
    await untilStatus(project, run.id, { state: "paused" });
    await pawl.resume(run.id);

    await untilStatus(project, run.id, { state: "paused", pause: { by: "budget" } });
    expect(turns).toEqual([0, 1, 2]);
    await pawl.resume(run.id, { budget: { tokens: 2_000_000 } });

    await holds[4][0].opened;
    process.kill((await pawl.up()).pids.worker, "SIGKILL");
    holds[4][1].open();

    const { result } = await run.wait();
    const { grade, work, transcript } = await pawl.episode(result.episodes[0].id);
    expect([grade.outcome, work.turns]).toEqual(["pass", 7]);
    expect(turns).toEqual([0, 1, 2, 3, 4, 4, 5, 6]);
    expect(transcript).not.toContain("restarted");
  } finally {
    server.close();
  }
});
