import { existsSync } from "node:fs";
import { mkdir, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import pLimit from "p-limit";
import { hashValue } from "../domain/hash.js";
import type { MiningSpec } from "../domain/mining.js";
import { bareTask } from "../domain/task.js";
import type { BenchOptions } from "../grading/task-bench.js";
import {
  DEPENDENCIES,
  INSTALLATION_RECORD,
  INSTALLED_FILES,
  type Installation,
  installationsFolder,
} from "../sandbox/dependencies.js";
import type { Environment } from "../system/environment.js";
import type { Git } from "../system/git-objects.js";
import { quote } from "../system/shell.js";
import type { Change } from "./change.js";
import { isAtRoot } from "./ecosystems/index.js";
import { findCopy } from "./installed-files.js";
import { registryAccess, withoutSecrets } from "./registry.js";
import { quoted, Rejection } from "./rejection.js";
import { withStaging } from "./staging.js";

const KEY_LENGTH = 24;
const SETUP_SECONDS = 3600;
/** A failure may be one commit's own, so a second commit gets to try the same manifests. */
const ATTEMPTS = 2;
const ADVICE =
  /^\[ERROR\] *($|->|To see|Re-run|For more|\[Help)|complete log of this run|^\[notice\]/;

/** The sandboxes to use, and the variables that the user's shell had for registries. */
export type Means = BenchOptions & { registryVariables: Environment };

type Project = Pick<Change, "ecosystem" | "end" | "manifests">;

/** Installs each distinct set of manifests once, into Pawl's cache. */
export class Installer {
  private readonly oneAtATime = pLimit(1);
  private readonly failures = new Map<string, Rejection[]>();

  constructor(
    private readonly spec: Pick<MiningSpec, "repository" | "tools" | "setup" | "userHome">,
    private readonly git: Git,
  ) {}

  /** Gives the key of the commit's installation, which exists from then on. */
  async ensure(change: Project, means: Means): Promise<string> {
    const { path, gitDirectory } = this.spec.repository;
    const tools = this.toolsFor(change);
    const roots = new Set([...tools.map(({ root }) => root), ...means.settings.toolchains]);
    // /usr is in every sandbox. Listed, its programs would hide those of the other toolchains.
    roots.delete("/usr");
    const record = { toolchains: [...roots], hidden: [path, gitDirectory] };
    const script = this.scriptFor(change);
    const key = hashValue([change.manifests, script, tools, record]).slice(0, KEY_LENGTH);
    const folder = join(installationsFolder(), key);

    const install = (staging: string): Promise<void> =>
      this.install(change, script, { ...record, directory: join(staging, key) }, means);
    const installOnce = async (staging: string): Promise<void> => {
      const failures = this.failures.get(key) ?? [];
      if (existsSync(folder)) return;
      if (failures.length >= ATTEMPTS) throw failures.at(-1);
      await install(staging).catch((error: unknown) => {
        if (error instanceof Rejection) this.failures.set(key, [...failures, error]);
        throw error;
      });
      await rename(join(staging, key), folder).catch((error: unknown) => {
        if (!existsSync(folder)) throw error;
      });
    };
    if (!existsSync(folder)) {
      await this.oneAtATime(() => withStaging(installationsFolder(), installOnce));
    }
    return key;
  }

  private toolsFor({ ecosystem }: Project): MiningSpec["tools"][string][] {
    return ecosystem.programs.map((program) => {
      const tool = this.spec.tools[program];
      if (tool) return tool;
      throw new Rejection(`it needs ${program} on PATH, installed in a directory of its own`);
    });
  }

  private scriptFor({ ecosystem, end }: Project): string {
    const { before, install, after } = ecosystem.setup;
    if (!this.spec.setup && !isAtRoot(ecosystem, end)) {
      const markers = ecosystem.markers.join(" or ");
      throw new Rejection(`it has no ${markers} at its root; give --setup and --test`);
    }
    const command = `bash -ec ${quote(this.spec.setup ?? install)}`;
    return [`mkdir ${DEPENDENCIES}/bin`, before, command, after].filter(Boolean).join("\n");
  }

  private async install(
    { ecosystem, end }: Project,
    script: string,
    { directory: folder, ...record }: Installation,
    { provider, signal, registryVariables }: Means,
  ): Promise<void> {
    const directory = join(folder, INSTALLED_FILES);
    // Private, since an install script could leave a program that runs as this user.
    await mkdir(directory, { recursive: true, mode: 0o700 });
    const files = await this.git.read([...end.values()]);
    const access = registryAccess(ecosystem, registryVariables, this.spec.userHome);
    const sandbox = await provider.open(bareTask("set-up", files), {
      variables: access.variables,
      network: true,
      watch: "nothing",
      installing: { ...record, directory, settings: access.settings },
      ...(signal && { signal }),
    });
    const run = await sandbox
      .run(`bash -ec ${quote(script)}`, SETUP_SECONDS)
      .finally(() => sandbox.close());
    if (run.exitCode !== 0) {
      const log = withoutSecrets(run.output, access).split("\n");
      const cause = run.timedOut ? "timed out" : `ended with status ${run.exitCode}`;
      throw new Rejection(`its set-up ${cause}${quoted(log.filter((line) => !ADVICE.test(line)))}`);
    }
    const own = files.filter(({ path }) => ecosystem.source.test(path) && !/vendor/.test(path));
    const copy = await findCopy(directory, own);
    if (copy) {
      throw new Rejection(
        `its set-up copies the repository's own code to ${DEPENDENCIES}/${copy}, where an agent could read the solution; give a --setup that installs only dependencies`,
      );
    }
    await writeFile(join(folder, INSTALLATION_RECORD), JSON.stringify(record));
  }
}
