import { z } from "zod";
import {
  describeExpression,
  expressionOf,
  type GraderReport,
  type GraderRound,
  type GraderStatus,
  type GraderVersion,
  graderReportSchema,
  graderRoundSchema,
  graderSchema,
  graderVersionSchema,
  type JudgedItem,
  judgedItemSchema,
} from "../domain/grader.js";
import { guardsOff } from "../domain/grader-settings.js";
import type { RunSpec } from "../domain/run.js";
import type { Store } from "./store.js";

const VERSIONS = "grader/version/";
const ROUNDS = "grader/round/";
const REPORT = "grader/report";
const VERDICTS = "grader/verdicts";

/** What has become of one run's grader. Every record is written once. */
export class GraderRecords {
  private readonly run: string;

  constructor(
    private readonly store: Store,
    run: string,
    private readonly spec: RunSpec,
  ) {
    // QA grades as the run that it checks does.
    this.run = spec.qa?.subject ?? run;
  }

  /** Oldest first. None, if the run's tasks are graded by their tests. */
  async versions(): Promise<GraderVersion[]> {
    if (!this.spec.grader) return [];
    const grader = await this.store.content.getJson(this.spec.grader.start, graderSchema);
    const later = await this.store.diagnoses.under(this.run, VERSIONS, graderVersionSchema);
    return [{ version: 0, grader }, ...later.sort((a, b) => a.version - b.version)];
  }

  async inUse(): Promise<GraderVersion> {
    const latest = (await this.versions()).at(-1);
    if (!latest) throw new Error(`Run ${this.run} has no grader.`);
    return latest;
  }

  async addVersion(version: GraderVersion): Promise<void> {
    await this.add(`${VERSIONS}${version.version}`, version);
  }

  async rounds(): Promise<GraderRound[]> {
    const rounds = await this.store.diagnoses.under(this.run, ROUNDS, graderRoundSchema);
    return rounds.sort((a, b) => a.round - b.round);
  }

  async addRound(round: GraderRound): Promise<void> {
    await this.add(`${ROUNDS}${round.round}`, round);
  }

  report(): Promise<GraderReport | undefined> {
    return this.store.diagnoses.find(this.run, REPORT, graderReportSchema);
  }

  /** On each item of the report's reference. */
  async verdicts(): Promise<JudgedItem[]> {
    return (await this.store.diagnoses.find(this.run, VERDICTS, z.array(judgedItemSchema))) ?? [];
  }

  async addReport(report: GraderReport, verdicts: readonly JudgedItem[]): Promise<void> {
    await this.add(VERDICTS, verdicts);
    await this.add(REPORT, report);
  }

  async status(): Promise<GraderStatus | undefined> {
    const settings = this.spec.config.grader;
    if (!settings || !this.spec.grader || this.spec.qa?.subject) return undefined;
    const inUse = await this.inUse();
    return {
      ...inUse,
      expression: describeExpression(expressionOf(inUse.grader)),
      guardsOff: guardsOff(settings.guards),
      rounds: await this.rounds(),
      report: await this.report(),
    };
  }

  private add(key: string, record: unknown): Promise<unknown> {
    return this.store.diagnoses.ensure(this.run, key, z.unknown(), async () => record);
  }
}
