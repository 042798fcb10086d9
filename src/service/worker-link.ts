import { type FromWorker, type TemporalTarget, toWorkerSchema } from "./protocol.js";

export type { TemporalTarget };

export interface SupervisorLink {
  home: string;
  temporal: TemporalTarget;
  /** Nothing, if no client has provided the run's variables since the supervisor started. */
  variablesFor(run: string): Record<string, string> | undefined;
  ready(): void;
  /** Says whether any run is active. The latest report holds until the next. */
  reportActivity(busy: boolean): void;
  stopRequested: Promise<void>;
}

/** The worker's first call. Resolves once Temporal answers. */
export function connectToSupervisor(): Promise<SupervisorLink> {
  if (process.send === undefined) {
    return Promise.reject(new Error("The worker is started by Pawl's service. Run `pawl up`."));
  }
  process.once("disconnect", () => process.exit(1));

  const variables = new Map<string, Record<string, string>>();
  let requestStop = (): void => undefined;
  const stopRequested = new Promise<void>((resolve) => {
    requestStop = resolve;
  });
  // In the foreground, Ctrl-C reaches every process of the service.
  process.on("SIGINT", requestStop).on("SIGTERM", requestStop);

  return new Promise((resolve) => {
    process.on("message", (value) => {
      const message = toWorkerSchema.parse(value);
      switch (message.type) {
        case "variables":
          variables.set(message.run, message.variables);
          return;
        case "ping":
          return send({ type: "pong", id: message.id });
        case "stop":
          return requestStop();
        case "start":
          return resolve({
            home: message.home,
            temporal: message.temporal,
            variablesFor: (run) => variables.get(run),
            ready: () => send({ type: "ready" }),
            reportActivity: (busy) => send({ type: "activity", busy }),
            stopRequested,
          });
      }
    });
    send({ type: "listening" });
  });
}

function send(message: FromWorker): void {
  process.send?.(message);
}
