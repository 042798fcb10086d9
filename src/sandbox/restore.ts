/**
 * Brings a fresh sandbox to the state that recorded commands left. Checkpoints give the files and the
 * shell. A command runs again only for what they do not hold, in the state in which it first ran, and
 * the recorded files are then laid over what it did.
 */

import { posix } from "node:path";
import { type Command, showsTheSame } from "../domain/trace.js";
import { type Checkpoints, UNCHANGED } from "./checkpoints.js";
import { isEphemeral, type Jobs } from "./jobs.js";
import { filesOf } from "./layer.js";
import type { Sandbox } from "./sandbox.js";
import { StateLostError } from "./sandbox.js";

const PORT_TIMEOUT_MS = 30_000;

export type Restoring = {
  sandbox: Sandbox;
  checkpoints: Checkpoints;
  jobs: Jobs;
  /** A command that runs again may show something else. */
  isLenient?: boolean;
};

/** Throws `StateLostError` if the sandbox is not then as the model was told. */
export async function restoreState(place: Restoring, commands: readonly Command[]): Promise<void> {
  const { checkpoints, jobs } = place;
  const last = checkpointed(commands).at(-1)?.checkpoint ?? UNCHANGED;
  const unstored = await withUnstoredFiles(checkpoints, commands, last);
  const lastSearched = commands.findLastIndex(
    ({ unsearched, checkpoint }) => checkpoint !== undefined && !unsearched,
  );
  let reached = UNCHANGED;

  for (const [index, recorded] of commands.entries()) {
    const mustMatch = recorded.checkpoint === undefined || unstored.has(recorded);
    const wasHeard = jobs.processes.size > 0 && mayHaveBeenHeard(commands[index - 1], recorded);
    if (mustMatch || wasHeard || index > lastSearched || startsLastingJob(commands, index)) {
      if (reached !== checkpoints.head) await checkpoints.lay(reached);
      await runAgain(place, commands, index, mustMatch);
    }
    reached = recorded.checkpoint ?? reached;
    if (recorded.checkpoint !== undefined) await endWhatEnded(jobs, commands[index - 1], recorded);
  }
  if (commands.at(-1)?.checkpoint !== undefined) {
    await checkpoints.lay(last);
    await awaitServers(jobs, commands);
    if (jobs.processes.size > 0) await checkpoints.repair();
    await checkpoints.restore(last);
  }
  if (jobs.processes.size > 0) await jobs.spareIds();
}

async function runAgain(
  { sandbox, checkpoints, jobs, isLenient }: Restoring,
  commands: readonly Command[],
  index: number,
  mustMatch: boolean,
): Promise<void> {
  const recorded = commands[index] as Command;
  const started = recorded.background?.started;
  const differs = (how: string): StateLostError =>
    new StateLostError(`command ${index + 1} had to be run again, and ${how}`);

  const run = async (): Promise<{ leftProcesses: boolean }> => {
    const changedElsewhere = recorded.unsearched ? await checkpoints.watchElsewhere() : undefined;
    if (started) await jobs.continueAfter(started.pidBefore);
    const live = await sandbox.run(recorded.command, recorded.timeoutSeconds);
    const background = await jobs.note(recorded.command, started?.job);
    if (
      !isLenient &&
      !showsTheSame(live, recorded) &&
      (mustMatch || (await changedElsewhere?.()))
    ) {
      throw live.exitCode === recorded.exitCode
        ? differs("printed something else")
        : differs(`ended with status ${live.exitCode}, not ${recorded.exitCode}`);
    }
    if (!background?.started) return { leftProcesses: false };
    const lost = toldPids(commands, index).find((pid) => !jobs.processes.has(pid));
    if (lost) throw differs(`its process did not get the id ${lost} again`);
    await jobs.quiet();
    return { leftProcesses: true };
  };
  await (recorded.checkpoint === undefined ? run() : checkpoints.redo(recorded.checkpoint, run));
}

/** The commands that wrote a file which no checkpoint holds, and the later ones that name it. */
async function withUnstoredFiles(
  checkpoints: Checkpoints,
  commands: readonly Command[],
  last: string,
): Promise<Set<Command>> {
  const chain = await checkpoints.linksTo(last);
  const files = filesOf(chain);
  const found = new Set<Command>();
  if ([...files.values()].every(({ layer }) => layer)) return found;
  // One such file may have been made from another that is gone by now, so all of them count.
  const names = new Set<string>();
  let laid = 0;
  for (const command of commands) {
    const end = Math.max(laid, chain.findIndex(({ id }) => id === command.checkpoint) + 1);
    const written = chain.slice(laid, end).flatMap(({ leftOut }) => leftOut);
    laid = end;
    const words = command.command.split(/[\s/'"=<>|;&()]+/);
    if (written.length > 0 || words.some((word) => names.has(word))) found.add(command);
    for (const { path } of written) names.add(posix.basename(path));
  }
  return found;
}

/** Of the others, it is not known what they left running either. */
function checkpointed(commands: readonly Command[]): Command[] {
  return commands.filter(({ checkpoint }) => checkpoint !== undefined);
}

/** Such a command may have changed what a server holds in memory. */
function mayHaveBeenHeard(previous: Command | undefined, { background }: Command): boolean {
  return (background?.heard ?? 0) > (previous?.background?.heard ?? Infinity);
}

function startsLastingJob(commands: readonly Command[], index: number): boolean {
  const job = commands[index]?.background?.started?.job;
  const isAlive = ({ background }: Command): boolean =>
    background?.processes.some((process) => process.job === job) ?? false;
  return job !== undefined && checkpointed(commands.slice(index)).every(isAlive);
}

/** The ids of the lasting processes of this command that the model was shown, or had put in a file or a variable. */
function toldPids(commands: readonly Command[], index: number): number[] {
  const pidsAfter = (command: Command | undefined): number[] =>
    command?.background?.processes.map(({ pid }) => pid) ?? [];
  const [earlier, lasting] = [
    pidsAfter(commands[index - 1]),
    pidsAfter(checkpointed(commands).at(-1)),
  ];
  return pidsAfter(commands[index]).filter(
    (pid) =>
      !earlier.includes(pid) &&
      lasting.includes(pid) &&
      wasTold(commands.slice(index), pid, /\$\{?!|pid/i),
  );
}

function wasTold(commands: readonly Command[], number: number, asking: RegExp): boolean {
  const mention = new RegExp(`\\b${number}\\b`);
  return commands.some(({ command, output }) => asking.test(command) || mention.test(output));
}

function endWhatEnded(
  jobs: Jobs,
  previous: Command | undefined,
  { background }: Command,
): Promise<void> {
  const alive = background?.processes ?? [];
  const hasEnded = ([pid, job]: [number, number]): boolean =>
    !alive.some((process) => process.job === job) ||
    (!alive.some((process) => process.pid === pid) &&
      (previous?.background?.processes.some((process) => process.pid === pid) ?? false));
  return jobs.end([...jobs.processes].filter(hasEnded).map(([pid]) => pid));
}

async function awaitServers(jobs: Jobs, commands: readonly Command[]): Promise<void> {
  const ports = (commands.at(-1)?.background?.ports ?? []).filter(
    (port) => !isEphemeral(port) || wasTold(commands, port, /(?<![a-z])port/i),
  );
  const [closed] = await jobs.awaitPorts(ports, jobs.processes.size > 0 ? PORT_TIMEOUT_MS : 0);
  if (closed) throw new StateLostError(`its server on port ${closed} did not come back`);
}
