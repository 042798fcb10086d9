import { existsSync } from "node:fs";
import { appendFile, mkdir, writeFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import type { Config } from "../domain/config.js";
import { InputError, messageOf } from "../domain/errors.js";
import type { GraderStatus, GraderVersion, JudgedItem, Label } from "../domain/grader.js";
import type { GraderSettings } from "../domain/grader-settings.js";
import { graderAsYaml, readGrader } from "../graders/grader-file.js";
import {
  isJsonLines,
  MAX_ITEMS_MEGABYTES,
  type Row,
  writtenLabelSchema,
} from "../graders/item-files.js";
import { distinct, type EpisodeOutput, identityOf, outputsOf } from "../graders/outputs.js";
import type { Episode } from "../store/episodes.js";
import { GraderRecords } from "../store/graders.js";
import { readText } from "../system/text.js";
import { parseWith } from "../system/validate.js";
import type { ClientContext } from "./context.js";
import { requireEpisode } from "./episodes.js";
import { NO_GRADER, readAll } from "./grader-inputs.js";
import {
  type CheckOptions,
  type EvolveOptions,
  startGraderRun,
  startTestCheck,
} from "./grader-runs.js";
import type { ConfigSource, StartedRun } from "./pawl.js";

export type { CheckOptions, EvolveOptions };

export type GraderDetail = {
  /** Absent if the run measured the tasks' own tests. */
  grader: GraderStatus | undefined;
  versions: GraderVersion[];
  verdicts: JudgedItem[];
};

export type Labelled = { episode: string; task: string; label: Label; file: string };

type LabelOptions = { reason?: string | undefined; locked?: boolean | undefined };

/** The library's calls on graders. */
export class Graders {
  constructor(
    private readonly context: ClientContext,
    private readonly readConfig: (source: ConfigSource) => Promise<Config>,
    private readonly started: (id: string) => StartedRun<"grader">,
  ) {}

  async evolve(source: ConfigSource, options: EvolveOptions = {}): Promise<StartedRun<"grader">> {
    return this.start(await this.readConfig(source), "evolve", options);
  }

  /** Measures the configured grader, or else the tasks' own tests. */
  async check(source: ConfigSource, options: CheckOptions = {}): Promise<StartedRun<"grader">> {
    const config = await this.readConfig(source);
    if (options.tests || !(config.grader || options.grader)) {
      return this.started(await startTestCheck(this.context, config, options));
    }
    if (options.mutants !== undefined) throw new InputError("--mutants needs --tests.");
    return this.start(config, "measure", options);
  }

  /** A run's grader, each of its versions, and its verdict on each item that measured it. */
  async show(run: string): Promise<GraderDetail> {
    const { store } = this.context;
    const spec = await store.runs.spec(run);
    if (!spec.grader && !spec.testCheck) {
      throw new InputError(`Run ${run} has no grader: its tasks were graded by their tests.`);
    }
    const records = new GraderRecords(store, run, spec);
    return {
      grader: await records.status(),
      versions: await records.versions(),
      verdicts: await records.verdicts(),
    };
  }

  /** Writes the grader in use. A file that holds anything but a version of it needs `force`. */
  async export(run: string, to: string, { force = false } = {}): Promise<GraderVersion> {
    const { versions } = await this.show(run);
    const latest = versions.at(-1);
    if (!latest) throw new InputError(`Run ${run} measured tests, and has no grader to write.`);
    if (!force && existsSync(to)) {
      const there = await readGrader(to).then(graderAsYaml, () => undefined);
      if (!versions.some(({ grader }) => graderAsYaml(grader) === there)) {
        throw new InputError(
          `${to}: the run has no copy of this file. Pass --force to replace it.`,
        );
      }
    }
    await writing(to, () => writeFile(to, graderAsYaml(latest.grader)));
    return latest;
  }

  /** What a run's episodes wrote to the grader's file. */
  async outputs(source: ConfigSource, run: string): Promise<EpisodeOutput[]> {
    const settings = settingsIn(await this.readConfig(source));
    return this.outputsIn(settings.file, run, await this.context.store.episodes.list(run));
  }

  /** A run's outputs that have no label yet. Of an evolution, only those for training tasks. */
  async unlabelled(
    source: ConfigSource,
    run: string,
    { locked }: Pick<LabelOptions, "locked"> = {},
  ): Promise<(EpisodeOutput & { instruction: string })[]> {
    const settings = settingsIn(await this.readConfig(source));
    // Before anyone is asked for a label that could not be kept.
    labelFile(settings, locked);
    const { runs, episodes } = this.context.store;
    if (!(await runs.has(run)) && (await episodes.findByPrefix(run)))
      throw new InputError(`${run} is an episode. Add its label: pass or fail.`);
    const known = await labelledIn(settings);
    const outputs = distinct(await this.openOutputs(settings.file, run));
    return Promise.all(
      outputs
        .filter((output) => !known.has(identityOf(output)))
        .map(async (output) => {
          const { instruction } = await this.context.store.content.getTask(output.hash);
          return { ...output, instruction };
        }),
    );
  }

  /** Adds an episode's output to the anchors, or to the locked set. */
  async label(
    source: ConfigSource,
    id: string,
    written: string,
    { reason, locked }: LabelOptions = {},
  ): Promise<Labelled> {
    const label = parseWith(writtenLabelSchema, written, "label");
    const settings = settingsIn(await this.readConfig(source));
    const file = labelFile(settings, locked);

    const episode = await requireEpisode(this.context.store, id);
    const [found] = await this.outputsIn(settings.file, episode.run, [episode]);
    if (!found) throw new InputError(`Episode ${episode.id} left no output to label.`);
    const earlier = (await labelledIn(settings)).get(identityOf(found));
    if (earlier) throw new InputError(`${earlier}: this output has a label already.`);

    const { task, output } = found;
    const unended =
      existsSync(file) && /[^\n]$/.test((await readText(file, MAX_ITEMS_MEGABYTES)).slice(-1));
    const line = JSON.stringify({ task, label, reason: reason || undefined, output });
    await writing(file, () => appendFile(file, `${unended ? "\n" : ""}${line}\n`));
    return { episode: episode.id, task, label, file };
  }

  private async start(
    config: Config,
    need: "evolve" | "measure",
    options: EvolveOptions & CheckOptions,
  ): Promise<StartedRun<"grader">> {
    const { from } = options;
    const file = options.grader ?? config.grader?.file;
    const found = from && file ? await this.openOutputs(file, from) : [];
    const outputs = found.map(({ task, output, episode }): Row => {
      return { task, output, where: `run ${from}, episode ${episode}` };
    });
    return this.started(await startGraderRun(this.context, config, need, { ...options, outputs }));
  }

  private async openOutputs(grader: string, run: string): Promise<EpisodeOutput[]> {
    const { runs, episodes } = this.context.store;
    const tasks = await runs.tasks(run);
    const open = (await episodes.list(run)).filter(
      ({ task }) => (tasks[task]?.split ?? "train") === "train",
    );
    return this.outputsIn(grader, run, open);
  }

  private async outputsIn(
    grader: string,
    run: string,
    episodes: readonly Episode[],
  ): Promise<EpisodeOutput[]> {
    const { store } = this.context;
    await store.runs.state(run);
    const { output } = await readGrader(grader);
    return outputsOf(store, await store.runs.tasks(run), episodes, output);
  }
}

function settingsIn({ grader }: Config): GraderSettings {
  if (grader) return grader;
  throw new InputError(NO_GRADER);
}

function labelFile(settings: GraderSettings, locked: boolean | undefined): string {
  const key = locked ? "locked" : "anchors";
  const file = settings[key].find(isJsonLines);
  if (file) return file;
  throw new InputError(`grader.${key} must list a .jsonl file for labels to go to.`);
}

/** Where each labelled output stands. */
async function labelledIn({ anchors, locked }: GraderSettings): Promise<Map<string, string>> {
  const rows = await readAll([...anchors, ...locked].filter((path) => existsSync(path)));
  return new Map(rows.map((row) => [identityOf(row), row.where]));
}

async function writing(path: string, write: () => Promise<void>): Promise<void> {
  try {
    await mkdir(dirname(resolve(path)), { recursive: true });
    await write();
  } catch (error) {
    throw new InputError(`${path}: it cannot be written (${messageOf(error)})`);
  }
}
