import type { ReactNode } from "react";
import { Link } from "wouter";
import type { FailureModes } from "../../../client/index.js";
import { Card, Chips } from "../../../report/parts/sections.js";
import { Table } from "../../../report/parts/table.js";
import { addresses } from "../../../wording/addresses.js";
import { capital, count, plural } from "../../../wording/format.js";
import { useRead } from "../api.js";
import { Badge } from "../parts/badge.js";
import { useParameter } from "../parts/filters.js";
import { Empty, Loaded } from "../parts/loaded.js";
import type { ViewProps } from "./view.js";

const ROOMY_ROUNDS = 10;

type ModesProps = { run: string; failures: FailureModes };

function Modes({ run, failures: { modes, graded, latest } }: ModesProps): ReactNode {
  const [[chosenMode], [chosenRound]] = [useParameter("mode"), useParameter("round")];
  const evolves = graded === undefined;
  const sweeps = modes.flatMap((mode) => mode.sweeps);
  const rounds = [...new Set(sweeps.map(({ round }) => round))].sort((a, b) => a - b);
  const most = Math.max(1, ...sweeps.map(({ tasks }) => tasks.length));
  const mode = modes.find(({ name }) => name === chosenMode) ?? modes[0];
  const sweep = mode?.sweeps.findLast(({ round, tasks }) =>
    chosenRound ? String(round) === chosenRound : tasks.length > 0,
  );
  const addressOf = (name: string, round = ""): string =>
    `${addresses.run(run, "failures")}?${new URLSearchParams({ mode: name, round })}`;
  const purpose = evolves ? "train" : undefined;
  return (
    <Card
      title={
        evolves
          ? "Training tasks that fail in each way, as each round began"
          : "Tasks that fail in each way"
      }
    >
      <div className="scrolls">
        <table className="table heat">
          <thead>
            <tr>
              <th>Mode</th>
              {evolves && <th>Now</th>}
              {rounds.map((round) => (
                <th key={round}>
                  {evolves ? `${rounds.length > ROOMY_ROUNDS ? "" : "Round "}${round}` : "Tasks"}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {modes.map(({ name, status, sweeps: own }) => (
              <tr key={name}>
                <td>
                  <Link href={addressOf(name)} replace data-row>
                    {capital(name)}
                  </Link>
                </td>
                {evolves && (
                  <td>
                    <Badge of={status} />
                  </td>
                )}
                {rounds.map((round) => {
                  const then = own.find((other) => other.round === round);
                  const share = (then?.tasks.length ?? 0) / most;
                  return (
                    <td key={round}>
                      {then && (
                        <Link
                          href={addressOf(name, String(round))}
                          replace
                          title={`${name}: ${then.status}`}
                          aria-current={then === sweep}
                          style={{
                            background: `color-mix(in srgb, var(--bad) ${45 * share}%, transparent)`,
                          }}
                        >
                          {then.tasks.length || <small>0</small>}
                        </Link>
                      )}
                    </td>
                  );
                })}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <p className="quiet">
        {evolves
          ? "A task stays in its mode until a later round runs it again."
          : `From ${count(latest?.episodes ?? 0)} of ${plural(graded, "episode")}. \`pawl audit ${run}\` reads them all.`}
      </p>
      {mode && sweep && (
        <>
          <h3>
            {capital(mode.name)}
            {evolves && `, as round ${sweep.round} began`}
          </h3>
          <Chips
            tone="bad"
            names={sweep.tasks.map((task) => ({
              text: task,
              link: addresses.episodes(run, { task, purpose, outcome: "fail" }),
            }))}
          />
        </>
      )}
    </Card>
  );
}

function Friction({ failures: { latest } }: Pick<ModesProps, "failures">): ReactNode {
  if (!latest?.friction.length) return null;
  const rows = latest.friction.map(({ kind, episodes, failed, examples }) => [
    capital(kind),
    count(episodes),
    count(failed),
    examples.join(", "),
  ]);
  return (
    <Card title={`Friction in the ${plural(latest.episodes, "episode")} read last`}>
      <Table heads={["Kind", "Episodes", "Failed", "Such as"]} rows={rows} />
    </Card>
  );
}

export function Failures({ run, live }: ViewProps): ReactNode {
  return (
    <Loaded query={useRead("failures", { run: run.id }, live)}>
      {(failures) => (
        <div className="stack">
          {failures.modes.length > 0 ? (
            <Modes run={run.id} failures={failures} />
          ) : (
            <Empty>No failure has been seen{live && " yet"}.</Empty>
          )}
          <Friction failures={failures} />
        </div>
      )}
    </Loaded>
  );
}
