import { type FileTree, textFile } from "../domain/files.js";
import type { Adapter, Launch } from "../executors/adapter.js";
import { AGENT_HOME, FILES_HEADER, MOUNTED, RELAY_PORT, TASK_FILE } from "../executors/places.js";
import { LIST_FILES } from "../sandbox/shell/supervisor-script.js";
import { packagePath } from "../system/paths.js";
import { quote } from "../system/shell.js";
import type { RelayOrders } from "./relay.js";

export function relayMounts(socketPath: string): Record<string, string> {
  return {
    [MOUNTED.socket]: socketPath,
    [MOUNTED.relay]: packagePath("dist/src/outside/relay.js"),
  };
}

/** The task goes by file, so that it stays text and no limit on arguments cuts it. */
export function launchFiles(adapter: Adapter, launch: Launch, instruction: string): FileTree {
  const task = textFile(TASK_FILE, adapter.escapeTask?.(instruction) ?? instruction);
  return [task, ...(launch.files ?? [])];
}

/** Prints letters and digits that change when a file in the directory does. */
export function fingerprintCommand(directory: string, { rewrites = [] }: Launch): string {
  const skips = rewrites.map((path) => `-path ${quote(`${directory}/${path}`)} -prune -o `);
  return `find ${quote(directory)} ${skips.join("")}${LIST_FILES} 2>/dev/null | md5sum | head -c 32`;
}

export function launchCommand(launch: Launch, workdir: string): string {
  const { command, variables } = launch;
  const orders: RelayOrders = {
    port: RELAY_PORT,
    socketPath: MOUNTED.socket,
    command,
    stamp: { header: FILES_HEADER, command: fingerprintCommand(workdir, launch) },
  };
  // An image may name a proxy, which the sandbox cannot reach.
  const direct = { NO_PROXY: "127.0.0.1,localhost", no_proxy: "127.0.0.1,localhost" };
  const assignments = Object.entries({
    ...direct,
    ...variables,
    PAWL_RELAY: JSON.stringify(orders),
  })
    .map(([name, value]) => `${name}=${quote(value)}`)
    .join(" ");
  return `${assignments} ${MOUNTED.runtime} ${MOUNTED.relay} <${AGENT_HOME}/${TASK_FILE}`;
}
