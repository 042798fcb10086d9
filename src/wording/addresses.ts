import { shortHash } from "./format.js";

export type EpisodeFilter = Partial<
  Record<"task" | "harness" | "purpose" | "round" | "outcome", string | number | undefined>
>;

function query(parameters: Record<string, string | number | undefined>): string {
  const given = Object.entries(parameters).flatMap(([name, value]): [string, string][] =>
    value === undefined ? [] : [[name, String(value)]],
  );
  return given.length > 0 ? `?${new URLSearchParams(given)}` : "";
}

/** Where the dashboard shows each thing. Ids of runs and episodes need no escaping. */
export const addresses = {
  run: (run: string, view = ""): string => `/runs/${run}${view && `/${view}`}`,
  experiment: (id: string): string => `/experiments/${id}`,
  candidate: (run: string, round: number, number: number): string =>
    `/runs/${run}/candidates/${round}/${number}`,
  version: (run: string, version: number): string => `/runs/${run}/optimizer/${version}`,
  finding: (run: string, id: string): string => `/runs/${run}/findings/${encodeURIComponent(id)}`,
  commit: (run: string, hash: string): string => `/runs/${run}/iterations/${shortHash(hash)}`,
  episodes: (run: string, filter: EpisodeFilter): string => `/runs/${run}/episodes${query(filter)}`,
  episode: (id: string, step?: number): string => `/episodes/${id}${query({ step })}`,
  versus: (id: string, other: string): string => `/episodes/${id}/versus/${other}`,
};
