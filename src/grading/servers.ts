/**
 * A task's MCP servers, reached by shell commands. A call is then journaled, rebuilt, replayed and
 * forked as any command is, and the image needs nothing but bash and grep for it.
 */
import { z } from "zod";
import { textFile } from "../domain/files.js";
import type { TaskServer } from "../domain/task.js";
import type { CommandResult, Sandbox } from "../sandbox/sandbox.js";
import { quote } from "../system/shell.js";

const DIRECTORY = "/mcp";

const GREETING = JSON.stringify({
  protocolVersion: "2025-06-18",
  capabilities: {},
  clientInfo: { name: "pawl", version: "1" },
});

/**
 * Starts the server if it is not running, so any subset of an episode's calls can be replayed.
 * The count of requests is kept in /tmp. That marks each call as a change to the disk, as it must
 * be, since nothing shows what a server changed in its memory.
 */
function requestScript(servers: readonly TaskServer[], workdir: string): string {
  const cases = servers.map(
    ({ name, command, args }, index) =>
      `  ${quote(name)}) number=${index} program=(${[command, ...args].map(quote).join(" ")}) ;;`,
  );
  return `#!/bin/bash
# Usage: ${DIRECTORY}/request SERVER METHOD <<< PARAMS. Prints the server's JSON-RPC response.
case $1 in
${cases.join("\n")}
  *) echo "There is no server $1."; exit 2 ;;
esac
state=/tmp/.mcp/$number
mkdir -p "$state"

ask() {
  echo >>"$state/requests"
  echo $$ >"$state/asker"
  local id=pawl-$(wc -l <"$state/requests")
  printf '{"jsonrpc":"2.0","id":"%s","method":"%s","params":%s}\\n' "$id" "$1" "$2" >&3
  LC_ALL=C grep -a -m 1 -E "\\"id\\" *: *\\"$id\\"" <&4 && { rm -f "$state/asker"; return; }
  echo "The server stopped. $(tail -c 1000 "$state/log")" >&2
  rm -f "$state/pid"
  exit 1
}

# A request that timed out may have left the server stuck.
if [[ -e $state/asker ]] && ! kill -0 "$(<"$state/asker")" 2>/dev/null; then
  kill -KILL "$(cat "$state/pid" 2>/dev/null)" 2>/dev/null
  rm -f "$state/pid"
fi

# A pipe that is opened both ways never waits for its other end. Once the server alone writes to
# "out", its death ends the read.
if kill -0 "$(cat "$state/pid" 2>/dev/null)" 2>/dev/null; then
  exec 3<>"$state/in" 5<>"$state/out" 4<"$state/out" 5>&-
else
  rm -f "$state/in" "$state/out"
  mkfifo "$state/in" "$state/out"
  exec 3<>"$state/in" 5<>"$state/out" 4<"$state/out"
  (cd ${quote(workdir)} && exec "\${program[@]}") <&3 >&5 2>"$state/log" 3>&- 4<&- 5>&- &
  echo $! >"$state/pid"
  exec 5>&-
  ask initialize ${quote(GREETING)} >/dev/null
  echo '{"jsonrpc":"2.0","method":"notifications/initialized"}' >&3
fi
ask "$2" "$(tr -d '\\n')"
`;
}

export function installServers(sandbox: Sandbox, servers: readonly TaskServer[]): Promise<void> {
  const script = requestScript(servers, sandbox.workdir);
  return sandbox.upload(DIRECTORY, [textFile("request", script, 0o755)]);
}

export function requestCommand(server: string, method: string, params: object): string {
  return `${DIRECTORY}/request ${quote(server)} ${method} <<< ${quote(JSON.stringify(params))}`;
}

/** The result that a request's command printed, or else what went wrong. */
export function readResponse<T>(
  { output, exitCode, timedOut, truncated }: CommandResult,
  schema: z.ZodType<T>,
): { result: T } | { problem: string } {
  if (timedOut) return { problem: "The server did not answer in time, and was stopped." };
  if (truncated) return { problem: "The server's answer is too long." };
  if (exitCode !== 0) return { problem: output.trim() };
  const responseSchema = z.union([
    z.object({ error: z.object({ message: z.string() }) }),
    z.object({ result: schema }),
  ]);
  try {
    // The shell may have printed something of its own, as it does under `set -x`.
    const line = output.split("\n").findLast((text) => text.startsWith("{"));
    const response = responseSchema.parse(JSON.parse(line ?? ""));
    return "error" in response ? { problem: response.error.message } : response;
  } catch {
    return { problem: `The server's answer does not follow MCP: ${output.slice(0, 500)}` };
  }
}
