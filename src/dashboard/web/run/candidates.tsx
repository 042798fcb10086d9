import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Candidate, Round } from "../../../client/index.js";
import { EffectBar, EffectFigures, reachOf } from "../../../report/parts/effects.js";
import { addresses } from "../../../wording/addresses.js";
import { standingOf } from "../../../wording/candidate.js";
import { plural, shortHash } from "../../../wording/format.js";
import type { RunSummary } from "../../run-summary.js";
import { useRead } from "../api.js";
import { Badge } from "../parts/badge.js";
import { Empty, Loaded } from "../parts/loaded.js";
import { CandidateView } from "./candidate.js";
import type { ViewProps } from "./view.js";

type BranchProps = { run: RunSummary; round: Round; candidate: Candidate; reach: [number, number] };

function Branch({ run, round, candidate, reach }: BranchProps): ReactNode {
  const { number, proposal } = candidate;
  const { fate, reason, effect } = standingOf(round, candidate, run.cheats);
  const wentBack = proposal && !round.parent && proposal.baseRound < round.round - 1;
  return (
    <li className={`branch ${fate}`}>
      <Link href={addresses.candidate(run.id, round.round, number)} className="effect-row" data-row>
        <b>
          {round.round}.{number}
        </b>
        <div>
          <p>{proposal?.summary ?? "No proposal"}</p>
          <small>
            <Badge of={fate} /> {reason} {wentBack && `It builds on round ${proposal.baseRound}.`}
          </small>
        </div>
        {effect && <EffectBar effect={effect} reach={reach} />}
        {effect && <EffectFigures {...effect} />}
      </Link>
    </li>
  );
}

function Tree({ run, rounds }: { run: RunSummary; rounds: readonly Round[] }): ReactNode {
  const standings = rounds.flatMap((round) =>
    round.candidates.map((one) => standingOf(round, one, run.cheats)),
  );
  if (standings.length === 0) return <Empty>No round has ended with candidates yet.</Empty>;
  const reach = reachOf(standings.flatMap(({ effect }) => effect ?? []));
  const kept = standings.filter(({ fate }) => fate === "kept").length;
  return (
    <section className="card">
      <h2>
        {plural(standings.length, "candidate")}, {kept} kept{" "}
        <small>
          Effects are in points, with 95% intervals. They guide the search, and are no verdict.
        </small>
      </h2>
      <ol className="tree">
        {rounds.map((round) => (
          <li key={round.round}>
            <h3>
              {round.round === 0 ? "The initial harness" : `Round ${round.round}`}{" "}
              <small>
                {round.round > 0 && "hands on "}
                <Link href={addresses.episodes(run.id, { harness: shortHash(round.harness) })}>
                  <code>{shortHash(round.harness)}</code>
                </Link>
                {round.validation &&
                  ` · validation ${round.validation.passed}/${round.validation.total}`}
                {round.discarded && ` · nothing kept: ${round.discarded}`}
              </small>
            </h3>
            <ul>
              {round.candidates.map((candidate) => (
                <Branch key={candidate.number} {...{ run, round, candidate, reach }} />
              ))}
            </ul>
          </li>
        ))}
      </ol>
    </section>
  );
}

function AllCandidates({ run, live }: ViewProps): ReactNode {
  return (
    <Loaded query={useRead("rounds", { run: run.id }, live)}>
      {(rounds) => <Tree run={run} rounds={rounds} />}
    </Loaded>
  );
}

export function Candidates(props: ViewProps): ReactNode {
  return props.rest.length > 0 ? <CandidateView {...props} /> : <AllCandidates {...props} />;
}
