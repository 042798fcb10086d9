import type { Pawl } from "../client/index.js";
import { harmless, mapText } from "../wording/text.js";
import { reportOnExperiment, reportOnRun } from "./compose.js";
import type { Report } from "./document.js";
import { asMarkdown } from "./markdown.js";
import { redactor } from "./redact.js";

export type ReportFormat = "html" | "markdown";

export type WrittenReport = { name: string; headline: string; text: string };

/** `clean` sees the facts before any text is cut short, which could leave half a key. */
export async function composeReport(
  pawl: Pawl,
  id: string,
  clean = (text: string): string => text,
): Promise<Report> {
  if ((await pawl.runsOf(id)).length > 0)
    return reportOnExperiment(mapText(await pawl.experimentStatus(id), clean));
  return reportOnRun(mapText(await (await pawl.views()).facts(id), clean));
}

/** A report that is fit to leave this machine. */
export async function writeReport(
  pawl: Pawl,
  id: string,
  format: ReportFormat,
): Promise<WrittenReport> {
  const views = await pawl.views();
  const members = await pawl.runsOf(id);
  const runs = members.length > 0 ? members : [{ id }];
  const redact = redactor(await Promise.all(runs.map((run) => views.privateText(run.id))));
  const report = await composeReport(pawl, id, (text) => harmless(redact(text)));
  const { headline } = report.verdict;
  if (format === "markdown") return { headline, name: `${id}.md`, text: asMarkdown(report) };
  const { asHtml } = await import("./html.js");
  return { headline, name: `${id}.html`, text: asHtml(report) };
}
