/// <reference types="node" preserve="true" />
export type { Trajectory } from "../atif/export.js";
export type { PartEffect } from "../domain/ablation.js";
export { KNOWN_AGENTS } from "../domain/agent-settings.js";
export type { Iteration } from "../domain/build.js";
export type { Comparison, Outcome, PairedOutcomes } from "../domain/comparison.js";
export type { Budget, ConfigInput } from "../domain/config.js";
export { HOST_NAMES } from "../domain/config.js";
export type { Perturbation, ReplayReport } from "../domain/diagnosis.js";
export { InputError } from "../domain/errors.js";
export type { Evidence, Finding } from "../domain/finding.js";
export type {
  Agreement,
  Detector,
  Grader,
  GraderReport,
  GraderRound,
  GraderStatus,
  GraderVerdict,
  JudgedItem,
  Label,
  Measured,
} from "../domain/grader.js";
export { describeExpression } from "../domain/grader.js";
export { LAYOUT_NAMES } from "../domain/harness.js";
export { describeEffect } from "../domain/measured-edits.js";
export type { OptimizerVersion } from "../domain/optimizer-version.js";
export { points } from "../domain/points.js";
export type {
  Candidate,
  EpisodeSummary,
  FateCause,
  GainContext,
  HarnessReport,
  Round,
  Spend,
} from "../domain/run.js";
export { CANCELLING } from "../domain/run.js";
export type { ResumeRequest } from "../domain/workflow.js";
export { compareOutcomes } from "../search/compare.js";
export { type FailIf, gateFailure } from "../search/verdicts.js";
export { VERSION } from "../system/paths.js";
export type { WorkerOptions } from "../workers/shared.js";
export type { BuildOptions } from "./build.js";
export type { Estimate, PawlEvent } from "./context.js";
export type { Deleted } from "./deletion.js";
export type { DemoOptions } from "./demo.js";
export type { Design } from "./designs.js";
export type { Diagnosed, RunAudit } from "./diagnose.js";
export type { Diagnosis } from "./doctor.js";
export type { EpisodeDetail, EpisodeList } from "./episodes.js";
export type { ExperimentOptions } from "./experiment.js";
export type { Cell, CellScore, ExperimentStatus } from "./experiment-table.js";
export type { Exported, ExportOptions } from "./export.js";
export type { Findings, QaSummary } from "./findings.js";
export type { CheckOptions, EvolveOptions, GraderDetail, Graders, Labelled } from "./graders.js";
export type { Initialized, InitOptions } from "./init.js";
export type {
  AblateOptions,
  CompareOptions,
  EvalOptions,
  MeasureOptions,
  WatchOptions,
} from "./measure.js";
export type { MineOptions } from "./mining.js";
export type { OptimizerAction, VersionReport } from "./oversight.js";
export {
  type BuildSource,
  type ConfigSource,
  Pawl,
  type PawlOptions,
  type ServiceInfo,
  type StartedExperiment,
  type StartedRun,
  type StartOptions,
} from "./pawl.js";
export type { Preview, PreviewedFile, PreviewOptions } from "./preview.js";
export type { RunStatus, WaitOptions } from "./status.js";
export type { TaskCheck } from "./suite.js";
export type { Imported } from "./trajectories.js";
export { serviceUnit } from "./unit.js";
export type * from "./views/index.js";
