import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { Agent, type ClientRequest, type IncomingMessage, request } from "node:http";
import { text } from "node:stream/consumers";
import { readEndpoint } from "./home.js";
import {
  type ControlRequest,
  type Endpoint,
  LOOPBACK,
  proofOf,
  type Status,
  statusSchema,
} from "./protocol.js";

const PROOF_TIMEOUT_MS = 5000;
const ANSWER_TIMEOUT_MS = 60_000;

/** Nothing, unless this home's own supervisor answers. `persist` keeps it from idling out. */
export async function readStatus(home: string, persist = false): Promise<Status | undefined> {
  const answer = await callSupervisor(home, { type: "status", persist }).catch(() => undefined);
  return statusSchema.safeParse(answer).data;
}

/**
 * After a crash, anything may listen on the recorded port. So the listener first proves that it
 * knows the token, and the request goes only over the connection that carried the proof.
 */
export async function callSupervisor(home: string, message: ControlRequest): Promise<unknown> {
  const endpoint = readEndpoint(home);
  if (endpoint === undefined || !isRunning(endpoint.pid)) throw new Error("it is not running");

  const agent = new Agent({ keepAlive: true, maxSockets: 1 });
  try {
    const proven = await provenConnection(endpoint, agent);
    const call = request({
      host: LOOPBACK,
      port: endpoint.port,
      agent,
      method: "POST",
      headers: { authorization: `Bearer ${endpoint.token}` },
      signal: AbortSignal.timeout(ANSWER_TIMEOUT_MS),
    });
    call.once("socket", (socket) => {
      if (socket === proven) call.end(JSON.stringify(message));
      else call.destroy(new Error("it closed the connection"));
    });
    const response = await responseTo(call);
    const body = await text(response);
    if (response.statusCode !== 200) throw new Error(body);
    return JSON.parse(body);
  } finally {
    agent.destroy();
  }
}

export function isRunning(pid: number): boolean {
  try {
    process.kill(pid, 0);
  } catch {
    return false;
  }
  try {
    // In a container, a dead orphan may never be reaped.
    return !/^State:\s+Z/m.test(readFileSync(`/proc/${pid}/status`, "utf8"));
  } catch {
    return true;
  }
}

async function provenConnection({ port, token }: Endpoint, agent: Agent): Promise<unknown> {
  const path = `/${randomUUID()}`;
  const signal = AbortSignal.timeout(PROOF_TIMEOUT_MS);
  const response = await responseTo(request({ host: LOOPBACK, port, path, agent, signal }).end());
  const { socket } = response;
  if ((await text(response)) !== proofOf(token, path)) {
    throw new Error("another program has taken its port");
  }
  return socket;
}

function responseTo(call: ClientRequest): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => call.once("response", resolve).on("error", reject));
}
