import { messageOf } from "../domain/errors.js";
import { afterAwake } from "../system/awake-clock.js";
import type { GuardedProcess } from "./guarded-process.js";
import type { LogFile } from "./log-file.js";
import type { Durations } from "./protocol.js";
import { pause } from "./waiting.js";

/** After this many short lives in a row, back off, or give up if the program was never up. */
const QUICK_ATTEMPTS = 3;
const FIRST_BACKOFF_MS = 250;
const LONGEST_BACKOFF_MS = 5000;
const STEADY_LIFE_MS = 10_000;
const CHECKS_BEFORE_HANG = 10;

export interface Program {
  readonly name: string;
  readonly log: LogFile;
  launch(): Promise<GuardedProcess>;
  /** True once it serves; false if it exits first. */
  comesUp(running: GuardedProcess): Promise<boolean>;
  /** Whether it still serves. Settles at the latest when it exits. */
  answers(): Promise<boolean>;
  askToStop(running: GuardedProcess): void;
}

/** Keeps one program running. */
export class Keeper {
  /** Why the program last ended, until it is up again. */
  problem: string | undefined;
  private running: GuardedProcess | undefined;
  private serving: GuardedProcess | undefined;
  private loop: Promise<void> | undefined;
  private readonly stopping = new AbortController();

  constructor(
    private readonly program: Program,
    private readonly durations: Durations,
    private readonly events: LogFile,
  ) {}

  get pid(): number | undefined {
    return this.running?.exited.aborted ? undefined : this.running?.child.pid;
  }

  get up(): boolean {
    return this.serving !== undefined && !this.serving.exited.aborted;
  }

  /** Resolves after `stop`. Rejects if the program never comes up. */
  run(): Promise<void> {
    this.loop ??= this.restartUntilStopped();
    return this.loop;
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    if (this.running) this.program.askToStop(this.running);
    const grace = setTimeout(() => this.running?.kill("SIGKILL"), this.durations.graceMs);
    await Promise.allSettled([this.loop]);
    clearTimeout(grace);
  }

  private async restartUntilStopped(): Promise<void> {
    const { signal } = this.stopping;
    let shortLives = 0;
    while (!signal.aborted) {
      const born = performance.now();
      const ending = await this.liveOnce();
      if (signal.aborted) return;

      const { name, log } = this.program;
      this.events.note(`${name} ${ending}`);
      const tail = this.running?.tail.trim() || "(no output)";
      this.problem = `${name} ${ending}. The end of ${log.path}:\n${tail}`;

      const everUp = this.serving !== undefined;
      shortLives = everUp && performance.now() - born > STEADY_LIFE_MS ? 0 : shortLives + 1;
      if (!everUp && shortLives >= QUICK_ATTEMPTS) throw new Error(this.problem);
      if (shortLives > QUICK_ATTEMPTS) {
        const backoff = FIRST_BACKOFF_MS * 2 ** (shortLives - QUICK_ATTEMPTS - 1);
        await pause(Math.min(backoff, LONGEST_BACKOFF_MS), signal);
      }
    }
  }

  /** Runs the program to its end, and says how that came. */
  private async liveOnce(): Promise<string> {
    const running = await this.program.launch();
    this.running = running;
    if (this.stopping.signal.aborted) running.kill("SIGKILL");

    let reasonKilled: string | undefined;
    const abandon = (reason: string): void => {
      reasonKilled = reason;
      running.kill("SIGKILL");
    };
    const { startMs } = this.durations;
    const cancelDeadline = afterAwake(startMs, () =>
      abandon(`did not come up in ${startMs / 1000} s`),
    );
    try {
      if (await this.program.comesUp(running)) {
        this.serving = running;
        this.problem = undefined;
        this.events.note(`${this.program.name} is up as process ${running.child.pid}`);
      }
    } catch (error) {
      abandon(`could not be set up (${messageOf(error)})`);
    }
    cancelDeadline();

    void this.watchForHang(running, abandon);
    const ending = await running.ended;
    return reasonKilled ?? ending;
  }

  private async watchForHang(
    { exited }: GuardedProcess,
    abandon: (reason: string) => void,
  ): Promise<void> {
    const { hangMs } = this.durations;
    const hung = (): void => abandon(`gave no answer for ${hangMs / 1000} s`);
    let cancelDeadline = afterAwake(hangMs, hung);
    while (!exited.aborted) {
      await pause(hangMs / CHECKS_BEFORE_HANG, exited);
      if (exited.aborted || !(await this.program.answers())) continue;
      cancelDeadline();
      cancelDeadline = afterAwake(hangMs, hung);
    }
    cancelDeadline();
  }
}
