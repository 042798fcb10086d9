import type { HarnessReport, RunFacts, RunStatus, Spend } from "../../client/index.js";
import { addresses } from "../../wording/addresses.js";
import { capital, compact, count, dollars, duration, percent } from "../../wording/format.js";
import { describeForks, describeRetries, describeUse } from "../../wording/results.js";
import { type Block, type Figure, present, type Section, section } from "../document.js";

export function spendFigures({ episodes, modelCalls, tokens, usd, hours }: Spend): Figure[] {
  return [
    { label: "Episodes", value: count(episodes) },
    { label: "Model calls", value: count(modelCalls) },
    { label: "Tokens", value: compact(tokens) },
    { label: "Cost", value: usd === null ? "no price set" : dollars(usd) },
    { label: "Working time", value: duration(hours) },
  ];
}

export function costOf(status: RunStatus): Section[] {
  if (status.kind === "mining" || status.kind === "import") return [];
  const gain = status.kind === "compare" || status.kind === "evolution" ? status.result : undefined;
  const forks = status.kind === "compare" ? status.result?.forks : undefined;
  const ledger: Block = {
    kind: "table",
    heads: ["Role", "Calls", "Tokens in", "Of those, cached", "Tokens out", "Cost"],
    rows: status.ledger.map(({ role, calls, inputTokens, cacheReadTokens, outputTokens, usd }) => [
      capital(role),
      ...[calls, inputTokens, cacheReadTokens, outputTokens].map(count),
      usd === null ? "-" : dollars(usd),
    ]),
  };
  return section("cost", status.result ? "What it cost" : "What it has cost so far", [
    { kind: "figures", figures: spendFigures(status.spent) },
    gain &&
      `A task took ${count(gain.tokensPerTask.baseline)} tokens before, and takes ${count(gain.tokensPerTask.candidate)} after. ${describeRetries(gain.baselinePassAtK)}`,
    forks && describeForks(forks),
    status.ledger.length > 1 && ledger,
  ]);
}

/** Which skills, tools and hooks of the harness under study took part. */
export function useOf(status: RunStatus): Section[] {
  const reports: HarnessReport[] =
    status.result && "reports" in status.result ? status.result.reports : [];
  const report = status.kind === "ablate" ? reports[0] : reports.at(-1);
  if (!report) return [];
  const { use, episodes, characters, checkedAfterLastEdit, firstError } = report;
  const rows = Object.entries(use).map(([part, used]) => [
    part,
    {
      text: capital(describeUse(part, used, episodes).toLowerCase()),
      tone: used > 0 ? undefined : ("warn" as const),
    },
  ]);
  return section("use", "How the harness was used", [
    rows.length > 0 && { kind: "table", heads: ["Part", "Use"], rows },
    `It holds ${count(characters)} characters. With it, the agent checked its last edit in ${percent(checkedAfterLastEdit)} of ${count(episodes)} episodes.`,
    firstError && {
      kind: "names",
      label: `Its code failed in ${report.episodesWithHarnessErrors} episodes, such as`,
      tone: "bad",
      names: [{ text: firstError.message, link: addresses.episode(firstError.episode) }],
    },
  ]);
}

export function settingsOf({ status, settings }: RunFacts): Section[] {
  if (status.kind === "mining" || status.kind === "grader") return [];
  const evolves = status.kind === "evolution";
  const rows = present<string[]>([
    ["Executor", status.models.executor],
    evolves && ["Optimizer", status.models.optimizer ?? ""],
    evolves && ["Search", `${settings.protocol} protocol, ${settings.host} host`],
    evolves && status.result && ["Ending", status.result.stopReason],
    settings.tasks > 0 && ["Tasks", count(settings.tasks)],
    ["Sandbox", settings.sandbox],
    ["Seed", String(settings.seed)],
  ]);
  return section("settings", "How it was run", [{ kind: "table", heads: ["", ""], rows }]);
}
