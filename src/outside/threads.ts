import type { Reply, ToolCall } from "../domain/messages.js";
import { type Caller, DIRECTORY, type Job, type Memory, type Step } from "../executors/memory.js";
import type { Json } from "../models/json.js";
import type { ToolOutput } from "../models/wire/wire.js";
import type { Processes } from "./processes.js";
import { MAIN, type Standing, type Start } from "./progress.js";

export type Arrival = {
  name: string;
  kind: Caller["kind"];
  conversation: readonly Json[];
  hashes: string[];
  outputs: readonly ToolOutput[];
  checkpoint: string;
  /** Since the checkpoint before. */
  filesChanged: boolean;
  processes: Processes;
};

export function stepsOf(calls: readonly ToolCall[], outputs: readonly ToolOutput[]): Step[] {
  return calls.flatMap((call) => {
    const output = outputs.find(({ callId }) => callId === call.id)?.output;
    return output === undefined ? [] : { call, output };
  });
}

/** Follows the conversations of a program and its subagents, and what they leave running. No I/O. */
export class Threads {
  private readonly names = new Map<string, string | undefined>();
  /** Calls that start a subagent which has not spoken yet. */
  private offered: ToolCall[] = [];
  private connections: ReadonlySet<string> = new Set();
  private detached: ReadonlySet<number> | undefined;

  constructor(
    private readonly memory: Memory,
    readonly standing: Standing,
  ) {}

  /** A name that outlasts the process, as the program's own ids do not. Nothing, if no known call started it. */
  nameOf({ id }: Caller, conversation: readonly Json[]): string | undefined {
    if (!this.names.has(id))
      this.names.set(id, this.names.size === 0 ? MAIN : this.claimBrief(conversation));
    return this.names.get(id);
  }

  /** A summary that leaves out the last step is no place to go on from, as that step's result is unknown. */
  isPartial(
    { name, kind }: Pick<Arrival, "name" | "kind">,
    outputs: readonly ToolOutput[],
  ): boolean {
    const awaited = this.standing.threads[name]?.awaited ?? [];
    return kind === "summary" && stepsOf(awaited, outputs).length < awaited.length;
  }

  /** The program has been given these calls. */
  offer(calls: readonly ToolCall[]): void {
    this.offered.push(...calls.filter((call) => this.startsSubagent(call)));
  }

  /** Those that are new since the last look. What runs at the first is the program's own doing. */
  newlyDetached({ detached }: Processes): number[] {
    const known = this.detached;
    this.detached = new Set(detached);
    return known ? detached.filter((pid) => !known.has(pid)) : [];
  }

  arrive(arrival: Arrival): void {
    const { memory, standing } = this;
    const { name, kind, conversation, processes } = arrival;
    const before = standing.threads[name];
    const steps = stepsOf(before?.awaited ?? [], arrival.outputs);
    const calls = steps.map(({ call }) => call);
    const jobs = memory.jobsAfter(before?.jobs ?? [], steps, conversation);
    const at = { checkpoint: arrival.checkpoint, order: standing.latest.order + 1 };

    for (const thread of Object.values(standing.threads))
      thread.halfDone ||= arrival.filesChanged && !thread.awaited.every(memory.isHarmless);
    standing.latest = at;
    standing.pids = processes.pids;
    if (name === MAIN) standing.obstacle = undefined;
    standing.servers = Object.fromEntries(
      processes.servers.map((server) => [server, standing.servers[server] ?? at.order]),
    );
    standing.threads[name] = {
      kind,
      at,
      conversation: arrival.hashes,
      spoke: before?.kind === "turn" ? before.spoke : [],
      awaited: [],
      halfDone: false,
      notes: memory.notesAfter(before?.notes ?? {}, steps, conversation),
      jobs,
      subagents: [...(before?.subagents ?? []), ...calls].filter(
        (call) => this.startsSubagent(call) && hasJob(call, jobs),
      ),
    };

    const detached = this.newlyDetached(processes);
    const connected = processes.connections.some((connection) => !this.connections.has(connection));
    this.connections = new Set(processes.connections);
    if (before) {
      standing.starts.push({
        spokeTo: JSON.stringify(calls).includes("mcp__") ? "mcp" : connected ? "server" : undefined,
        before: before.at,
        directory: (before.notes[DIRECTORY] ?? standing.threads[MAIN]?.notes[DIRECTORY])?.cue,
        calls: calls.filter((call) => !memory.isHarmless(call)),
        detached,
      });
    }
    this.forgetEndedStarts(before?.jobs ?? [], processes);
    this.forgetEndedThreads();
  }

  answered(name: string, answer: string, { content, toolCalls }: Reply): void {
    const thread = this.standing.threads[name];
    this.offer(toolCalls);
    if (!thread) return;
    thread.answer = answer;
    thread.awaited = toolCalls;
    thread.spoke.push(content.trim() !== "");
  }

  private startsSubagent(call: ToolCall): boolean {
    return this.memory.briefOf(call) !== undefined;
  }

  /** A subagent that inherits its parent's conversation holds earlier briefs too, so the last counts. */
  private claimBrief(conversation: readonly Json[]): string | undefined {
    const text = JSON.stringify(conversation);
    const [found] = this.offered
      .map((call) => {
        const brief = JSON.stringify(this.memory.briefOf(call)?.trim()).slice(1, -1);
        const start = text.lastIndexOf(brief);
        return { call, start, end: start + brief.length };
      })
      .filter(({ start }) => start >= 0)
      .sort((a, b) => b.end - a.end || a.start - b.start);
    this.offered = this.offered.filter((call) => call !== found?.call);
    return found?.call.id;
  }

  private forgetEndedStarts(earlierJobs: readonly Job[], processes: Processes): void {
    const jobs = Object.values(this.standing.threads).flatMap((thread) => thread.jobs);
    const goesOn = (start: Start): Start[] => {
      const detached = start.detached.filter((pid) => processes.detached.includes(pid));
      const calls = start.calls.filter(
        (call) => detached.length > 0 || hasJob(call, jobs) || !hasJob(call, earlierJobs),
      );
      const runs = detached.length > 0 ? calls.length > 0 : calls.some((at) => hasJob(at, jobs));
      const isHeard = start.spokeTo === "mcp" || (start.spokeTo && processes.servers.length > 0);
      return runs || (isHeard && calls.length > 0) ? [{ ...start, calls, detached }] : [];
    };
    this.standing.starts = this.standing.starts.flatMap(goesOn);
  }

  private forgetEndedThreads(): void {
    const { threads } = this.standing;
    const live = new Set([MAIN]);
    for (const name of live) {
      const { awaited = [], subagents = [] } = threads[name] ?? {};
      for (const { id } of [...awaited, ...subagents]) live.add(id);
    }
    for (const name of Object.keys(threads)) if (!live.has(name)) delete threads[name];
  }
}

function hasJob({ id }: ToolCall, jobs: readonly Job[]): boolean {
  return jobs.some(({ callId }) => callId === id);
}
