/** What a step's failure means for its run. */
import { z } from "zod";
import { SandboxUnavailableError } from "../sandbox/sandbox.js";
import { isDiskFull, isStoreOutage } from "../store/errors.js";
import { GitError } from "../system/git.js";
import { missingInstall } from "../system/paths.js";

/** Failures of one step, apart from outages and crashes, before its run is stopped. */
export const MAX_FAILURES = 10;

/** The machine is short of something, or its network is down. */
const PASSING =
  /^E(AGAIN|BUSY|MFILE|NFILE|NOMEM|CONN\w+|TIMEDOUT|PIPE|AI_AGAIN|(HOST|NET)UNREACH)$/;

const systemErrorSchema = z.object({ code: z.string(), syscall: z.string() });

/**
 * - `outage`: it passes by itself, so it is waited out.
 * - `full disk`: the run pauses at once.
 * - `machine`: a file, program or repository is not as it was. The user can mend it, so the run pauses.
 * - `bug`: no try will go better, so the run fails.
 */
export type FailureKind = "outage" | "full disk" | "machine" | "bug";

export function sortFailure(error: unknown): FailureKind {
  if (isDiskFull(error)) return "full disk";
  const code = systemErrorSchema.safeParse(error).data?.code;
  if (isStoreOutage(error) || error instanceof SandboxUnavailableError || PASSING.test(code ?? ""))
    return "outage";
  return code || error instanceof GitError || missingInstall() ? "machine" : "bug";
}
