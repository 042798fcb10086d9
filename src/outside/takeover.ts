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
import { awakeMs } from "../system/awake-clock.js";
import { Aliases } from "./aliases.js";
import { CannotGoOnError } from "./errors.js";
import type { Processes } from "./processes.js";
import { MAIN, type Thread } from "./progress.js";
import { cueId, Splices } from "./splices.js";
import { stepsOf, type Threads } from "./threads.js";

const SERVERS_MS = 60_000;
const LOOK_AGAIN_MS = 50;
/** More than any context holds, so that the program asks for a summary. */
const FULL_CONTEXT = 10_000_000;
/** No program has this tool, so it runs no hook and leaves only its id in the conversation. */
const NOTHING: Cue = { name: "pawl_cue", args: {} };

/** A request as the program wrote it. */
export type Heard = {
  kind: Caller["kind"];
  conversation: readonly Json[];
  outputs: readonly ToolOutput[];
};

export type Stage = {
  /** Lays the checkpoints up to this one over the sandbox. */
  lay(checkpoint: string): Promise<void>;
  restore(checkpoint: string): Promise<void>;
  survey(): Promise<Processes>;
  conversationOf(thread: Thread): Promise<Json[]>;
};

/** Yields answers for the program, and is given the request that follows each. */
type Dialogue<Result = void> = AsyncGenerator<Json, Result, Heard>;

/** What one thread's cues have brought about so far. */
type Series = { number: number; thread: Thread; cues: number; jobs: Job[] };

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
    this.due = new Map(Object.entries(threads.standing.threads));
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
    const series: Series = { number, thread, cues: 0, jobs: [] };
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
      await stage.lay(start.before.checkpoint);
      yield* this.cue(series, [...(start.directory ? [start.directory] : []), ...start.calls], 0);
      start.detached = threads.newlyDetached(await stage.survey());
    }
    await this.awaitServers(latest.order);
    await stage.restore(latest.checkpoint);
  }

  private async *cue(
    series: Series,
    cues: readonly (Cue & { id?: string })[],
    tokens: number,
  ): Dialogue<Heard> {
    const calls = cues.map((cue) => ({ ...cue, id: cueId(series.number, series.cues++) }));
    const heard = yield this.memory.answerWith(calls, tokens);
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

function otherJobs(): Error {
  return new CannotGoOnError("a command in the background did not run again as it had");
}
