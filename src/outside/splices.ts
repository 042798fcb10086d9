/**
 * A new process knows only its task and the gateway's cues. In each of its requests, the recorded
 * conversation takes the place of those, so the model sees what it would have seen without a break.
 */

import type { Caller, Memory } from "../executors/memory.js";
import type { Json } from "../models/json.js";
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
  /** The items after the last cue that the recorded ones also replace. */
  trailing: number;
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
    const trailing = cued.length - last.end;
    this.bySeries.set(last.series, {
      name,
      kind,
      recorded,
      trailing,
      summedUp: kind === "summary",
    });
  }

  /** A subagent or a side call that inherits the cues gets the recorded conversation too. */
  apply(conversation: readonly Json[], name?: string, kind?: Caller["kind"]): Json[] {
    const last = lastCue(conversation);
    const splice = last && this.bySeries.get(last.series);
    const own = [...this.bySeries.values()].find((each) => each.name === name);
    if (own && own !== splice && !own.summedUp) throw unrecognised();
    if (!last || !splice) return this.aliases.forModel([...conversation]);

    const rest = conversation.slice(last.end + (own === splice ? splice.trailing : 0));
    // With nothing after them, the program has put its question among the cues' results.
    if (rest.length === 0 ? splice.kind !== kind : splice.kind === "summary") throw unrecognised();
    if (own === splice) splice.summedUp = kind === "summary";
    if (rest.length === 0) return [...splice.recorded];
    const history = this.memory.asHistory?.(splice.recorded) ?? splice.recorded;
    return [...history, ...this.aliases.forModel(rest)];
  }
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
