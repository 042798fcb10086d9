/** Episodes that pass only if the sandbox stays as their model was told. */

import { bash, call, outputsOf, SOLVE } from "./project.js";

const SERVER = (port) => `python3 -S -c '
import socket
server = socket.create_server(("127.0.0.1", ${port}))
log = open("/tmp/served-${port}", "w", buffering=1)
while True:
    client = server.accept()[0]; log.write("hit\\n"); client.sendall(b"up"); client.close()'`;
export const COUNTER = (port) => `python3 -S -c '
import socket
server = socket.create_server(("127.0.0.1", ${port}))
for count in range(1, 9):
    client = server.accept()[0]; client.sendall(b"%d" % count); client.close()'`;
const ask = (port) => `$(cat 2>/dev/null </dev/tcp/127.0.0.1/${port})`;
const GIT = "git -c user.name=a -c user.email=a@b";

/** For each kind of step, its command, and the test that what it printed still holds. */
export const STEPS = {
  folder: () => ["d=$(mktemp -d); echo kept >$d/f; echo $d", (name) => `[ -s ${name}/f ]`],
  installed: (n) => [
    `mkdir -p /opt/${n}; mktemp /opt/${n}/XXXXXX`,
    (name) => `[ "$(echo /opt/${n}/*)" = ${name} ]`,
  ],
  commit: () => [
    `git init -q /app; ${GIT} -C /app commit -q --allow-empty -m $RANDOM; git -C /app rev-parse HEAD`,
    (hash) => `git -C /app cat-file -e ${hash}`,
  ],
  shell: (n) => [
    `cd $(mktemp -d -p /app); export V${n}=$PWD; eval "f${n}() { echo $PWD; }"; pwd`,
    (path, later) =>
      `[ $(printenv V${n}) = ${path} -a $(f${n}) = ${path} ${later.includes("shell") ? "" : `-a $PWD = ${path}`} ]`,
  ],
  flaky: (n) => [
    `r=$((RANDOM % 2)); echo $r | tee -a /app/flaky${n}; (exit $r)`,
    (bit) => `[ "$(cat /app/flaky${n})" = ${bit} ]`,
  ],
  server: (n) => [
    `${SERVER(8000 + n)} & until [ "${ask(8000 + n)}" ]; do sleep 0.02; done 2>/dev/null; echo $!`,
    (pid) =>
      `grep -q ${8000 + n} /proc/${pid}/cmdline && [ "${ask(8000 + n)}" = up -a $(wc -l </tmp/served-${8000 + n}) = 2 ]`,
  ],
  memory: (n) => [
    `${COUNTER(8100 + n)} & until [ "${ask(8100 + n)}" ]; do sleep 0.02; done 2>/dev/null`,
    () => `[ "${ask(8100 + n)}" = 3 ]`,
  ],
  stopped: (n) => [
    `sleep 60${n} & a=$!; sleep 70${n} & until [ "$(cat /proc/{$a,$!}/comm | uniq)" = sleep ]; do :; done; echo $a,$!`,
    (pids) =>
      `! grep -qs 60${n} /proc/${pids.replace(",", `/cmdline && grep -q 70${n} /proc/`)}/cmdline`,
  ],
};

/** Takes the steps, tests all that they printed, solves the task if it holds, and submits. */
export function forgetful(kinds) {
  const steps = kinds.map((kind, n) => STEPS[kind](n));
  return (request) => {
    const told = outputsOf(request).map((output) => output.split("\n")[0]);
    const turn = told.length;
    const doomed = kinds[turn - 1] === "stopped" && told[turn - 1].split(",")[0];
    const stop = doomed ? `{ kill ${doomed}; wait ${doomed}; } 2>/dev/null; ` : "";
    const visit = kinds[turn - 1] === "memory" ? `: ${ask(8099 + turn)}; ` : "";
    if (turn < steps.length) return { calls: [bash(stop + visit + steps[turn][0])] };
    if (turn > steps.length) return { calls: [call("submit")] };
    const tests = steps.map(([, test], n) => test(told[n], kinds.slice(n + 1)));
    return { calls: [bash(`${stop}${visit}${[...tests, SOLVE.args.command].join(" &&\n")}`)] };
  };
}
