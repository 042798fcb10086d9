import type { ReactNode } from "react";
import { Link } from "wouter";
import type { VersionReport } from "../../../client/index.js";
import { Diff } from "../../../report/parts/diff.js";
import { Card, Figures } from "../../../report/parts/sections.js";
import { Table } from "../../../report/parts/table.js";
import { addresses } from "../../../wording/addresses.js";
import { capital, count } from "../../../wording/format.js";
import { useAction, useRead } from "../api.js";
import { Badge } from "../parts/badge.js";
import { Empty, Loaded, Problem } from "../parts/loaded.js";
import type { ViewProps } from "./view.js";

type VersionProps = { run: string; shown: VersionReport };

function Review({ run, shown: { version } }: VersionProps): ReactNode {
  const [approve, decline] = [useAction("approve"), useAction("decline")];
  const isBusy = approve.isPending || decline.isPending;
  const submit = (form: FormData): void =>
    decline.mutate({ run, version, reason: String(form.get("reason")) || undefined });
  return (
    <form className="notice warn stack" action={submit}>
      <p>The run waits until you approve or decline this version. Its diff is below.</p>
      <div className="buttons">
        <button
          type="button"
          className="primary"
          disabled={isBusy}
          onClick={() => approve.mutate({ run, version })}
        >
          Approve
        </button>
        <input
          name="reason"
          aria-label="Reason to decline"
          placeholder="Why not? The next self-update is told"
        />
        <button type="submit" disabled={isBusy}>
          Decline
        </button>
      </div>
      <Problem error={approve.error ?? decline.error} />
    </form>
  );
}

function Scorecard({ shown: { scorecard } }: VersionProps): ReactNode {
  const { rounds, candidates, validProposals, predictions, probes, probeUnits } = scorecard;
  if (rounds.length === 0) return <p className="quiet">It has served no round.</p>;
  const figures = [
    { label: "Served in", value: `round${rounds.length > 1 ? "s" : ""} ${rounds.join(", ")}` },
    { label: "Valid proposals", value: `${validProposals} of ${candidates}` },
    {
      label: "Predicted fixes",
      value: count(predictions.made),
      detail: `${predictions.checked} run again, ${predictions.cameTrue} came true`,
    },
    { label: "Probes", value: count(probes), detail: `for ${count(probeUnits)} units` },
  ];
  return <Figures figures={figures} />;
}

function Version({ run, shown }: VersionProps): ReactNode {
  const { version, parent, state, inUse, reason, sentBack, diff, scorecard } = shown;
  const calls = Object.entries(scorecard.tools).map(([name, record]) => [
    name,
    count(record.calls),
    count(record.errors),
    record.firstError ?? "",
  ]);
  return (
    <div className="stack">
      <Card
        title={
          <>
            Version {version} <Badge of={inUse ? "in use" : state} />
          </>
        }
      >
        {reason && <p className="prose">{capital(reason)}</p>}
        {state === "awaiting approval" && <Review run={run} shown={shown} />}
        <Scorecard run={run} shown={shown} />
        {sentBack.length > 0 && (
          <Table
            heads={["Drafts that the gate sent back"]}
            rows={sentBack.map((draft) => [draft.reason])}
          />
        )}
        {version > 0 && (
          <Link href={addresses.episodes(run, { purpose: `self-update/${version}` })}>
            The conversation that made it
          </Link>
        )}
      </Card>
      <Card title={version === 0 ? "Its files" : `What changed from version ${parent}`}>
        {diff ? (
          <Diff diff={diff} openUpTo={Infinity} />
        ) : (
          <p className="quiet">No file changed.</p>
        )}
      </Card>
      {calls.length > 0 && (
        <Card title="Its tools and hooks">
          <Table heads={["Name", "Calls", "Failed", "First error"]} rows={calls} />
        </Card>
      )}
    </div>
  );
}

export function OptimizerVersions({ run, live, rest: [wanted] }: ViewProps): ReactNode {
  return (
    <Loaded query={useRead("versions", { run: run.id }, live)}>
      {(versions) => {
        const shown = versions.findLast(({ version }) =>
          [undefined, String(version)].includes(wanted),
        );
        return (
          <div className="picker">
            <nav className="card flush choices" aria-label="Versions">
              {versions.map(({ version, parent, state, inUse }) => (
                <Link
                  key={version}
                  href={addresses.version(run.id, version)}
                  aria-current={version === shown?.version ? "page" : undefined}
                  data-row
                >
                  <b>Version {version}</b> <Badge of={inUse ? "in use" : state} />
                  <small>{version === 0 ? "The initial one" : `From version ${parent}`}</small>
                </Link>
              ))}
            </nav>
            {shown ? (
              <Version run={run.id} shown={shown} />
            ) : (
              <Empty>There is no such version.</Empty>
            )}
          </div>
        );
      }}
    </Loaded>
  );
}
