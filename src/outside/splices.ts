/**
 * A new process knows only its task and the gateway's cues. In each of its requests, the recorded
 * conversation takes the place of those, so the model sees what it would have seen without a break.
 */

import type { Caller, Memory } from "../executors/memory.js";
import { type Json, objectsIn } from "../models/json.js";
import type { Aliases } from "./aliases.js";
import { CannotGoOnError } from "./errors.js";

const CUE_ID = /"pawl_cue_(\d+)_\d+"/g;

export function cueId(series: number, position: number): string {
  return `pawl_cue_${series}_${position}`;
}

type Splice = {
  name: string;
  kind: Caller["kind"];
  recorded: readonly Json[];
  /** What the program sent in its place, and where in that the last cue ends. */
  cued: readonly Json[];
  end: number;
  /** The model has been asked to sum the conversation up, so later requests may do without it. */
  summedUp: boolean;
};

export class Splices {
  private readonly bySeries = new Map<number, Splice>();

  constructor(
    private readonly memory: Memory,
    private readonly aliases: Aliases,
  ) {}

  /** From now on `recorded` stands for `cued`, which ends with the results of a series of cues. */
  add(name: string, kind: Caller["kind"], recorded: readonly Json[], cued: readonly Json[]): void {
    const last = lastCue(cued);
    if (!last) throw unrecognised();
    const summedUp = kind === "summary";
    this.bySeries.set(last.series, { name, kind, recorded, cued, end: last.end, summedUp });
  }

  /** A subagent or a side call that inherits the cues gets the recorded conversation too. */
  apply(conversation: readonly Json[], name?: string, kind?: Caller["kind"]): Json[] {
    const last = lastCue(conversation);
    const splice = last && this.bySeries.get(last.series);
    const own = [...this.bySeries.values()].find((each) => each.name === name);
    if (own && own !== splice && !own.summedUp) throw unrecognised();
    if (!last || !splice) return this.aliases.forModel([...conversation]);

    const isOwn = own === splice;
    if (isOwn && kind === "turn" && last.end !== splice.end) throw unrecognised();
    if (isOwn) splice.summedUp = kind === "summary";
    if (isOwn && kind === splice.kind && conversation.length === splice.cued.length)
      return [...splice.recorded];
    if (splice.kind === "summary") throw unrecognised();

    const history = this.memory.asHistory?.(splice.recorded) ?? splice.recorded;
    // The notices that followed the cues are left out too, but never the request's last word.
    const end = isOwn ? last.end + splice.cued.length - splice.end : last.end;
    const rest = conversation.slice(Math.max(last.end, Math.min(end, conversation.length - 1)));
    if (rest.length > 0) return [...history, ...this.aliases.forModel(rest)];
    return withQuestion(history, conversation.at(-1) as Json);
  }
}

/** A program may put its question at the end of the message that holds the cues' results. */
function withQuestion(history: readonly Json[], message: Json): Json[] {
  const question = objectsIn(message.content).at(-1);
  if (!question || lastCue([question])) throw unrecognised();
  const last = history.at(-1);
  if (!last || last.role !== message.role || !Array.isArray(last.content))
    return [...history, { ...message, content: [question] }];
  return [...history.slice(0, -1), { ...last, content: [...last.content, question] }];
}

function lastCue(conversation: readonly Json[]): { series: number; end: number } | undefined {
  for (let end = conversation.length; end > 0; end--) {
    const found = [...JSON.stringify(conversation[end - 1]).matchAll(CUE_ID)].at(-1);
    if (found) return { series: Number(found[1]), end };
  }
  return undefined;
}

function unrecognised(): Error {
  return new CannotGoOnError("its program rearranged the conversation");
}
