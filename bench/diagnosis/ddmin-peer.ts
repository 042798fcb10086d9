/** What `pawl minimize` is compared with: plain ddmin over every step of the episode. */
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { text } from "node:stream/consumers";
import { finished } from "node:stream/promises";
import Docker from "dockerode";
import { run } from "../support.js";
import { ddmin } from "./ddmin.js";
import { times } from "./draws.js";
import type { Workload } from "./workloads.js";

export type Cost = { replays: number; seconds: number };

export type PeerResult = {
  steps: readonly number[];
  /** What plain ddmin takes. A repeated candidate is charged the time of its first replay. */
  charged: Cost;
  spent: Cost;
};

const CHECK = "mkdir -p /logs/verifier && bash /tests/test.sh";
const FAILURE_LINE = /^(FAIL|ERROR|\w+Error): .*$/gm;

const failureIn = (log: string): string => log.match(FAILURE_LINE)?.join("\n") ?? "";
const allSteps = ({ commands }: Workload): number[] => times(commands.length, (at) => at + 1);

async function exec(container: Docker.Container, command: string): Promise<string> {
  const process = await container.exec({
    Cmd: ["bash", "-c", command],
    AttachStdout: true,
    AttachStderr: true,
  });
  const stream = await process.start({});
  const output = new PassThrough();
  container.modem.demuxStream(stream, output, output);
  const [printed] = await Promise.all([text(output), finished(stream).finally(() => output.end())]);
  return printed;
}

async function replay(image: string, tests: string, commands: readonly string[]): Promise<string> {
  const container = await new Docker().createContainer({
    Image: image,
    Cmd: ["sleep", "infinity"],
    // Otherwise two quick edits can leave Python running stale bytecode.
    Env: ["PYTHONDONTWRITEBYTECODE=1"],
    HostConfig: { Init: true, NetworkMode: "none", Binds: [`${tests}:/tests:ro`] },
  });
  try {
    await container.start();
    for (const command of commands) await exec(container, command);
    return await exec(container, CHECK);
  } finally {
    await container.remove({ force: true });
  }
}

/** `folder` holds the task, with its Dockerfile. Building the image is not timed. */
export async function ddminOnDocker(
  workload: Workload,
  folder: string,
  recordedLog: string,
): Promise<PeerResult> {
  const image = (await run("docker", ["build", "-q", join(folder, "environment")])).stdout.trim();
  const tried = new Map<string, { same: boolean; seconds: number }>();
  const charged = { replays: 0, seconds: 0 };
  const spent = { replays: 0, seconds: 0 };
  const steps = await ddmin(allSteps(workload), async (candidate) => {
    let trial = tried.get(candidate.join());
    if (!trial) {
      const commands = workload.commands.filter((_, at) => candidate.includes(at + 1));
      const start = performance.now();
      const log = await replay(image, join(folder, "tests"), commands);
      const seconds = (performance.now() - start) / 1000;
      trial = { same: failureIn(log) === failureIn(recordedLog), seconds };
      tried.set(candidate.join(), trial);
      spent.replays += 1;
      spent.seconds += seconds;
    }
    charged.replays += 1;
    charged.seconds += trial.seconds;
    return trial.same;
  });
  return { steps, charged, spent };
}

/** How many replays plain ddmin would need, if every check gave the right answer. Nothing is run. */
export async function ddminReplays(workload: Workload): Promise<number> {
  let replays = 0;
  await ddmin(allSteps(workload), (candidate) => {
    replays += 1;
    return workload.needed.every((step) => candidate.includes(step));
  });
  return replays;
}
