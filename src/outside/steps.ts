import { isDeepStrictEqual } from "node:util";
import { type Translation, Translator } from "../atif/translator.js";
import type { Entry, EntryOf } from "../domain/journal.js";
import type { ToolCall } from "../domain/messages.js";
import { withoutHeredocs } from "../domain/trace.js";
import { type Adapter, LONGEST_COMMAND_SECONDS, type ToolResult } from "../executors/adapter.js";
import type { ToolOutput } from "../models/wire/wire.js";

const NO_RESULT = "[the agent ended before it reported a result]";

/** Claude Code begins with the first; Codex puts one of the others in a header. */
const EXIT_STATUS = /^(?:Exit code:?|Process exited with code) (\d+)$/m;
const HEADER_CHARACTERS = 200;

const READER = /^read(_file)?$/i;

/** Only the working directory is watched. These may leave something elsewhere for a later step. */
const REACHES_FURTHER =
  /\b(cd|pushd|popd|export|source|install)\b|\/tmp\b|~\/|\$\{?HOME|(?<![&>|])&(?![&>])/;

/** Turns the tool calls that pass the gateway into steps that a replay can redo. */
export class StepReader {
  /** The working directory changed in a way that no command in the journal redoes. */
  missedChanges: boolean;
  /** The calls that have no result yet. */
  waiting: ToolCall[];
  private readonly translator: Translator;
  private files: string | undefined;

  constructor(
    private readonly adapter: Adapter,
    private readonly commandTimeoutSeconds: number,
    earlier?: { waiting: ToolCall[]; missedChanges: boolean },
  ) {
    this.waiting = earlier?.waiting ?? [];
    this.missedChanges = earlier?.missedChanges ?? false;
    this.translator = new Translator(adapter.title, adapter.replay !== undefined);
  }

  /** The working directory came to have this fingerprint by no step. */
  rebase(files: string | undefined): void {
    this.files = files;
  }

  expect(calls: readonly ToolCall[]): void {
    this.waiting.push(...calls);
  }

  /** The steps that have a result by now. `files` is a fingerprint of the working directory. */
  observe(outputs: readonly ToolOutput[], files: string | undefined, report?: string): Entry[] {
    const byCall = new Map(outputs.map((output) => [this.idOf(output), { ...output, report }]));
    const changed = this.files !== undefined && files !== this.files;
    this.files = files ?? this.files;
    const done = this.waiting.filter(({ id }) => byCall.has(id));
    this.waiting = this.waiting.filter(({ id }) => !byCall.has(id));

    const steps = done.map((call) =>
      this.stepFor(call, byCall.get(call.id) as ToolResult, changed),
    );
    const entries = steps.flatMap((step) => step.entries);
    const explained = steps.every(({ known }) => known) && entries.some(editsFiles);
    this.missedChanges ||= changed && !explained;
    return entries;
  }

  /** A call without a result may not have run, so it is shown but never redone. */
  finish(files: string): Entry[] {
    this.observe([], files);
    return this.waiting.map(({ name, args }) => ({
      kind: "tool",
      name,
      args,
      output: NO_RESULT,
      blocked: false,
    }));
  }

  private idOf({ callId, call }: ToolOutput): string | undefined {
    return (
      callId ?? this.waiting.find(({ name, args }) => isDeepStrictEqual(call, { name, args }))?.id
    );
  }

  /** `known` is false if the call may have done what its translation does not. */
  private translate(call: ToolCall, result: ToolResult): Translation & { known: boolean } {
    const { name, args } = call;
    if (this.adapter.translate) {
      const own = this.adapter.translate(call, result);
      return { name, args, ...own, known: own !== undefined };
    }
    const translated = this.translator.translate(name, args, result.output);
    return { ...translated, known: !this.translator.unreplayable.includes(name) };
  }

  private stepFor(
    call: ToolCall,
    result: ToolResult,
    changed: boolean,
  ): { entries: Entry[]; known: boolean } {
    const { replay } = this.adapter;
    const { output } = result;
    const translated = this.translate(call, result);
    const { name, args, blocked = false } = translated;
    const script = blocked ? undefined : replay?.commandFor?.(call);
    const command = script ?? translated.command;
    const step: Entry = { kind: "tool", name, args, output, blocked };
    if (command === undefined) return { entries: [step], known: blocked || translated.known };
    // An editor's effect is known from its call. That of code is known only by looking.
    const code =
      name === "bash" ? withoutHeredocs(String(args.command)) : script && String(args.input);
    const ran: EntryOf<"command"> = {
      ...editCommand(
        replay ? `(${replay.prelude}\n${command})` : command,
        // Claude Code's model may ask for longer, in milliseconds.
        Math.max(
          this.commandTimeoutSeconds,
          Math.min(Number(call.args.timeout) / 1000 || 0, LONGEST_COMMAND_SECONDS),
        ),
      ),
      output,
      exitCode:
        translated.exitCode ??
        Number(EXIT_STATUS.exec(output.slice(0, HEADER_CHARACTERS))?.[1] ?? 0),
      changedDisk: code === undefined ? !READER.test(name) : changed,
      changedShell: REACHES_FURTHER.test(code ?? ""),
    };
    return { entries: [ran, step], known: true };
  }
}

/** A command that stands for an edit which the agent made, and which Pawl has not run. */
export function editCommand(command: string, timeoutSeconds: number): EntryOf<"command"> {
  return {
    kind: "command",
    command,
    timeoutSeconds,
    output: "",
    exitCode: 0,
    timedOut: false,
    truncated: false,
    changedDisk: true,
    changedShell: false,
    durationMs: 0,
  };
}

function editsFiles(entry: Entry): boolean {
  return entry.kind === "command" && entry.changedDisk;
}
