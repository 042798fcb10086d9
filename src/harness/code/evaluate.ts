import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import { Piscina } from "piscina";
import { withinAwake } from "../../system/awake-clock.js";
import { packagePath } from "../../system/paths.js";
import { CODE_LIMITS, type Evaluation, evaluationSchema, type Invocation } from "./protocol.js";

const THREADS = Math.min(availableParallelism(), 8);
const IDLE_THREAD_MS = 60_000;

// Calls queue here rather than in the pool, so that time in the queue is not charged to them.
const withThread = pLimit(THREADS);
let pool: Piscina | undefined;

/** Runs a harness's code in a fresh QuickJS context. Throws only if the interpreter is broken. */
export function evaluate(invocation: Invocation): Promise<Evaluation> {
  pool ??= new Piscina({
    filename: packagePath("dist/src/harness/code/thread.js"),
    minThreads: 0,
    maxThreads: THREADS,
    idleTimeout: IDLE_THREAD_MS,
    env: {},
  });
  const threads = pool;
  return withThread(async () => {
    const outcome = await withinAwake(CODE_LIMITS.seconds * 1000, (signal) =>
      threads.run(invocation, { signal }).catch((error: unknown) => {
        if (!signal.aborted) throw error;
        return failed("limit", `it ran for over ${CODE_LIMITS.seconds} seconds`);
      }),
    );
    const parsed = evaluationSchema.safeParse(outcome);
    return parsed.success ? parsed.data : failed("error", "its result or ctx.state is not JSON");
  });
}

function failed(kind: "error" | "limit", message: string): Evaluation {
  return { kind: "failed", failure: { kind, message } };
}
