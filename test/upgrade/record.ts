/** Records what this build stores, for later builds to open. Run it when a release has a new format. */
import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { writeAnswerTasks } from "../../bench/cluster/answer-tasks.js";
import { MIGRATIONS } from "../../src/store/migrations.js";
import { copyOfBuild, FORMATS, readEverything, startStoredModels } from "./support.js";

/** Between them, these run every workflow, under each protocol. */
const TESTS = [
  "runs/adaptive",
  "runs/control",
  "runs/self-update.",
  "qa/",
  "graders/runs",
  "mining/mine",
];

const target = join(FORMATS, String(MIGRATIONS.length));
const histories = join(target, "histories");
mkdirSync(FORMATS, { recursive: true });
// This fails if the format has been recorded, since a released one never changes.
mkdirSync(target);
mkdirSync(histories);

// A run stores the paths that its sandboxes must not see, so it is made away from the checkout.
const root = "/tmp/pawl-recording";
mkdirSync(root);
const { Pawl } = await copyOfBuild(root);
const pawl = new Pawl({ home: join(root, "home") });
const models = await startStoredModels();
const model = { model: "openai-compatible/scripted", baseUrl: models.baseUrl };
const config = {
  tasks: await writeAnswerTasks(join(root, "tasks"), 10),
  executor: model,
  optimizer: model,
  sandbox: "bubblewrap",
  selfEvolution: false,
  rounds: 1,
  candidates: 2,
  testRepeats: 1,
};
try {
  await (await pawl.run({ ...config, protocol: "paper" }, { id: "ended" })).wait();
  await pawl.wait("ended:qa");
  const paused = await pawl.run({ ...config, budget: { episodes: 16 } }, { id: "paused" });
  if ((await paused.wait()).state !== "paused")
    throw new Error("The run did not reach its budget.");
  await pawl.down();
  writeFileSync(
    join(target, "ended.json.gz"),
    gzipSync(JSON.stringify(await readEverything(pawl, "ended"))),
  );
  await pawl.backup(join(root, "backup"));
  const anonymous = ["--owner=0", "--group=0", "--numeric-owner"];
  execFileSync("tar", ["czf", join(target, "home.tar.gz"), ...anonymous, "-C", root, "backup"]);
} finally {
  await Promise.all([pawl.down(), pawl.close(), models.close()]);
  rmSync(root, { recursive: true });
}

execFileSync("vitest", ["run", "--project", "core", ...TESTS.map((name) => `test/${name}`)], {
  env: { ...process.env, PAWL_TEST_RECORD: histories },
  stdio: "inherit",
});
