import { hashBytes } from "../domain/hash.js";
import type { Reply, ToolCall } from "../domain/messages.js";
import type { Caller, Memory } from "../executors/memory.js";
import { FILES_HEADER } from "../executors/places.js";
import type { ForeignRequest } from "../models/forwarder.js";
import { asObject, type Json, objectsIn, parseJson } from "../models/json.js";
import { type Checkpoints, type Pieces, UNCHANGED } from "../sandbox/checkpoints.js";
import type { Sandbox } from "../sandbox/sandbox.js";
import { CannotGoOnError } from "./errors.js";
import { readFrozen, surveyProcesses } from "./processes.js";
import { MAIN, type Standing, type Thread } from "./progress.js";
import { type Stage, Takeover } from "./takeover.js";
import { Threads } from "./threads.js";

const NO_CHECKPOINT = "its files could not be stored";

export type KeeperOptions = {
  memory: Memory;
  sandbox: Sandbox;
  checkpoints: Checkpoints;
  pieces: Pieces;
  /** Prints what the relay sends in `FILES_HEADER`. */
  fingerprint: string;
  /** Where an earlier process stood. */
  recorded: Standing | undefined;
  /** Aborts when the program is ended. */
  over: AbortSignal;
};

/** A request as the model is to see it. */
export type Admitted = {
  request: ForeignRequest;
  /** Absent for a request apart from the conversations that are followed. */
  thread?: { name: string; kind: Caller["kind"] };
  /** It is the one at which the thread was interrupted. Its answer may have come by then. */
  repeated?: { answer: Json | undefined };
};

/** Stores a program's conversations and its sandbox at each request, and hands them to a later process. */
export class Keeper {
  /** The working directory's fingerprint at the latest request. */
  files: string | undefined;
  private readonly threads: Threads;
  private readonly takeover: Takeover | undefined;
  private readonly stored = new Set<string>();

  constructor(private readonly options: KeeperOptions) {
    const { memory, sandbox, checkpoints, recorded, over } = options;
    const latest = { checkpoint: UNCHANGED, order: 0 };
    const blank = { latest, threads: {}, starts: [], servers: {}, pids: [] };
    this.threads = new Threads(memory, recorded ?? blank);
    const stage: Stage = {
      checkpoints,
      survey: () => surveyProcesses(sandbox),
      conversationOf: ({ conversation }) => Promise.all(conversation.map((at) => this.get(at))),
    };
    this.takeover = recorded && new Takeover(memory, this.threads, stage, over);
  }

  get standing(): Standing {
    return this.threads.standing;
  }

  /** The sandbox is not yet as the last process left it. */
  get isTakingOver(): boolean {
    return this.takeover?.isDue(MAIN) ?? false;
  }

  /** `cues` answer a request that the model is not to see. */
  async admit(request: ForeignRequest): Promise<Admitted | { cues: Json }> {
    const { threads, takeover } = this;
    const { memory, sandbox, fingerprint } = this.options;
    const conversation = objectsIn(request.body[memory.field]);
    const caller = memory.callerOf(request.headers);
    const name = caller && threads.nameOf(caller, conversation);
    const outputs = request.wire.outputsIn(request.body);
    const named = caller && name !== undefined ? { name, kind: caller.kind } : undefined;
    const thread =
      named && !takeover?.isDue(named.name) && threads.isPartial(named, outputs)
        ? undefined
        : named;
    if (caller && !named)
      this.standing.obstacle = "a subagent was at work that Pawl cannot start again";
    if (!takeover) return { request, thread };

    let repeated: Admitted["repeated"];
    if (thread) await takeover.awaitParent(thread.name);
    if (thread && takeover.isDue(thread.name)) {
      const cues = await takeover.cuesFor(thread.name, {
        kind: thread.kind,
        conversation,
        outputs,
      });
      if (cues) return { cues };
      const { answer, awaited } = this.standing.threads[thread.name] as Thread;
      threads.offer(awaited);
      if (thread.name === MAIN) this.files = await readFrozen(sandbox, fingerprint);
      repeated = { answer: answer ? this.forProgram(await this.get(answer), awaited) : undefined };
    }
    const seen = takeover.splices.apply(conversation, name, caller?.kind);
    const body = { ...request.body, [memory.field]: seen };
    return { request: { ...request, body }, thread, repeated };
  }

  /** Stores what the request finds. `standing` changes only by the function that this returns. */
  async prepareArrival({ request, thread }: Admitted): Promise<(() => void) | undefined> {
    if (!thread) return undefined;
    const { memory, sandbox, checkpoints, fingerprint } = this.options;
    const conversation = objectsIn(request.body[memory.field]);
    const hashes: string[] = [];
    for (const item of conversation) hashes.push(await this.put(item));
    const checkpoint = await this.take();
    const processes = await surveyProcesses(sandbox);
    const outputs = request.wire.outputsIn(request.body);
    // Another thread's command may have begun since the relay looked.
    const isAlone = Object.keys(this.standing.threads).every((name) => name === thread.name);
    const filesChanged = !isAlone && this.files !== (await readFrozen(sandbox, fingerprint));
    this.files = request.headers[FILES_HEADER]?.toString();
    const found = { conversation, hashes, outputs, filesChanged, processes };
    return (): void => {
      this.threads.arrive({ ...thread, ...found, checkpoint: checkpoint ?? checkpoints.head });
      if (checkpoint === undefined) this.standing.obstacle = NO_CHECKPOINT;
    };
  }

  /** Likewise for the model's answer. */
  async prepareAnswer(
    { thread }: Admitted,
    answer: Json,
    reply: Reply,
  ): Promise<(() => void) | undefined> {
    if (!thread) return undefined;
    const hash = await this.put(answer);
    return (): void => this.threads.answered(thread.name, hash, reply);
  }

  /** A limit has ended every process, perhaps in the middle of a step. */
  async noteStop(): Promise<void> {
    const checkpoint = await this.take();
    if (checkpoint === undefined) this.standing.obstacle = NO_CHECKPOINT;
    else this.standing.latest = { checkpoint, order: this.standing.latest.order + 1 };
  }

  forProgram(answer: Json, calls: readonly ToolCall[]): Json {
    this.takeover?.check(calls);
    return this.takeover?.aliases.forProgram(answer) ?? answer;
  }

  /** An episode that is never interrupted must not fail for want of a checkpoint. */
  private take(): Promise<string | undefined> {
    return this.options.checkpoints.take().catch(() => undefined);
  }

  private async put(item: Json): Promise<string> {
    const content = Buffer.from(JSON.stringify(item));
    const hash = hashBytes(content);
    if (!this.stored.has(hash)) await this.options.pieces.put(content);
    this.stored.add(hash);
    return hash;
  }

  private async get(hash: string): Promise<Json> {
    const content = await this.options.pieces.get(hash);
    if (!content) throw new CannotGoOnError("its conversation is no longer stored");
    return asObject(parseJson(content.toString()));
  }
}
