import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { afterAwake } from "../../system/awake-clock.js";
import { quote } from "../../system/shell.js";
import { kernelIsAtLeast } from "../kernel.js";
import { changesWork, differenceOf, type Listing, quoteListed } from "../listing.js";
import type { CommandResult, Listener } from "../sandbox.js";
import { BoundedOutput, MAX_OUTPUT_BYTES } from "./bounded-output.js";
import type { Channel } from "./channel.js";
import { changesBetween, type Dump, parseDump, type ShellState, scriptFor } from "./shell-state.js";

export const SHELL_LIMITS = [
  "time: Pawl times each command, and at the limit ends the processes that it started",
  `output: the first and last of each command's, ${MAX_OUTPUT_BYTES / 2 ** 20} MiB in all`,
];

const START_SECONDS = 60;
const CHECK_INTERVAL_MS = 25;
/** The longest tick of the clock that stamps files. */
const CLOCK_TICK_MS = 11;
const KILLED = 137;
const TIMED_OUT = 124;

const CROWDED_NOTICE = "\n[the process limit was reached, so every process was ended]\n";
const NO_JOBS_NOTICE = "\n[no earlier background process is still running]\n";

type Step = {
  output: BoundedOutput;
  exitCode: number;
  timedOut: boolean;
  /** Absent when the shell did not survive. */
  state?: Dump;
};

export type Survey = {
  files: Listing;
  /** Each background process, and its parent. */
  background: ReadonlyMap<number, number>;
  /** The id of the newest process when the last command began. */
  pidBefore: number;
  crowded: boolean;
};

export type ShellOptions = {
  workdir: string;
  variables: Record<string, string>;
  kernel: string;
  watchesCommands: boolean;
  /** The folders that are listed after each command, and those in which a change is the command's work. */
  listed: readonly string[];
  watched: readonly string[];
};

/** Before Linux 6.13, two writes within one tick of the clock leave the same timestamp. */
export async function nextClockTick(kernel: string): Promise<void> {
  if (!kernelIsAtLeast(kernel, 6, 13)) await sleep(CLOCK_TICK_MS);
}

/** Runs commands, one at a time, in a shell that is replaced whenever it is lost. */
export class PersistentShell {
  private directory: string;
  private state: Dump | undefined;
  /** How the first shell stood when it started. */
  private fresh: Dump | undefined;
  private running = false;
  private lastSurvey: Survey | undefined;
  private clockTick: Promise<void> | undefined;

  constructor(
    private readonly channel: Channel,
    private readonly options: ShellOptions,
  ) {
    this.directory = options.workdir;
  }

  async run(
    command: string,
    timeoutSeconds: number,
    timeUp?: AbortSignal,
    listen?: Listener,
  ): Promise<CommandResult> {
    this.running = true;
    const before = await this.look();
    await this.clockTick;
    const step = await this.runInLiveShell(command, timeoutSeconds, timeUp, listen);
    const changedState = differs(this.state, step.state);
    this.state = step.state;
    const after = await this.survey();
    this.running = false;
    const jobs = ({ background }: Survey): string => [...background.keys()].join();
    const lostJobs = step.timedOut && jobs(before) !== "" && jobs(after) === "";
    const notice = lostJobs ? NO_JOBS_NOTICE : "";
    return {
      output: step.output.text() + (after.crowded ? CROWDED_NOTICE : notice),
      exitCode: step.exitCode,
      timedOut: step.timedOut,
      truncated: step.output.truncated,
      // An empty listing means that none was asked for, or that `find` is not GNU's, so nothing is known.
      changedDisk:
        after.files === "" ||
        changesWork(differenceOf(before.files, after.files), this.options.watched),
      changedShell:
        !this.options.watchesCommands ||
        changedState ||
        after.crowded ||
        jobs(after) !== jobs(before),
    };
  }

  /** The sandbox as the last command left it. */
  async look(): Promise<Survey> {
    return this.lastSurvey ?? this.survey();
  }

  /** The last listing, if nothing can have changed a file since. */
  get settledFiles(): Listing | undefined {
    const { running, lastSurvey } = this;
    return running || lastSurvey?.background.size ? undefined : lastSurvey?.files || undefined;
  }

  /** As the last command that ended left it. */
  save(): ShellState {
    const { directory, fresh, state } = this;
    return { directory, changes: fresh && state ? changesBetween(fresh, state) : {} };
  }

  /** Starts a shell, if there is none. */
  async wake(): Promise<void> {
    this.state ??= (await this.runInLiveShell(":", START_SECONDS)).state;
  }

  async load(saved: ShellState): Promise<void> {
    if (isDeepStrictEqual(saved, this.save())) return;
    await this.wake();
    if (!this.state || !this.fresh) return;
    const script = scriptFor(saved, this.fresh, this.state);
    this.state = (await this.runInLiveShell(script, START_SECONDS)).state;
  }

  /** Keeps an upload from being counted as the next command's change. */
  forgetFiles(): void {
    this.lastSurvey = undefined;
  }

  private async runInLiveShell(
    command: string,
    timeoutSeconds: number,
    timeUp?: AbortSignal,
    listen?: Listener,
  ): Promise<Step> {
    const step = await this.step("run", command, timeoutSeconds, timeUp, listen);
    if (step) return step;
    const started = await this.step("start", this.prelude(), START_SECONDS);
    this.state = started?.state;
    this.fresh ??= this.state;
    const retried =
      this.state !== undefined && (await this.step("run", command, timeoutSeconds, timeUp, listen));
    if (retried) return retried;
    const output = new BoundedOutput();
    output.add(Buffer.from("[no shell can start: bash or cat is missing or damaged]\n"));
    return { output, exitCode: 127, timedOut: false };
  }

  private prelude(): string {
    const { variables, workdir } = this.options;
    const exports = Object.entries(variables).map(([name, value]) => quote(`${name}=${value}`));
    const enter = `cd -- ${quote(this.directory)} || cd -- ${quote(workdir)}`;
    return `${enter}\nunset OLDPWD\nexport -- ${exports.join(" ")}`;
  }

  /** Returns nothing if there was no shell to take the command, which then has not run. */
  private async step(
    verb: "start" | "run",
    command: string,
    timeoutSeconds: number,
    timeUp?: AbortSignal,
    listen?: Listener,
  ): Promise<Step | undefined> {
    const { channel } = this;
    const output = new BoundedOutput(listen);
    const timeoutMs = timeoutSeconds * 1000;
    let timedOut = false;
    const checks = setInterval(() => channel.send("check"), CHECK_INTERVAL_MS);
    const expire = (): void => {
      if (!timedOut) channel.send("reset");
      timedOut = true;
    };
    const cancelDeadline = afterAwake(timeUp?.aborted ? 0 : timeoutMs, expire);
    timeUp?.addEventListener("abort", expire);
    const stopTimers = (): void => {
      clearInterval(checks);
      cancelDeadline();
      timeUp?.removeEventListener("abort", expire);
    };

    try {
      // bash cannot hold NUL, and drops it from scripts too.
      channel.send(verb, `${command.replaceAll("\0", "")}\n`);
      const endings = ["gone", "ended"];
      let reply = await channel.receive(["status", "absent", ...endings], output.add, timeoutMs);
      const finished = reply.kind === "status";
      const [status, ...directory] = reply.words;
      const dump = new BoundedOutput();
      if (finished) reply = await channel.receive(["state", ...endings], dump.add, timeoutMs);
      stopTimers();

      if (reply.kind === "absent") {
        // Waiting for this passes over answers to checks, which would doom the next shell.
        if (!timedOut) channel.send("reset");
        await channel.receive(["ended"]);
        return undefined;
      }
      if (reply.kind === "state" && !timedOut) {
        this.directory = directory.join(" ");
        return { output, exitCode: Number(status), timedOut, state: parseDump(dump.text()) };
      }
      if (!timedOut) channel.send("reset");
      if (reply.kind !== "ended") {
        reply = await channel.receive(["status", "ended"], finished ? undefined : output.add);
        if (reply.kind === "status") await channel.receive(["ended"]);
      }
      const exitCode = timedOut
        ? TIMED_OUT
        : Number(finished ? status : (reply.words[0] ?? KILLED));
      return { output, exitCode, timedOut };
    } finally {
      stopTimers();
    }
  }

  private async survey(): Promise<Survey> {
    const { watchesCommands, listed, kernel } = this.options;
    this.channel.send("survey", watchesCommands ? listed.map(quoteListed).join(" ") : "");
    await this.channel.receive(["listing"]);
    const chunks: Buffer[] = [];
    const { words } = await this.channel.receive(["surveyed"], (data) => chunks.push(data));
    const [crowded, pidBefore, ...family] = words;
    const files = Buffer.concat(chunks).toString("latin1");
    if (files !== this.lastSurvey?.files) this.clockTick = nextClockTick(kernel);
    const background = new Map(
      family.map((pair) => pair.split(":").map(Number) as [number, number]),
    );
    this.lastSurvey = { files, background, pidBefore: Number(pidBefore), crowded: crowded === "1" };
    return this.lastSurvey;
  }
}

/** OLDPWD would make every `cd /app && ls` a change. */
function differs(before: Dump | undefined, after: Dump | undefined): boolean {
  if (!before || !after) return true;
  return (
    before !== after && Object.keys(changesBetween(before, after)).some((name) => name !== "OLDPWD")
  );
}
