/** Runs a harness over another's recorded episode, and pays only from the first difference. */

import { hashValue } from "../domain/hash.js";
import type { Entry, EntryOf } from "../domain/journal.js";
import type { Message, Reply, ToolSpec } from "../domain/messages.js";
import { changedAnything, showsTheSame } from "../domain/trace.js";
import type { ModelRequest } from "../models/model.js";
import { Effects, type EffectsOptions } from "./effects.js";
import { type Exchange, Tape } from "./tape.js";

/** A fork that was given no model and no sandbox has come to need one. */
export class OffTheTape extends Error {}

export function offTheTape(): never {
  throw new OffTheTape();
}

function hashRequest(messages: readonly Message[], tools: readonly ToolSpec[]): string {
  const offered = tools.map(({ name, description, parameters }) => [name, description, parameters]);
  return hashValue([messages, offered]);
}

/** Requests are not stored, so they are noted as the source's harness is run over its journal. */
export class RecordingEffects extends Effects {
  private readonly requests: string[] = [];

  override askModel(
    messages: readonly Message[],
    tools: readonly ToolSpec[],
    prompt?: string,
  ): Promise<Reply | null> {
    this.requests.push(hashRequest(messages, tools));
    return super.askModel(messages, tools, prompt);
  }

  get exchanges(): Exchange[] {
    let asked = 0;
    return this.journal.entries.flatMap((entry: Entry): Exchange[] => {
      if (entry.kind === "model") return [{ entry, request: this.requests[asked++] as string }];
      return entry.kind === "command" ? [{ entry }] : [];
    });
  }
}

/** The tape hears every call, from the journal or not, so a resumed fork goes on as it would have. */
export class ForkEffects extends Effects {
  readonly tape: Tape;
  private taped: Exchange["entry"] | undefined;
  private readonly hasShell: boolean;

  /** With `skipsCommands`, shared commands are not run: the sandbox is restored from the source's checkpoints. */
  constructor(
    options: EffectsOptions,
    source: readonly Exchange[],
    private skipsCommands = false,
  ) {
    super(options);
    this.tape = new Tape(source);
    this.hasShell = options.shell !== undefined;
  }

  override askModel(
    messages: readonly Message[],
    tools: readonly ToolSpec[],
    prompt?: string,
  ): Promise<Reply | null> {
    this.taped = this.tape.replyTo(hashRequest(messages, tools));
    // A hook's own question is paid for, but changes nothing by itself.
    if (!this.taped && prompt === undefined) this.tape.end();
    return super.askModel(messages, tools, prompt);
  }

  override async runCommand(command: string): Promise<EntryOf<"command">> {
    const taped = this.tape.resultOf(command);
    this.taped = taped;
    const entry = await super.runCommand(command);
    if (taped ? !showsTheSame(entry, taped) : changedAnything(entry)) this.tape.end();
    return entry;
  }

  protected override async buyReply(
    request: ModelRequest,
    prompt?: string,
  ): Promise<EntryOf<"model">> {
    if (this.taped?.kind !== "model") return super.buyReply(request, prompt);
    return this.journal.add({ ...this.taped, shared: true });
  }

  override restore(): Promise<void> {
    this.skipsCommands = false;
    return super.restore();
  }

  protected override async execute(command: string): Promise<EntryOf<"command">> {
    const taped =
      this.taped?.kind === "command" && !this.tape.commandsDiffer ? this.taped : undefined;
    if (!this.hasShell) return taped ?? offTheTape();
    return this.skipsCommands && taped?.checkpoint !== undefined ? taped : super.execute(command);
  }

  /** The model is shown the recorded timings, so that its next request is the recorded one too. */
  protected override async runLive(command: string): Promise<EntryOf<"command">> {
    const taped = this.taped?.kind === "command" ? this.taped : undefined;
    const live = await super.runLive(command);
    if (!taped || !showsTheSame(live, taped)) return live;
    return { ...taped, checkpoint: undefined, unsearched: undefined, background: undefined };
  }
}
