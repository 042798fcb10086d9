/** The program did not wait out an outage, so what it left says nothing about the harness. */
export class ImpatientAgentError extends Error {
  override readonly name = "ImpatientAgentError";
}

/** The state in which an interrupted agent stood cannot be had, so its episode starts anew. */
export class CannotGoOnError extends Error {
  override readonly name = "CannotGoOnError";

  constructor(reason: string) {
    super(`the agent was interrupted, and cannot go on: ${reason}`);
  }
}
