import type { Budget, RunStatus, Spend } from "../client/index.js";
import { compact, count, dollars, duration, plural, points, scoreOrNone, since } from "./format.js";

/** Fewer episodes say little about the pace. */
const EPISODES_FOR_A_PACE = 5;

export function renderSpend({ episodes, modelCalls, tokens, usd }: Spend): string {
  return [
    plural(episodes, "episode"),
    plural(modelCalls, "model call"),
    plural(tokens, "token"),
    dollars(usd),
  ].join(", ");
}

export function renderStage(status: RunStatus): string {
  const { kind, round, rounds, phase, pause, waitingFor } = status;
  if (pause) return `paused ${since(pause.since)}: ${pause.reason}`;
  if (waitingFor)
    return `waiting ${waitingFor.since ? `${since(waitingFor.since)} ` : ""}for ${waitingFor.reason}`;
  if (status.state !== "running") return status.state;
  if (kind === "mining") return kind;
  if (kind === "build") return `iteration ${round} of at most ${rounds}, ${phase}`;
  if (kind === "grader") return phase === "testing" ? "measuring" : `round ${round} of ${rounds}`;
  const inRound = kind === "evolution" && phase !== "selecting" && phase !== "testing";
  return inRound ? `round ${round} of ${rounds}, ${phase}` : phase;
}

export function resumeCommand(status: RunStatus): string {
  return `pawl resume ${status.id}${resumeHint(status)}`;
}

function resumeHint({ pause, kind, phase, estimatedEpisodes, budget }: RunStatus): string {
  if (pause?.by !== "budget") return "";
  const canFinish = kind === "evolution" && phase !== "testing";
  const isShort = pause.unit === "episodes" && estimatedEpisodes > (budget.episodes ?? 0);
  return ` --${pause.unit} ${isShort ? estimatedEpisodes : "NEW_TOTAL"}${canFinish ? " (or --finish, to test the best harness so far)" : ""}`;
}

export function headline(status: RunStatus): string {
  if (!status.result || status.kind === "import" || status.kind === "grader") return "";
  if (status.kind === "build") return status.result.done ? "done" : "not done";
  if (status.kind === "mining") return plural(status.result.admitted.length, "task");
  if (status.kind === "eval") return scoreOrNone(status.result.score);
  if (status.kind === "ablate") return plural(status.result.parts.length, "part");
  const { difference, verdict } = status.kind === "compare" ? status.result : status.result.test;
  return `${points(difference)} ${verdict}`;
}

export function isOpen({ state }: Pick<RunStatus, "state">): boolean {
  return state === "running" || state === "paused" || state === "waiting";
}

/** Whether a run's estimate of episodes says how long it will be. */
export function countsEpisodes({ kind }: Pick<RunStatus, "kind">): boolean {
  return ["evolution", "eval", "compare", "ablate"].includes(kind);
}

export function finishedEpisodes({ outcomes }: RunStatus): number {
  return outcomes.pass + outcomes.fail + outcomes.error;
}

/** Working time, at the pace so far. */
export function timeLeft(status: RunStatus): string | undefined {
  const done = finishedEpisodes(status);
  const left = status.estimatedEpisodes - done;
  if (!countsEpisodes(status) || !isOpen(status) || done < EPISODES_FOR_A_PACE || left <= 0)
    return undefined;
  const hours = (status.spent.hours * left) / done;
  return `about ${duration(Math.max(hours, 1 / 60))} left`;
}

/** `share` is of the budget, if there is one. */
export type Meter = { unit: keyof Budget; label: string; text: string; share: number | undefined };

const UNITS = [
  ["episodes", "Episodes", count],
  ["tokens", "Tokens", compact],
  ["usd", "Cost", dollars],
  ["hours", "Time", duration],
] as const;

export function metersOf({ spent, budget }: Pick<RunStatus, "spent" | "budget">): Meter[] {
  return UNITS.flatMap(([unit, label, show]) => {
    const [used, limit] = [spent[unit], budget[unit]];
    if (used === null) return [];
    const text = limit ? `${show(used)} of ${show(limit)}` : show(used);
    return { unit, label, text, share: limit && used / limit };
  });
}
