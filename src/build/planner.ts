import type { Effects } from "../agent/effects.js";
import { bashTool } from "../agent/executor.js";
import { findingTool } from "../agent/finding-tool.js";
import type { Role } from "../agent/loop.js";
import { singleAnswerRole } from "../agent/single-answer.js";
import { defineTool } from "../agent/tool.js";
import { type Iteration, type Plan, planSchema } from "../domain/build.js";
import { type Bundle, describeStanding, type LedgerEntry } from "../domain/finding.js";

const LISTED_FILES = 20;

export const PLANNER_PROMPT = `You plan one iteration of a project. An engineer will do the work, and independent QA will check it.
Believe QA's findings, not what earlier iterations meant to do. Put reopened findings first. Name at most three priorities, each with the findings that it should close; the behaviour to preserve; and acceptance checks, as shell commands that end with status 0.
Your shell is in a copy of the latest commit. What you change there is thrown away. End with plan.`;

export type Situation = {
  iteration: number;
  specification: string;
  standings: readonly LedgerEntry[];
  latestBundle(entry: LedgerEntry): Promise<Bundle>;
  previous: Iteration | undefined;
};

/** Each plan is made anew from the specification and the evidence, never from a running summary. */
export class Planner {
  private made: Plan | undefined;
  private readonly unsettled: LedgerEntry[];

  constructor(private readonly situation: Situation) {
    this.unsettled = situation.standings
      .filter(({ status, doubt }) => status !== "closed" || doubt > 0)
      .sort((a, b) => Number(b.status === "reopened") - Number(a.status === "reopened"));
  }

  /** If the model gave none, the first findings that are not closed stand for one. */
  get plan(): Plan {
    const priorities = this.unsettled
      .slice(0, 3)
      .map(({ id, claim }) => ({ goal: claim, findings: [id] }));
    return this.made ?? { priorities, preserve: [], acceptance: [] };
  }

  role(effects: Effects, maxTurns: number): Role {
    const { standings, latestBundle } = this.situation;
    const plan = defineTool("plan", "Hand the plan to the engineer.", planSchema, (made) => {
      const unknown = made.priorities
        .flatMap(({ findings }) => findings)
        .find((id) => !standings.some((entry) => entry.id === id));
      if (unknown !== undefined) return `Error: there is no finding "${unknown}".`;
      this.made = made;
      return { output: "Planned.", finished: true };
    });
    const tools = [bashTool(effects), findingTool(standings, latestBundle), plan];
    return singleAnswerRole(this.brief(), tools, maxTurns);
  }

  private brief(): string {
    const { iteration, specification, standings, previous } = this.situation;
    const closed = standings.filter((entry) => !this.unsettled.includes(entry));
    return [
      `Plan iteration ${iteration}.`,
      `# Specification\n${specification}`,
      `# Findings that are not settled\n${this.unsettled.map(describeStanding).join("\n")}`,
      `# Closed findings\n${closed.map(describeStanding).join("\n") || "None."}`,
      previous &&
        `# The last iteration
Priorities: ${previous.plan.priorities.map(({ goal }) => goal).join("; ")}
Changed: ${previous.changedFiles.slice(0, LISTED_FILES).join(", ") || "nothing"}
Its acceptance checks: ${previous.outcome}`,
    ]
      .filter(Boolean)
      .join("\n\n");
  }
}
