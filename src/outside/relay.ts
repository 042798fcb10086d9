/**
 * Runs inside the sandbox, as the agent's parent. Agents speak HTTP only over TCP, so this passes
 * their requests from the loopback to the gateway's socket. It is mounted alone, and so can import
 * nothing of Pawl's.
 */

import { execFile, spawn } from "node:child_process";
import { createServer, request } from "node:http";
import { constants } from "node:os";

export type RelayOrders = {
  port: number;
  socketPath: string;
  command: string;
  /** Each request gets this header, holding what this command prints. */
  stamp: { header: string; command: string };
};

const { port, socketPath, command, stamp }: RelayOrders = JSON.parse(
  process.env.PAWL_RELAY ?? "{}",
);
// Out of the command line, where `pkill -f` would match it, and out of the agent's variables.
delete process.env.PAWL_RELAY;

const server = createServer({ requestTimeout: 0, keepAliveTimeout: 0 }, (incoming, outgoing) => {
  execFile("bash", ["-c", stamp.command], (_error, printed) => {
    if (outgoing.destroyed) return;
    const headers = { ...incoming.headers, [stamp.header]: printed.replace(/\W/g, "") };
    const target = { socketPath, method: incoming.method, path: incoming.url, agent: false };
    const onward = request({ ...target, headers }, (answer) => {
      answer.pipe(outgoing.writeHead(answer.statusCode ?? 502, answer.headers));
    });
    onward.on("error", () => outgoing.destroy());
    outgoing.on("close", () => onward.destroy());
    incoming.pipe(onward);
  });
});

server.listen(port, "127.0.0.1", () => {
  spawn("bash", ["-c", command], { stdio: "inherit" }).on("exit", (status, signal) =>
    process.exit(signal ? 128 + constants.signals[signal] : status),
  );
});
