import { hashValue } from "../domain/hash.js";
import type { Sandbox } from "../sandbox/sandbox.js";

/** Programs give each command a session of its own, which tells the agent's processes from theirs. */
const SURVEY = `(
read -r stat </proc/1/stat; set -- \${stat##*) }; own=$4
for at in /proc/[0-9]*; do
  read -r stat <$at/stat && set -- \${stat##*) } && [[ $1 != Z && $4 != "$own" ]] || continue
  sockets=$(find $at/fd -lname 'socket:*' -printf '%l')
  printf 'process %s %s %s ' \${at#/proc/} $2 "\${sockets:--}"
  [[ $sockets ]] && { readlink $at/cwd; cat $at/cmdline; } | tr '\\0\\n' '  '
  echo
  found=1
done
[[ $found ]] && cat /proc/net/tcp /proc/net/tcp6
)`;

const PROCESS = /^process (\d+) (\d+) (\S+) (.*)$/gm;
/** The port and the inode of a row whose state is 0A. */
const LISTENING = /^ *\d+: \w+:(\w+) \S+ 0A(?: +\S+){5} +(\d+) /gm;

const CONNECTION = /^ *\d+: \w+:(\w+) \w+:(\w+) (?!0A)/gm;

export type Processes = {
  pids: number[];
  /** Those that the command which started them has left behind. */
  detached: number[];
  /** For each listening port, a name that also stands for its process's directory and command. */
  servers: string[];
  /** Those to their ports, which stay listed for a minute after they close. */
  connections: string[];
};

/** What a script prints while the sandbox's processes stand still. */
export function readFrozen(sandbox: Sandbox, script: string): Promise<string> {
  return sandbox.inspect((inside) => inside.frozen(() => inside.read(script)));
}

/** What the agent's commands have left running. */
export async function surveyProcesses(sandbox: Sandbox): Promise<Processes> {
  const text = await readFrozen(sandbox, SURVEY);
  const processes = [...text.matchAll(PROCESS)]
    .map(([, pid, parent, sockets = "", what]) => ({ pid: Number(pid), parent, sockets, what }))
    .sort((a, b) => a.pid - b.pid);
  const ports = new Set<string | undefined>();
  const servers = [...text.matchAll(LISTENING)].flatMap(([, port, inode]) => {
    const holder = processes.find(({ sockets }) => sockets.includes(`[${inode}]`));
    if (holder) ports.add(port);
    return holder ? hashValue([port, holder.what]) : [];
  });
  return {
    pids: processes.map(({ pid }) => pid),
    detached: processes.filter(({ parent }) => parent === "1").map(({ pid }) => pid),
    servers: [...new Set(servers)],
    connections: [...text.matchAll(CONNECTION)]
      .map(([, ...ends]) => ends)
      .filter((ends) => ends.some((port) => ports.has(port)))
      .map((ends) => ends.sort().join()),
  };
}
