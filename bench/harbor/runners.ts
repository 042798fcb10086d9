import { mkdir, readdir, readFile, symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import type { Pawl } from "../../src/client/index.js";
import { packagePath } from "../../src/system/paths.js";
import { installPeer } from "../peers/install.js";
import { run } from "../support.js";

export const HARBOR = "harbor==0.26.0";

export type Job = { tasks: string; baseUrl: string; concurrency: number };

/** Each task's reward, which is null if the verifier left none. */
export type Rewards = Record<string, number | null>;

/**
 * Both changes save Harbor time. The private engine has no bridge, and without the second, Compose
 * waits ten seconds for each container's `sleep` to end.
 */
const COMPOSE_OVERRIDE = { services: { main: { network_mode: "none", stop_grace_period: "0s" } } };

const trialSchema = z.object({
  task_name: z.string(),
  verifier_result: z.object({ rewards: z.record(z.string(), z.number()) }).nullable(),
  exception_info: z
    .object({ exception_type: z.string(), exception_message: z.string() })
    .nullable(),
});

export function installHarbor(): Promise<string> {
  return installPeer({
    name: "harbor-runner-0.26.0",
    pip: [HARBOR],
    conda: ["docker-compose=5.5.1"],
  });
}

export async function underHarbor(job: Job, scratch: string): Promise<Rewards> {
  const prefix = await installHarbor();
  const plugins = join(scratch, "docker/cli-plugins");
  await mkdir(plugins, { recursive: true });
  await symlink(join(prefix, "bin/docker-compose"), join(plugins, "docker-compose"));
  const override = join(scratch, "override.json");
  await writeFile(override, JSON.stringify(COMPOSE_OVERRIDE));

  const options = {
    "--path": job.tasks,
    "--agent": "harbor_agent:Agent",
    "--n-concurrent": String(job.concurrency),
    "--extra-docker-compose": override,
    "--jobs-dir": scratch,
    "--job-name": "job",
  };
  const env = {
    ...process.env,
    HOME: scratch,
    DOCKER_CONFIG: join(scratch, "docker"),
    // The engine has no buildx, so both runners use its classic builder.
    DOCKER_BUILDKIT: "0",
    HARBOR_TELEMETRY: "0",
    LITELLM_LOCAL_MODEL_COST_MAP: "True",
    INSTANT_MODEL_URL: job.baseUrl,
    PYTHONPATH: packagePath("bench/peers"),
    PYTHONPYCACHEPREFIX: join(prefix, "bytecode"),
  };
  const args = ["run", "--quiet", "--yes", ...Object.entries(options).flat()];
  await run(join(prefix, "bin/harbor"), args, { env, cwd: scratch, maxBuffer: 2 ** 26 });
  return readTrials(join(scratch, "job"));
}

async function readTrials(folder: string): Promise<Rewards> {
  const rewards: Rewards = {};
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    if (!entry.isDirectory()) continue;
    const text = await readFile(join(folder, entry.name, "result.json"), "utf8");
    const trial = trialSchema.parse(JSON.parse(text));
    const failure = trial.exception_info;
    if (failure && failure.exception_type !== "RewardFileNotFoundError") {
      throw new Error(`Harbor could not run ${trial.task_name}: ${failure.exception_message}`);
    }
    const named = trial.verifier_result?.rewards;
    rewards[trial.task_name] = named ? (named.reward ?? Math.min(...Object.values(named))) : null;
  }
  return rewards;
}

export async function underPawl(
  { tasks, baseUrl, concurrency }: Job,
  pawl: Pawl,
): Promise<Rewards> {
  const executor = { model: "openai-compatible/instant", baseUrl };
  const started = await pawl.eval({ tasks, executor, concurrency, sandbox: "docker" });
  const rewards: Rewards = {};
  for (const { id, task } of (await started.wait()).result?.episodes ?? []) {
    rewards[task] = (await pawl.episode(id)).grade?.reward ?? null;
  }
  return rewards;
}
