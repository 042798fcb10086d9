/** Background processes, and the commands that they come from. */

import { setTimeout as sleep } from "node:timers/promises";
import { seedFrom } from "../domain/hash.js";
import type { Background } from "../domain/journal.js";
import type { Sandbox } from "./sandbox.js";

const POLL_MS = 25;
const QUIET_POLLS = 3;
const LONGEST_START_MS = 10_000;
const REPORT_SECONDS = 60;
const MOST_IDS_SKIPPED = 50_000;
/** Starting a job again takes more processes than starting it did, and the next job must still get its ids. */
const SPARE_IDS = 250;

const LAST_ID = "read -r _ _ _ _ pid </proc/loadavg";
const END_PROCESS = `while read -r stat <"/proc/$pid/stat" && [[ \${stat##*) } != Z* ]]; do kill -KILL "$pid"; done`;
const STATES = `for path in /proc/[0-9]*; do read -r stat <"$path/stat" && [[ $path != /proc/1 ]] && echo "\${stat##*) }"; done`;
const LISTENING = `for path in /proc/net/tcp{,6}; do
  while read -r _ address _ stat _; do [[ $stat == 0A ]] && echo "\${address#*:}"; done <"$path"
done`;

/** The line's fourth word is `InReceives`. */
const PACKETS = `while read -r path _ _ stat _; do [[ $path == Ip: ]] && echo "$stat"; done </proc/net/snmp
while read -r path stat; do [[ $path == Ip6InReceives ]] && echo "$stat"; done </proc/net/snmp6`;

/** A job is what one command left running, with all that descends from it. */
export class Jobs {
  private jobOf = new Map<number, number>();

  constructor(private readonly sandbox: Pick<Sandbox, "inspect">) {}

  /** Each live process and its job, as of the last `note`. */
  get processes(): ReadonlyMap<number, number> {
    return this.jobOf;
  }

  /** Call it after each command. `knownAs` is the job's name, if the command has been run before. */
  async note(command: string, knownAs?: number): Promise<Background | undefined> {
    const { background: parents, pidBefore } = await this.sandbox.inspect(({ shell }) =>
      shell.look(),
    );
    const before = this.jobOf;
    const inherited = (pid: number | undefined): number | undefined =>
      pid === undefined ? undefined : (before.get(pid) ?? inherited(parents.get(pid)));
    const pids = [...parents.keys()];
    const lasting = new Set(pids.map(inherited));
    // A daemon that has just left its parent, or a server that was restarted, needs both commands.
    const ended = [...before.values()].find((job) => !lasting.has(job));
    const own = knownAs ?? ended ?? seedFrom(command);
    this.jobOf = new Map(pids.map((pid) => [pid, inherited(pid) ?? own]));
    if (pids.length === 0) return undefined;

    const started = lasting.has(undefined) ? { job: own, pidBefore } : undefined;
    if (started && knownAs === undefined) await this.spareIds();
    const leaders = [...this.jobOf].filter(([pid]) => !parents.has(parents.get(pid) ?? 0));
    const processes = leaders.map(([pid, job]) => ({ pid, job }));
    return { started, processes, ports: await this.ports(), heard: await this.heard(pids) };
  }

  /** What was noted after the last command, without the jobs that have ended since. */
  async update(noted: Background): Promise<Background> {
    const family = await this.read(`hold; release; echo "\${family[@]%:*}"`);
    const jobs = new Set(family.match(/\d+/g)?.map((pid) => this.jobOf.get(Number(pid))));
    // A process that is new may be of any job.
    const processes = noted.processes.filter(({ job }) => jobs.has(job) || jobs.has(undefined));
    return { ...noted, processes, ports: await this.ports() };
  }

  /** Ids are given out in order, so the next process gets the one after `pid`, unless that is past. */
  async continueAfter(pid: number): Promise<void> {
    // Left to the next command, each of these would take ids.
    await this.sandbox.inspect(({ shell }) => shell.wake().then(() => shell.look()));
    await this.skipIds(String(pid));
  }

  spareIds(): Promise<void> {
    return this.skipIds(`pid + ${SPARE_IDS}`);
  }

  async end(pids: readonly number[]): Promise<void> {
    if (pids.length === 0) return;
    await this.read(`for pid in ${pids.join(" ")}; do ${END_PROCESS}; done`);
    // Otherwise the shell reports their deaths in the next command's output.
    await this.sandbox.inspect(({ shell }) => shell.run("builtin jobs", REPORT_SECONDS));
    for (const pid of pids) this.jobOf.delete(pid);
  }

  /** The TCP ports that something listens on. */
  async ports(): Promise<number[]> {
    const ports = (await this.read(LISTENING)).split("\n").filter(Boolean);
    return [...new Set(ports.map((hex) => Number.parseInt(hex, 16)))];
  }

  /** Waits until no process is busy, as when a server has read its files and waits for requests. */
  async quiet(): Promise<void> {
    for (
      let waited = 0, polls = 0;
      polls < QUIET_POLLS && waited < LONGEST_START_MS;
      waited += POLL_MS
    ) {
      await sleep(POLL_MS);
      polls = /^[RD]/m.test(await this.read(STATES)) ? 0 : polls + 1;
    }
  }

  /** Returns those of `ports` that nothing listens on in time. */
  async awaitPorts(ports: readonly number[], timeoutMs: number): Promise<number[]> {
    for (let waited = 0; ports.length > 0; waited += POLL_MS) {
      const open = await this.ports();
      const closed = ports.filter((port) => !open.includes(port));
      // As many others are open: the server was given a port by chance.
      const areOthers = open.length >= ports.length && closed.every(isEphemeral);
      if (closed.length === 0 || areOthers || waited >= timeoutMs) return closed;
      await sleep(POLL_MS);
    }
    return [];
  }

  private async heard(pids: readonly number[]): Promise<number> {
    const script = `for pid in ${pids.join(" ")}; do read -r _ stat <"/proc/$pid/io" && echo "$stat"; done
${PACKETS}`;
    const counts = (await this.read(script)).match(/^\d+$/gm) ?? [];
    return counts.reduce((sum, count) => sum + Number(count), 0);
  }

  private async skipIds(target: string): Promise<void> {
    const script = `${LAST_ID}; limit=$((${target}))
      for ((at = 0; pid < limit && at < ${MOST_IDS_SKIPPED}; at++)); do (:); ${LAST_ID}; done`;
    await this.sandbox.inspect((inside) => inside.frozen(() => inside.read(script)));
  }

  private read(script: string): Promise<string> {
    return this.sandbox.inspect((inside) => inside.read(script));
  }
}

/** In the range from which Linux picks a port for a program that asks for any. */
export function isEphemeral(port: number): boolean {
  return port >= 32_768;
}
