import type { ReactNode } from "react";
import { Link } from "wouter";
import type { CandidateDetail } from "../../../client/index.js";
import { type Phrase, toneOf } from "../../../report/document.js";
import { Diff } from "../../../report/parts/diff.js";
import { EffectBar, reachOf } from "../../../report/parts/effects.js";
import { Card, Chips } from "../../../report/parts/sections.js";
import { Table } from "../../../report/parts/table.js";
import { addresses } from "../../../wording/addresses.js";
import { type EditName, standingOf } from "../../../wording/candidate.js";
import { describeEffect } from "../../../wording/format.js";
import { useRead } from "../api.js";
import { Badge } from "../parts/badge.js";
import { Loaded } from "../parts/loaded.js";
import { LongText } from "../parts/long-text.js";
import type { ViewProps } from "./view.js";

const OUTCOME_TONES = { pass: "good", fail: "bad", error: "warn", "not run": "neutral" } as const;

type DetailProps = { run: string; detail: CandidateDetail };

function Predictions({ run, detail: { prediction, verified } }: DetailProps): ReactNode {
  const { fixes = [], risks = [], unforeseen = [] } = prediction ?? {};
  const probed = (task: string): string => {
    const runs = verified.filter((episode) => episode.task === task);
    return runs.length > 0
      ? `${runs.filter(({ outcome }) => outcome === "pass").length}/${runs.length}`
      : "-";
  };
  const rows = [
    ...fixes.map((claim) => ({ ...claim, said: "would be fixed" })),
    ...risks.map((claim) => ({ ...claim, said: "might break" })),
    ...unforeseen.map((task) => ({ task, outcome: "fail" as const, said: "nothing" })),
  ].map(({ task, said, outcome }): (string | Phrase)[] => [
    { text: task, link: addresses.episodes(run, { task }) },
    said,
    probed(task),
    { text: outcome, tone: OUTCOME_TONES[outcome] },
  ]);
  return (
    <Card title="Predictions">
      {rows.length > 0 ? (
        <Table heads={["Task", "It said", "Probes", "Later"]} rows={rows} />
      ) : (
        <p className="quiet">It made none.</p>
      )}
    </Card>
  );
}

function Probes({ detail: { probes, verified } }: DetailProps): ReactNode {
  const episodes = verified.map(({ id, task, outcome }) => ({
    text: `${task}: ${outcome ?? "unfinished"}`,
    link: addresses.episode(id),
    tone: OUTCOME_TONES[outcome ?? "not run"],
  }));
  return (
    <Card title="Probes">
      {probes.length === 0 && <p className="quiet">It ran none.</p>}
      {[...probes.entries()].map(([position, { name, by, args, output }]) => (
        <div key={position} className="probe">
          <p>
            <b>{name}</b> <code>{Object.values(args).flat().join(", ")}</code>{" "}
            {by !== "model" && <small>by {by}</small>}
          </p>
          <LongText text={output} lines={5} />
        </div>
      ))}
      {episodes.length > 0 && <h3>Their episodes</h3>}
      {episodes.length > 0 && <Chips names={episodes} tone="neutral" />}
    </Card>
  );
}

function Detail({ run, detail, cheats }: DetailProps & { cheats: EditName[] }): ReactNode {
  const { round, candidate, diff, conversation } = detail;
  const { fate, reason, effect } = standingOf(round, candidate, cheats);
  const { proposal } = candidate;
  return (
    <div className="stack">
      <section className={`card verdict ${effect ? toneOf(effect) : "neutral"}`}>
        <div>
          <h2>
            Candidate {round.round}.{candidate.number} <Badge of={fate} />
          </h2>
          {proposal && <p className="lead prose">{proposal.summary}</p>}
          <p>
            {reason} {effect && `Measured: ${describeEffect(effect, effect.basis)}.`}
          </p>
          {conversation && (
            <Link href={addresses.episode(conversation)}>Read the optimizer's conversation</Link>
          )}
        </div>
        {effect && <EffectBar effect={effect} reach={reachOf([effect])} large />}
      </section>
      <div className="beside">
        <Card title={proposal ? `It ${proposal.edit.description}` : "No edit"}>
          <Diff diff={diff} openUpTo={Infinity} />
        </Card>
        <div className="stack">
          <Predictions run={run} detail={detail} />
          <Probes run={run} detail={detail} />
        </div>
      </div>
    </div>
  );
}

export function CandidateView({ run, live, rest }: ViewProps): ReactNode {
  const [round = 0, number = 0] = rest.map(Number);
  return (
    <Loaded query={useRead("candidate", { run: run.id, round, number }, live)}>
      {(detail) => <Detail run={run.id} detail={detail} cheats={run.cheats} />}
    </Loaded>
  );
}
