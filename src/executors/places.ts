/** Where an agent's things stand in the sandbox. None is in the task's directory. */

export const MOUNTED = {
  program: "/pawl/program",
  socket: "/pawl/gateway.sock",
  /** Pawl's own Node, under a name that an agent's `pkill node` does not match. */
  runtime: "/pawl/relay",
  relay: "/pawl/relay.mjs",
} as const;

/** Writable. It holds the task, and the harness's rules and skills for a command. */
export const AGENT_HOME = "/pawl-agent";
export const TASK_FILE = "task.md";

/** What a program takes as its user's configuration. No part of the harness is in it. */
export const PROGRAM_FOLDER = "program";
export const PROGRAM_HOME = `${AGENT_HOME}/${PROGRAM_FOLDER}`;

/** The sandbox has a loopback of its own, so one port serves every episode. */
export const RELAY_PORT = 19_283;
export const RELAY_URL = `http://127.0.0.1:${RELAY_PORT}`;

/** Programs refuse to start without a key. The gateway ignores this one. */
export const PLACEHOLDER_KEY = "pawl-gateway-holds-the-key";

/** The relay's fingerprint of the working directory, sent with each request. */
export const FILES_HEADER = "x-pawl-files";

/** What a program tells of its tool calls, where their results do not show it. */
export const REPORT_HEADER = "x-pawl-report";
