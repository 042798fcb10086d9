import { ungraded } from "../domain/episode.js";
import type { FileTree, Overlay } from "../domain/files.js";
import type { SandboxSettings } from "../domain/sandbox-settings.js";
import type { Task } from "../domain/task.js";
import { layOverlay, liftOverlay, overlayUploads } from "../sandbox/overlay.js";
import {
  type CommandResult,
  type OpenOptions,
  type Sandbox,
  type SandboxProvider,
  TooLargeError,
} from "../sandbox/sandbox.js";
import { quote } from "../system/shell.js";
import { type Changes, changesSince, type Manifest } from "./changes.js";
import { installServers } from "./servers.js";
import { readPatch } from "./swe/patch.js";
import { asHarborLogs } from "./swe/resolution.js";
import { TestLog } from "./test-log.js";
import { withPastTimes } from "./times.js";
import { expandVariables } from "./variables.js";
import { judge, type Verdict } from "./verifier.js";

const TESTS = "/tests";
const LOGS = "/logs/verifier";
const HOUSEKEEPING_SECONDS = 120;
const SOLUTION_SECONDS = 1800;

export type BenchOptions = {
  provider: SandboxProvider;
  settings: SandboxSettings;
  /** The values of the host variables that the user allows. */
  allowedVariables: Readonly<Record<string, string>>;
  signal?: AbortSignal | undefined;
  /** Judges the agent's files in place of the task's tests. */
  grade?: ((changes: Changes) => Promise<Verdict>) | undefined;
};

/** What a sandbox holds for an agent besides the task. None of it is graded. */
export type Furnishings = Pick<OpenOptions, "uploads" | "mounts"> & {
  overlay?: Overlay | undefined;
};

/** A sandbox for doing the task, which can also be graded as it stands. */
export type Workspace = {
  sandbox: Sandbox;
  changesFrom(manifest: Manifest, room?: number): Promise<Changes>;
  verifyInPlace(expectedTests: readonly string[]): Promise<Verdict>;
};

function assignments(variables: Record<string, string>): string {
  return Object.entries(variables)
    .map(([name, value]) => quote(`${name}=${value}`))
    .join(" ");
}

/** Harbor runs a script directly, so its first line may name any interpreter. */
export function launch(directory: string, files: FileTree, name: string): string {
  const script = files.find(({ path }) => path === name);
  const direct =
    script?.kind === "file" && script.mode & 0o100 && script.content.indexOf("#!") === 0;
  return `${direct ? "" : "bash "}${directory}/${name}`;
}

/** The sandboxes of one task: those in which it is done, and those in which it is graded. */
export class TaskBench {
  constructor(
    readonly task: Task,
    private readonly options: BenchOptions,
  ) {}

  /** Whether the user and the task both let its verifier have a network. */
  get mayUseNetwork(): boolean {
    return this.options.settings.network.includes("verifier") && !this.task.verifier.offline;
  }

  async inWorkspace<T>(
    needs: { gradedInPlace: boolean } & Furnishings & Pick<OpenOptions, "watch">,
    work: (workspace: Workspace) => Promise<T>,
  ): Promise<T> {
    const { task } = this;
    const open = { variables: this.expand(task.variables), user: task.agent.user, network: false };
    const { overlay, mounts } = needs;
    const uploads = { ...needs.uploads, ...(overlay && overlayUploads(overlay)) };
    return this.inSandbox(
      { ...open, uploads, mounts, watch: needs.watch ?? "workdir" },
      async (sandbox) => {
        if (task.servers) await installServers(sandbox, task.servers);
        if (overlay) await layOverlay(sandbox, overlay, task.skillsDirectory);
        let lifted: Promise<void> | undefined;
        const lift = (): Promise<void> | undefined => (lifted ??= overlay && liftOverlay(sandbox));
        // Noted before the agent starts, so that its exports and functions cannot reach the verifier.
        const pristine = needs.gradedInPlace
          ? await sandbox.run("export -p", HOUSEKEEPING_SECONDS)
          : undefined;
        const verifyInPlace = async (expectedTests: readonly string[]): Promise<Verdict> => {
          await lift();
          await sandbox.run(
            `/bin/rm -rf ${TESTS}/* ${TESTS}/.[!.]* ${LOGS}/*`,
            HOUSEKEEPING_SECONDS,
          );
          await sandbox.upload(TESTS, task.files.tests);
          await sandbox.upload(LOGS, []);
          const variables = assignments(this.expand(task.verifier.variables));
          const script = `${pristine?.output ?? ""}\ncd ${quote(sandbox.workdir)} && env ${variables} ${launch(TESTS, task.files.tests, "test.sh")}`;
          return this.runTests(
            sandbox,
            `/usr/bin/env -i /bin/bash -c ${quote(script)}`,
            expectedTests,
          );
        };
        const changesFrom = async (manifest: Manifest, room?: number): Promise<Changes> => {
          await lift();
          return task.verifier.listedTests
            ? (await readPatch(sandbox)).changes
            : changesSince(manifest, await sandbox.readWorkdir(room), sandbox.workdir);
        };
        return work({ sandbox, changesFrom, verifyInPlace });
      },
    );
  }

  /**
   * Runs the hidden tests in a fresh sandbox that holds the task's files with the changes made.
   * The sandbox opens while they are still `coming`.
   */
  verify(
    coming: Changes | Promise<Changes>,
    expectedTests: readonly string[],
    network = false,
  ): Promise<Verdict> {
    const { task } = this;
    if (this.options.grade) return Promise.resolve(coming).then(this.options.grade);
    const open = {
      variables: this.expand({ ...task.variables, ...task.verifier.variables }),
      user: task.verifier.user,
      network: network && this.mayUseNetwork,
      uploads: { [TESTS]: task.files.tests, [LOGS]: [] },
      watch: "nothing" as const,
    };
    return this.inSandbox(open, async (sandbox) => {
      const changes = await coming;
      if (changes.deleted.length > 0) {
        const list = changes.deleted.map(quote).join(" ");
        await sandbox.run(`printf '%s\\0' ${list} | xargs -0 rm -rf --`, HOUSEKEEPING_SECONDS);
      }
      try {
        const { written, touching } = withPastTimes(changes, Date.now() / 1000);
        if (written.length > 0) await sandbox.upload(sandbox.workdir, written);
        if (touching) await sandbox.run(touching, HOUSEKEEPING_SECONDS);
      } catch (error) {
        if (!(error instanceof TooLargeError)) throw error;
        return ungraded("fail", `the agent's files leave no room for the tests: ${error.message}`);
      }
      return this.runTests(sandbox, launch(TESTS, task.files.tests, "test.sh"), expectedTests);
    });
  }

  /** A file of the untouched working directory. */
  async original(path: string): Promise<string | undefined> {
    const { output, exitCode } = await this.inWorkspace(
      { gradedInPlace: false, watch: "nothing" },
      ({ sandbox }) => sandbox.run(`cat -- ${quote(path)}`, HOUSEKEEPING_SECONDS),
    );
    return exitCode === 0 ? output : undefined;
  }

  async applySolution(sandbox: Sandbox): Promise<CommandResult> {
    const { files, solution, agent } = this.task;
    await sandbox.upload("/solution", files.solution);
    const command = `env ${assignments(this.expand(solution.variables))} ${launch("/solution", files.solution, "solve.sh")}`;
    return sandbox.run(command, agent.timeoutSeconds ?? SOLUTION_SECONDS);
  }

  private async runTests(
    sandbox: Sandbox,
    command: string,
    expectedTests: readonly string[],
  ): Promise<Verdict> {
    const heard = new TestLog();
    const { timeoutSeconds } = this.task.verifier;
    const run = await sandbox.run(command, timeoutSeconds, undefined, heard.add);
    const logs = await sandbox.download(LOGS).catch((error: unknown) => {
      if (error instanceof TooLargeError) return [];
      throw error;
    });
    const { listedTests } = this.task.verifier;
    return judge(run, listedTests ? asHarborLogs(logs, listedTests) : logs, expectedTests, heard);
  }

  private async inSandbox<T>(open: OpenOptions, use: (sandbox: Sandbox) => Promise<T>): Promise<T> {
    const { provider, signal } = this.options;
    const sandbox = await provider.open(this.task, { ...open, ...(signal && { signal }) });
    try {
      return await use(sandbox);
    } finally {
      await sandbox.close();
    }
  }

  private expand(templates: Record<string, string>): Record<string, string> {
    return expandVariables(templates, this.options.allowedVariables);
  }
}
