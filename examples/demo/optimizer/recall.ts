import { type Conversation, type Step, stepsOf, type Turn } from "../chat.js";
import { diagnose, type Failure } from "./evidence.js";
import type { Files } from "./forms.js";

/** The tool that the optimizer writes for itself, around `verify`. */
export const CHECK_TOOL = "check_draft";

const DEFAULT_UNITS = 8;
const EPISODE_PATH = /^evidence\/episodes\/(.+)\.md$/;
const INCOMPLETE_TEXT = /\[more from offset \d+\]$|^\[[^\n]*\]$/;
const PLAN = /^Plan: (.+)\nTargets: (.*)$/m;

export type Plan = { summary: string; targets: string[] };

/** The optimizer keeps no state, so it says what it is doing and reads that back later. */
export function announce({ summary, targets }: Plan): string {
  return `Plan: ${summary}\nTargets: ${targets.join(", ")}`;
}

export function isCheck({ name }: Step): boolean {
  return name === "verify" || name === CHECK_TOOL;
}

export function isError({ output }: Step): boolean {
  return /^(Error|Blocked):/.test(output);
}

/** What the optimizer has read and done so far, read back from its messages. */
export class Recall {
  private readonly steps: Step[];
  private readonly plannedTurns: Turn[];

  constructor(private readonly conversation: Conversation) {
    this.steps = stepsOf(conversation.turns);
    this.plannedTurns = conversation.turns.filter(({ content }) => PLAN.test(content));
  }

  get editsDrawn(): number {
    return this.plannedTurns.length;
  }

  /** The latest edit, and the calls that followed it. */
  get plan(): (Plan & { since: Step[] }) | undefined {
    const turn = this.plannedTurns.at(-1);
    if (!turn) return undefined;
    const [, summary = "", targets = ""] = PLAN.exec(turn.content) ?? [];
    const { turns } = this.conversation;
    const since = stepsOf(turns.slice(turns.indexOf(turn) + 1));
    return { summary, targets: targets.split(", ").filter(Boolean), since };
  }

  called(name: string): boolean {
    return this.steps.some((step) => step.name === name);
  }

  text(path: string): string {
    return this.reads().get(path) ?? "";
  }

  get failures(): Failure[] {
    return [...this.reads()].flatMap(([path, text]) => {
      const task = EPISODE_PATH.exec(path)?.[1];
      return task ? diagnose(task, text) : [];
    });
  }

  /** The harness before any edit of this conversation. */
  get base(): Files {
    const listed = this.steps.find(({ name }) => name === "list_files")?.output.split("\n") ?? [];
    const files: Files = new Map(listed.map((path) => [path, null]));
    for (const [path, text] of this.reads()) {
      files.set(path, INCOMPLETE_TEXT.test(text) ? null : text);
    }
    return new Map([...files].filter(([path]) => !path.startsWith("evidence/")));
  }

  get draft(): Files {
    const files = this.base;
    for (const { name, args } of this.steps.filter((step) => !isError(step))) {
      if (name === "write_file") files.set(String(args.path), String(args.content));
      if (name === "delete_file") files.delete(String(args.path));
    }
    return files;
  }

  /** How many tasks the next `verify` may name. */
  get verifiable(): number {
    const tool = this.conversation.tools.find(({ name }) => name === "verify");
    if (!tool) return 0;
    const reports = this.steps.filter(isCheck).map(({ output }) => output);
    const said = [tool.description, ...reports].join("\n");
    const units = Number(said.match(/\d+(?= units?\b)/g)?.at(-1) ?? DEFAULT_UNITS);
    return /\bone (training )?task\b/.test(said) ? Math.min(units, 1) : units;
  }

  private reads(): Map<string, string> {
    const reads = this.steps.filter((step) => step.name === "read_file" && !isError(step));
    return new Map(reads.map(({ args, output }) => [String(args.path), output]));
  }
}
