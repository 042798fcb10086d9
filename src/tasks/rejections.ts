import type { TaskBench } from "../grading/task-bench.js";
import type { Verdict } from "../grading/verifier.js";
import { lacksNetwork } from "../system/network-errors.js";

const QUOTED_LOG_LINES = 3;

/** The failed gradings of a reference solution, and what `solve.sh` printed. */
type Attempts = { solving: string | undefined } & (
  | { fresh: Verdict; inPlace?: Verdict }
  | { fresh: undefined; inPlace: Verdict }
);

/** Why a task whose reference solution fails is left out, with what it lacks here if that shows. */
export function diagnose(bench: TaskBench, attempts: Attempts): string {
  const verdict = attempts.fresh === undefined ? attempts.inPlace : attempts.fresh;
  const failure = `its reference solution does not pass: ${explain(verdict)}`;
  const cause = likelyCause(bench, attempts, verdict);
  return cause ? `${failure}. ${cause}` : failure;
}

function likelyCause(
  { task, mayUseNetwork }: TaskBench,
  { solving = "", inPlace }: Attempts,
  { log }: Verdict,
): string | undefined {
  if (lacksNetwork(solving)) return "The solution needs a network, which an agent never has";
  if (lacksNetwork(log) && !mayUseNetwork) {
    return task.verifier.offline
      ? "Its verifier needs a network, and its network_mode is not `public`; Pawl does not support allowed_hosts"
      : "Its verifier needs a network. To allow it, list `verifier` under sandbox.network";
  }
  if (!lacksNetwork(log) && lacksNetwork(inPlace?.log ?? "")) {
    return "It may need both the agent's own sandbox and a network for grading, which Pawl does not support";
  }
  const dockerfile = task.files.environment.find(({ path }) => path === "Dockerfile");
  if (dockerfile?.kind === "file" && /^\s*ENTRYPOINT\b/im.test(dockerfile.content.toString())) {
    return "Its Dockerfile has an ENTRYPOINT, which Pawl does not run";
  }
  return undefined;
}

export function explain({ reason, reward, log }: Verdict): string {
  const tail = log
    .split("\n")
    .filter((line) => line.trim())
    .slice(-QUOTED_LOG_LINES);
  const cause = reason ?? `the reward is ${reward}`;
  return tail.length > 0 ? `${cause} (${tail.join(" | ").slice(-400)})` : cause;
}
