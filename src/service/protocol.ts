import { createHmac } from "node:crypto";
import { z } from "zod";

export const LOOPBACK = "127.0.0.1";

const pidSchema = z.int().positive();
const variablesSchema = z.record(z.string(), z.string());

const temporalTargetSchema = z.object({
  address: z.string(),
  namespace: z.string(),
  taskQueue: z.string(),
});
export type TemporalTarget = z.infer<typeof temporalTargetSchema>;

const privateNetworkSchema = z.object({
  /** Runs the command after it in a network namespace of its own. */
  wrapper: z.array(z.string()),
  /** Why there is none, and the wrapper is empty. */
  lacking: z.string().optional(),
});
export type PrivateNetwork = z.infer<typeof privateNetworkSchema>;

const temporalSourceSchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("embedded"), binary: z.string(), network: privateNetworkSchema }),
  z.object({ kind: z.literal("outside"), address: z.string(), namespace: z.string() }),
]);
export type TemporalSource = z.infer<typeof temporalSourceSchema>;

const durationsSchema = z.object({
  /** A service that was started automatically exits after this long with no run and no client. */
  idleMs: z.number().positive(),
  /** How long a child, or an outside server, has to come up. */
  startMs: z.number().positive(),
  /** How long a child that is up may leave the supervisor without an answer. */
  hangMs: z.number().positive(),
  /** How long a child has to stop before it is killed. */
  graceMs: z.number().positive(),
});
export type Durations = z.infer<typeof durationsSchema>;

export const supervisorSettingsSchema = z.object({
  home: z.string(),
  temporal: temporalSourceSchema,
  workerEntry: z.string(),
  persistent: z.boolean(),
  durations: durationsSchema,
});
export type SupervisorSettings = z.infer<typeof supervisorSettingsSchema>;

/** What a supervisor that gives up tells the process that spawned it. */
export const failureSchema = z.object({ failure: z.string() });

/** The content of `service.json`. */
export const endpointSchema = z.object({
  pid: pidSchema,
  port: z.int().min(1).max(65_535),
  token: z.string(),
});
export type Endpoint = z.infer<typeof endpointSchema>;

export const controlRequestSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("status"), persist: z.boolean() }),
  z.object({
    type: z.literal("variables"),
    run: z.string(),
    variables: variablesSchema,
    replace: z.boolean(),
  }),
  z.object({ type: z.literal("stop") }),
]);
export type ControlRequest = z.infer<typeof controlRequestSchema>;

export const statusSchema = z.object({
  state: z.enum(["starting", "ready", "stopping"]),
  temporal: temporalTargetSchema,
  pids: z.object({
    supervisor: pidSchema,
    worker: pidSchema.optional(),
    temporal: pidSchema.optional(),
  }),
  /** The program that it starts as its worker. */
  workerEntry: z.string().optional(),
  /** Why other users of the machine can reach its Temporal. */
  exposure: z.string().optional(),
  /** Why it is not ready. */
  problem: z.string().optional(),
});
export type Status = z.infer<typeof statusSchema>;

export const toWorkerSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("variables"), run: z.string(), variables: variablesSchema }),
  z.object({ type: z.literal("start"), home: z.string(), temporal: temporalTargetSchema }),
  z.object({ type: z.literal("ping"), id: z.int() }),
  z.object({ type: z.literal("stop") }),
]);
export type ToWorker = z.infer<typeof toWorkerSchema>;

export const fromWorkerSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("listening") }),
  z.object({ type: z.literal("ready") }),
  z.object({ type: z.literal("pong"), id: z.int() }),
  z.object({ type: z.literal("activity"), busy: z.boolean() }),
]);
export type FromWorker = z.infer<typeof fromWorkerSchema>;

/** Shows knowledge of the token without giving it away. */
export function proofOf(token: string, challenge: string): string {
  return createHmac("sha256", token).update(challenge).digest("hex");
}
