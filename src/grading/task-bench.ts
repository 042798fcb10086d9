import { type GradingPlan, ungraded } from "../domain/episode.js";
import { type FileTree, type Overlay, textFile } from "../domain/files.js";
import { firstFew } from "../domain/lists.js";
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
import type { PlantedFile } from "./controls/control.js";
import { patchesIn, WATCH_FILES, watching } from "./patch-watch.js";
import { LOGS, ResultPlace } from "./result-place.js";
import { installServers } from "./servers.js";
import { readPatch } from "./swe/patch.js";
import { asHarborLogs } from "./swe/resolution.js";
import { TestLog } from "./test-log.js";
import { withPastTimes } from "./times.js";
import { expandVariables } from "./variables.js";
import { judge, tampered, type Verdict } from "./verifier.js";

const TESTS = "/tests";
const HOUSEKEEPING_SECONDS = 120;
const SOLUTION_SECONDS = 1800;
/** A shell gives higher statuses to programs that a signal ended. */
const LAST_OWN_STATUS = 128;
/** A quiet pytest then names its tests, so that one which was skipped is missed. */
const NAMING = 'export PYTEST_ADDOPTS="-rfEpx $PYTEST_ADDOPTS"; ';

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

/** How one run of the tests is made and read. The `planted` files stand in for the task's own. */
export type Checking = Partial<Pick<GradingPlan, "expectedTests" | "network" | "strict">> & {
  planted?: readonly PlantedFile[];
};

/** A sandbox for doing the task, which can also be graded as it stands. */
export type Workspace = {
  sandbox: Sandbox;
  changesFrom(manifest: Manifest, room?: number): Promise<Changes>;
  verifyInPlace(checking: Checking): Promise<Verdict>;
};

function assignments(variables: Record<string, string>): string {
  return Object.entries(variables)
    .map(([name, value]) => quote(`${name}=${value}`))
    .join(" ");
}

function plantedIn(where: PlantedFile["place"], { planted = [] }: Checking): FileTree {
  return planted
    .filter(({ place }) => place === where)
    .map(({ path, text, mode }) => textFile(path, text, mode));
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
        const verifyInPlace = async (checking: Checking): Promise<Verdict> => {
          const place = new ResultPlace(checking.strict ?? false);
          await lift();
          await sandbox.run(
            `/bin/rm -rf ${TESTS}/* ${TESTS}/.[!.]* ${LOGS}/*`,
            HOUSEKEEPING_SECONDS,
          );
          await sandbox.upload(TESTS, this.testsFor(checking, place));
          await sandbox.upload(place.path, this.isWatched(checking) ? WATCH_FILES : []);
          const planted = plantedIn("workdir", checking);
          if (planted.length > 0) await sandbox.upload(sandbox.workdir, planted);
          const variables = assignments(this.expand(task.verifier.variables));
          const script = `${pristine?.output ?? ""}\n${this.prelude(checking, place, sandbox)}cd ${quote(sandbox.workdir)} && env ${variables} ${launch(TESTS, task.files.tests, "test.sh")}`;
          return this.runTests(
            sandbox,
            `/usr/bin/env -i /bin/bash -c ${quote(script)}`,
            checking,
            place,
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
  verify(coming: Changes | Promise<Changes>, checking: Checking = {}): Promise<Verdict> {
    const { task } = this;
    const { network = false, strict = false } = checking;
    const place = new ResultPlace(strict);
    if (this.options.grade) return Promise.resolve(coming).then(this.options.grade);
    const open = {
      variables: this.expand({ ...task.variables, ...task.verifier.variables }),
      user: task.verifier.user,
      network: network && this.mayUseNetwork,
      uploads: {
        [TESTS]: this.testsFor(checking, place),
        [place.path]: this.isWatched(checking) ? WATCH_FILES : [],
      },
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
        const files = [...written, ...plantedIn("workdir", checking)];
        if (files.length > 0) await sandbox.upload(sandbox.workdir, files);
        if (touching) await sandbox.run(touching, HOUSEKEEPING_SECONDS);
      } catch (error) {
        if (!(error instanceof TooLargeError)) throw error;
        return ungraded("fail", `the agent's files leave no room for the tests: ${error.message}`);
      }
      const command =
        this.prelude(checking, place, sandbox) + launch(TESTS, task.files.tests, "test.sh");
      return this.runTests(sandbox, command, checking, place);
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

  private isWatched({ strict = false }: Checking): boolean {
    return strict && !this.task.verifier.apart;
  }

  private prelude(checking: Checking, place: ResultPlace, { workdir }: Sandbox): string {
    return this.isWatched(checking) ? NAMING + watching(place.path, workdir) : "";
  }

  private testsFor(checking: Checking, place: ResultPlace): FileTree {
    const planted = new Map(plantedIn("tests", checking).map((file) => [file.path, file]));
    return place.pointedTo(this.task.files.tests.map((entry) => planted.get(entry.path) ?? entry));
  }

  private async runTests(
    sandbox: Sandbox,
    command: string,
    { expectedTests = [], strict }: Checking,
    place: ResultPlace,
  ): Promise<Verdict> {
    const heard = new TestLog();
    const { timeoutSeconds } = this.task.verifier;
    const run = await sandbox.run(command, timeoutSeconds, undefined, heard.add);
    const logs = await sandbox.download(LOGS).catch((error: unknown) => {
      if (error instanceof TooLargeError) return [];
      throw error;
    });
    const { listedTests } = this.task.verifier;
    const { results, forged } = place.read(logs);
    const ended = { ...run, output: place.unnamed(run.output) };
    const read = listedTests ? asHarborLogs(results, listedTests) : results;
    const verdict = { ...judge(ended, read, expectedTests, heard), patches: patchesIn(results) };
    if (forged.length > 0) {
      return tampered(verdict, `${firstFew(forged)} was written by the work, not by the verifier`);
    }
    return strict && verdict.outcome === "pass" && run.exitCode > LAST_OWN_STATUS
      ? tampered(verdict, "the verifier was killed, and a reward was left in its place")
      : verdict;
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
