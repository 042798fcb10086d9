import { seedFrom } from "../domain/hash.js";
import { type EntryOf, tokensSpentIn } from "../domain/journal.js";
import { type Message, NO_USAGE, type Reply, type ToolSpec } from "../domain/messages.js";
import { commandsOf } from "../domain/trace.js";
import { type Completion, ModelError, type ModelRequest, refusalOf } from "../models/model.js";
import type { Sandbox } from "../sandbox/sandbox.js";
import type { Charge } from "../store/ledger.js";
import { awakeMs } from "../system/awake-clock.js";
import type { Journal } from "./journal.js";
import type { Recording } from "./recorder.js";

/** Makes one paid call, waiting through outages. It throws to pause the episode. */
export type PaidModel = (request: ModelRequest) => Promise<Completion & { durationMs: number }>;

export type Shell = {
  sandbox: Pick<Sandbox, "run">;
  commandTimeoutSeconds: number;
  recorder?: Recording;
};

export type EffectsOptions = {
  journal: Journal;
  model: PaidModel;
  /** Absent for a role that has no shell. */
  shell?: Shell;
  /** Names the episode apart from its run, so that equal runs draw equal seeds. */
  seedKey: string;
  timeoutSeconds: number;
  maxTokens?: number | undefined;
};

/** The agent's only ways to touch the world. Each goes through the journal. */
export class Effects {
  readonly journal: Journal;
  private modelCalls = 0;
  private busyMs = 0;
  private tokens = 0;

  constructor(private readonly options: EffectsOptions) {
    this.journal = options.journal;
  }

  /** Brings the sandbox to the journal's state. That waits until something is run or paid for. */
  async restore(): Promise<void> {
    await this.options.shell?.recorder?.begin(commandsOf(this.journal.entries));
  }

  /** Stores the entries that wait, with their checkpoints. */
  async store(charge?: Charge): Promise<void> {
    await this.options.shell?.recorder?.seal();
    await this.journal.store(charge);
  }

  /** Stores all that a later sandbox needs, before this one is given up. */
  suspend(): Promise<void> {
    this.options.shell?.recorder?.lookAgain();
    return this.store();
  }

  /** Made of recorded durations, so that pauses, outages and restarts take nothing from it. */
  get secondsLeft(): number {
    return this.options.timeoutSeconds - this.busyMs / 1000;
  }

  get tokensLeft(): number {
    return (this.options.maxTokens ?? Infinity) - this.tokens;
  }

  seed(...parts: readonly (string | number)[]): number {
    return seedFrom(this.options.seedKey, ...parts);
  }

  /** Null means that the messages do not fit the model's context. A refusal is thrown. */
  async askModel(
    messages: readonly Message[],
    tools: readonly ToolSpec[],
    prompt?: string,
  ): Promise<Reply | null> {
    this.modelCalls += 1;
    const entry =
      this.journal.replay("model", (recorded) => recorded.prompt === prompt) ??
      (await this.buyReply({ messages, tools, seed: this.seed(this.modelCalls) }, prompt));
    this.busyMs += entry.durationMs;
    this.tokens += tokensSpentIn([entry]);
    const refusal = entry.reply && refusalOf(entry.reply);
    if (refusal) throw refusal;
    return entry.reply;
  }

  /** A question apart from the conversation. Nothing means that it does not fit the context. */
  async askAside(prompt: string): Promise<string | undefined> {
    return (await this.askModel([{ role: "user", content: prompt }], [], prompt))?.content;
  }

  async runCommand(command: string): Promise<EntryOf<"command">> {
    const entry =
      this.journal.replay("command", (recorded) => recorded.command === command) ??
      this.journal.add(await this.execute(command));
    this.busyMs += entry.durationMs;
    return entry;
  }

  protected async buyReply(request: ModelRequest, prompt?: string): Promise<EntryOf<"model">> {
    const common = { kind: "model", prompt, seed: request.seed } as const;
    await this.restore();
    const call = this.options.model(request);
    const recorder = this.options.shell?.recorder;
    const completion = await (recorder?.during(call) ?? call).catch(async (error: unknown) => {
      if (error instanceof ModelError && error.kind === "overflow") return undefined;
      // What is not stored here is done again, so the first error is the one that matters.
      if (recorder) await this.suspend().catch(() => {});
      throw error;
    });
    if (!completion) {
      return this.journal.add({ ...common, reply: null, usage: NO_USAGE, durationMs: 0 });
    }
    const { reply, usage, usd, durationMs } = completion;
    const entry = this.journal.add({ ...common, reply, usage, durationMs });
    await this.store({ usage, usd });
    return entry;
  }

  protected async execute(command: string): Promise<EntryOf<"command">> {
    await this.restore();
    const run = (): Promise<EntryOf<"command">> => this.runLive(command);
    return this.options.shell?.recorder?.record(run) ?? run();
  }

  protected async runLive(command: string): Promise<EntryOf<"command">> {
    if (!this.options.shell) throw new Error("This role has no shell.");
    const { sandbox, commandTimeoutSeconds } = this.options.shell;
    const timeoutSeconds = Math.min(commandTimeoutSeconds, Math.max(1, this.secondsLeft));
    const started = awakeMs();
    const result = await sandbox.run(command, timeoutSeconds);
    const durationMs = Math.round(awakeMs() - started);
    return { kind: "command", command, timeoutSeconds, ...result, durationMs };
  }
}
