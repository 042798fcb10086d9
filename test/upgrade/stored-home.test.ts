import { execFileSync } from "node:child_process";
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, it, onTestFinished } from "vitest";
import { mapExecutions } from "../../bench/cluster/histories.js";
import { findService } from "../../src/service/control.js";
import { repeatedCalls } from "../support/evolving.js";
import { createProject } from "../support/project.js";
import {
  copyOfBuild,
  FORMATS,
  readEverything,
  releasedFormats,
  startStoredModels,
} from "./support.js";

/** One more migration, and one more step both before and after where the stored run stands. */
function makeLater(build) {
  const step = "alter table runs add column later integer not null default 1";
  appendFileSync(join(build, "dist/src/store/migrations.js"), `MIGRATIONS.push("${step}");\n`);

  const file = join(build, "dist/src/workflows/evolution.js");
  const source = readFileSync(file, "utf8");
  const places = /^(?=.*(?:const protocol =|await activities.concludeEvolution))/gm;
  expect(source.match(places)).toHaveLength(2);
  const added = (at) => `if (patched("later-${at}")) await control.report({});\n`;
  writeFileSync(
    file,
    `import { patched } from "@temporalio/workflow";\n${source.replace(places, (_, at) => added(at))}`,
  );
  execFileSync(process.execPath, [join(build, "scripts/finish-build.mjs")]);
}

it.each(releasedFormats())(
  "opens a home of format %s whole, and finishes its paused run, under a later build",
  async (format) => {
    const project = createProject();
    const build = project.write("later", { ".keep": "" });
    const { Pawl } = await copyOfBuild(build, () => makeLater(build));
    const pawl = new Pawl({ home: project.home, environment: project.environment });
    const models = await startStoredModels();
    onTestFinished(() => Promise.all([pawl.close(), models.close(), project.dispose()]));

    execFileSync("tar", ["xzf", join(FORMATS, format, "home.tar.gz"), "-C", project.root]);
    expect(await pawl.restore(join(project.root, "backup"))).toEqual({ runs: 2 });
    const ended = JSON.parse(gunzipSync(readFileSync(join(FORMATS, format, "ended.json.gz"))));
    expect(ended.journals.length).toBeGreaterThan(10);
    expect(await readEverything(pawl, "ended")).toMatchObject(ended);

    const before = await pawl.status("paused");
    expect(before).toMatchObject({ state: "paused", round: 1 });
    const finished = (await pawl.episodes("paused")).episodes.filter(({ outcome }) => outcome);
    expect(finished).toHaveLength(7);
    await pawl.resume("paused", { budget: { episodes: 500 } });
    const { result } = await pawl.wait("paused");
    expect(result.test).toMatchObject({ baseline: 0, candidate: 1 });
    expect(repeatedCalls(models)).toBe(0);
    const { episodes } = await pawl.episodes("paused");
    const keys = episodes.map(({ purpose, harness, task, repeat }) =>
      [purpose, harness, task, repeat].join(),
    );
    expect(new Set(keys).size).toBe(keys.length);
    expect(episodes).toEqual(expect.arrayContaining(finished));

    const markers = await mapExecutions(
      (await findService(project.home)).temporal,
      async ({ workflowId, runId }, client) =>
        (await client.workflow.getHandle(workflowId, runId).fetchHistory()).events.filter(
          (event) => event.markerRecordedEventAttributes,
        ),
      "PawlRun = 'paused' and WorkflowType = 'evolution'",
    );
    expect(markers.flat()).toHaveLength(1);
    await expect(project.pawl.list()).rejects.toThrow("written by a newer Pawl");
  },
);
