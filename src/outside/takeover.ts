/**
 * Brings a new process of the program to where the last one stood. It is started as at first, on the
 * task's own files. The gateway then answers it with cues, which start the agent's servers again and
 * refill its memory, and puts the files back. None of that reaches the model or the journal.
 */

import { setTimeout as sleep } from "node:timers/promises";
import type { ToolCall } from "../domain/messages.js";
import type { Caller, Cue, Job, Memory } from "../executors/memory.js";
import type { Json } from "../models/json.js";
import type { ToolOutput } from "../models/wire/wire.js";
import type { Checkpoints } from "../sandbox/checkpoints.js";
import { awakeMs } from "../system/awake-clock.js";
import { Aliases, CUE_TOOL } from "./aliases.js";
import { CannotGoOnError } from "./errors.js";
import type { Processes } from "./processes.js";
import { MAIN, type Thread } from "./progress.js";
import { cueId, Splices } from "./splices.js";
import { stepsOf, type Threads } from "./threads.js";

const SERVERS_MS = 60_000;
const LOOK_AGAIN_MS = 50;
/** More than any context holds, so that the program asks for a summary. */
const FULL_CONTEXT = 10_000_000;
const NOTHING: Cue = { name: CUE_TOOL, args: {} };

/** A request as the program wrote it. */
export type Heard = {
  kind: Caller["kind"];
  conversation: readonly Json[];
  outputs: readonly ToolOutput[];
};

export type Stage = {
  checkpoints: Pick<Checkpoints, "lay" | "repair" | "restore" | "watchNames">;
  survey(): Promise<Processes>;
  conversationOf(thread: Thread): Promise<Json[]>;
};

/** Yields answers for the program, and is given the request that follows each. */
type Dialogue<Result = void> = AsyncGenerator<Json, Result, Heard>;

/** One thread's cues so far and their jobs, and for each answer still to come, whether it has text. */
type Series = { number: number; thread: Thread; cues: number; jobs: Job[]; spoke: boolean[] };

export class Takeover {
  readonly aliases = new Aliases();
  readonly splices: Splices;
  /** The threads that have not reached their recorded request. */
  private readonly due: Map<string, Thread>;
  private readonly dialogues = new Map<string, Dialogue>();
  /** By its name, what a subagent that a cue started must wait for. */
  private readonly parents = new Map<string, Promise<void>>();
  private readonly losses: Thread["notes"][string][];

  constructor(
    private readonly memory: Memory,
    private readonly threads: Threads,
    private readonly stage: Stage,
    private readonly over: AbortSignal,
  ) {
    this.splices = new Splices(memory, this.aliases);
    const { starts, pids, latest } = threads.standing;
    this.due = new Map(Object.entries(threads.standing.threads));
    const main = this.due.get(MAIN);
    if (main && starts.length > 0) main.notes[`pids ${latest.order}`] = lossOfPids(pids);
    this.losses = [...this.due.values()].flatMap(({ notes }) => Object.values(notes));
  }

  isDue(name: string): boolean {
    return this.due.has(name);
  }

  /** If the subagent ended before its parent's last cue, the news of that would never reach the model. */
  async awaitParent(name: string): Promise<void> {
    await this.parents.get(name);
  }

  /** The next cues for a thread that is due. Nothing, once this request stands for the recorded one. */
  async cuesFor(name: string, heard: Heard): Promise<Json | undefined> {
    const dialogue = this.dialogues.get(name) ?? this.lead(name, this.dialogues.size);
    this.dialogues.set(name, dialogue);
    const { value } = await dialogue.next(heard);
    if (!value) this.due.delete(name);
    return value || undefined;
  }

  /** Throws if one of the model's calls needs what only the last process knew. */
  check(calls: readonly ToolCall[]): void {
    const texts = calls.map(({ name, args }) => `${name} ${JSON.stringify(args)}`);
    for (const { lost, neededBy } of this.losses) {
      if (neededBy && texts.some((text) => new RegExp(neededBy, "s").test(text)))
        throw new CannotGoOnError(`it had ${lost}`);
    }
  }

  private async *lead(name: string, number: number): Dialogue {
    const thread = this.due.get(name) as Thread;
    const { starts, latest } = this.threads.standing;
    const needed = 1 + (name === MAIN ? starts.length : 0);
    const turns = this.memory.countsTurns
      ? thread.spoke.slice(0, thread.answer ? -1 : undefined)
      : [];
    const spoke = [...Array<boolean>(Math.max(0, needed - turns.length)).fill(true), ...turns];
    const series: Series = { number, thread, cues: 0, jobs: [], spoke };
    while (spoke.length > needed) yield* this.cue(series, [NOTHING], 0);
    if (name === MAIN) yield* this.rebuildSandbox(series);

    let release = (): void => {};
    const arrived = new Promise<void>((resolve) => {
      release = resolve;
    });
    this.over.addEventListener("abort", release);
    for (const { id } of thread.subagents) this.parents.set(id, arrived);
    this.threads.offer(thread.subagents);

    const remembered = Object.values(thread.notes).flatMap(({ cue }) => cue ?? []);
    const tokens = thread.kind === "summary" ? FULL_CONTEXT : 0;
    const heard = yield* this.cue(series, [NOTHING, ...remembered, ...thread.subagents], tokens);
    if (heard.kind !== thread.kind)
      throw new CannotGoOnError("its program did not ask for the same summary again");
    if (name === MAIN) {
      // The cues, and the hooks that they set off, have written to the files again.
      await this.stage.checkpoints.repair();
      await this.stage.checkpoints.restore(latest.checkpoint);
    }
    const recorded = await this.stage.conversationOf(thread);
    this.splices.add(name, thread.kind, recorded, heard.conversation);
    release();
  }

  /** Each start is redone on the files that it found, and what it writes is then covered by the record. */
  private async *rebuildSandbox(series: Series): Dialogue {
    const { stage, threads } = this;
    const { starts, latest } = threads.standing;
    threads.newlyDetached(await stage.survey());
    for (const start of starts.toSorted((a, b) => a.before.order - b.before.order)) {
      await this.awaitServers(start.before.order);
      await stage.checkpoints.lay(start.before.checkpoint);
      const keepNames = await stage.checkpoints.watchNames(latest.checkpoint);
      yield* this.cue(series, [...(start.directory ? [start.directory] : []), ...start.calls], 0);
      await keepNames({ leftProcesses: start.detached.length > 0 || !start.spokeTo });
      start.detached = threads.newlyDetached(await stage.survey());
    }
    await this.awaitServers(latest.order);
    await stage.checkpoints.lay(latest.checkpoint);
  }

  private async *cue(
    series: Series,
    cues: readonly (Cue & { id?: string })[],
    tokens: number,
  ): Dialogue<Heard> {
    const calls = cues.map((cue) => ({ ...cue, id: cueId(series.number, series.cues++) }));
    const heard = yield this.memory.answerWith(calls, {
      text: series.spoke.shift() ? "…" : "",
      tokens,
    });
    const earlier = series.jobs;
    series.jobs = this.memory.jobsAfter(earlier, stepsOf(calls, heard.outputs), heard.conversation);
    if (!earlier.every((job) => series.jobs.includes(job))) throw otherJobs();

    for (const [index, call] of calls.entries()) {
      const old = series.thread.jobs.filter(({ callId }) => callId === cues[index]?.id);
      const now = series.jobs.filter(({ callId }) => callId === call.id);
      if (old.length > 0 && old.length !== now.length) throw otherJobs();
      for (const [position, { callId, names }] of old.entries()) {
        this.aliases.add(callId, call.id);
        for (const [at, name] of names.entries())
          this.aliases.add(name, now[position]?.names[at] ?? name);
      }
    }
    return heard;
  }

  /** Waits for the servers that listened by then, on the same ports and in the same directories. */
  private async awaitServers(order: number): Promise<void> {
    const { servers } = this.threads.standing;
    const wanted = Object.keys(servers).filter((server) => Number(servers[server]) <= order);
    const deadline = awakeMs() + SERVERS_MS;
    while (wanted.length > 0) {
      const listening = (await this.stage.survey()).servers;
      if (wanted.every((server) => listening.includes(server))) return;
      const others = listening.filter((server) => !(server in servers));
      const missing = wanted.filter((server) => !listening.includes(server));
      if (others.length >= missing.length || awakeMs() > deadline)
        throw new CannotGoOnError("a server that it had started did not come back as it was");
      await sleep(LOOK_AGAIN_MS, undefined, { signal: this.over });
    }
  }
}

/** A process that is started again has another id, and the old one may now be the program's own. */
function lossOfPids(pids: readonly number[]): Thread["notes"][string] {
  const ids = ["cat", ...pids].join("|");
  return {
    lost: "a process that it knew by its id",
    neededBy: `(\\b|\\\\n)kill [^;&|]*(<|\\b(${ids})\\b)`,
  };
}

function otherJobs(): Error {
  return new CannotGoOnError("a command in the background did not run again as it had");
}
