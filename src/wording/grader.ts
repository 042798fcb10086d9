import type { GraderReport, RunStatus } from "../client/index.js";
import { percent } from "./format.js";

export function reportOf(status: RunStatus): GraderReport | undefined {
  return status.kind === "grader" ? status.result : status.grader?.report;
}

export function agreementInBrief(status: RunStatus): string {
  const report = reportOf(status);
  if (!report) return status.grader && status.result ? "grader not measured" : "";
  return `grader agreement ${percent(report.agreement)}${report.collapsed ? " (collapsed)" : ""}`;
}
