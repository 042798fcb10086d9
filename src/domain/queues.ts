import { z } from "zod";

/** `orchestration` runs workflows and their quick steps; `episodes` all that needs a model or a sandbox. */
export const workerRoleSchema = z.enum(["orchestration", "episodes", "qa"]);
export type WorkerRole = z.infer<typeof workerRoleSchema>;
export const WORKER_ROLES = workerRoleSchema.options;

/** `base` is the orchestration queue, whose name tells one home or deployment from another. */
export function queueFor(role: WorkerRole, base: string): string {
  return role === "orchestration" ? base : `${base}-${role}`;
}

/** Keywords by which Temporal's own tools find a run's workflow. */
export const SEARCH_ATTRIBUTES = { run: "PawlRun", kind: "PawlKind" } as const;
