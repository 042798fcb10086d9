import type { RunStatus } from "../client/index.js";
import { count, lines, plural } from "./format.js";

type Mining = RunStatus<"mining">;

export function renderMiningProgress({ id, result }: Mining, stage: string): string {
  const { admitted = [], rejected = [], commits = 0 } = result ?? {};
  const examined = `${count(admitted.length + rejected.length)} of ${plural(commits, "commit")}`;
  return `${id}: ${stage} | ${examined} | ${count(admitted.length)} admitted, ${count(rejected.length)} rejected`;
}

export function renderMining(status: Mining, stage: string): string {
  const { admitted = [], rejected = [], commits = 0, limit, to } = status.result ?? {};
  const unexamined = commits - admitted.length - rejected.length;
  return lines(
    ...rejected.map(({ id, reason }) => `rejected ${id}: ${reason}`),
    ...admitted.map((id) => `admitted ${id}`),
    renderMiningProgress(status, stage),
    status.error,
    admitted.length === limit && unexamined > 0 && "Raise --limit to examine older commits.",
    admitted.length > 0 &&
      `The tasks are in ${to}. Runs use them if \`tasks\` in pawl.yaml names that folder.`,
  );
}
