import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Iteration } from "../../../client/index.js";
import { Card, Chips } from "../../../report/parts/sections.js";
import { addresses } from "../../../wording/addresses.js";
import { describeBranchProblem, describeChange, goalsOf } from "../../../wording/build.js";
import { shortHash } from "../../../wording/format.js";
import { useRead } from "../api.js";
import { Badge } from "../parts/badge.js";
import { Empty, Loaded } from "../parts/loaded.js";
import { LongText } from "../parts/long-text.js";
import type { ViewProps } from "./view.js";

function Detail({ run, shown }: { run: string; shown: Iteration }): ReactNode {
  const { iteration, commit, plan, episode, outcome, changedFiles } = shown;
  const problem = describeBranchProblem([shown]);
  return (
    <div className="stack">
      <Card
        title={
          <>
            Iteration {iteration}{" "}
            <small>
              made commit <code>{shortHash(commit)}</code>
            </small>
          </>
        }
      >
        {problem && <p className="notice warn">{problem}</p>}
        {[...plan.priorities.entries()].map(([position, { goal, findings }]) => (
          <div key={position} className="probe">
            <p className="lead prose">{goal}</p>
            {findings.length > 0 && (
              <Chips
                tone="accent"
                names={findings.map((id) => ({ text: id, link: addresses.finding(run, id) }))}
              />
            )}
          </div>
        ))}
        {plan.preserve.length > 0 && <p className="prose">Preserve: {plan.preserve.join("\n")}</p>}
        <div className="buttons links">
          {episode && <Link href={addresses.episode(episode)}>The executor's episode</Link>}
          <Link href={addresses.episodes(run, { round: iteration, purpose: "plan" })}>
            The planner's conversation
          </Link>
        </div>
      </Card>
      <Card
        title={
          <>
            The planner's acceptance checks <Badge of={outcome} />
          </>
        }
      >
        <LongText text={plan.acceptance.join("\n")} />
        <p className="quiet">
          {plan.acceptance.length === 0 && "It gave none. "}Only QA's own checks close a finding.
        </p>
      </Card>
      <Card title="Files changed">
        <Chips tone="neutral" names={changedFiles.map((text) => ({ text }))} />
      </Card>
    </div>
  );
}

export function Iterations({ run, live, rest: [wanted = ""] }: ViewProps): ReactNode {
  return (
    <Loaded query={useRead("build", { run: run.id }, live)}>
      {({ iterations, base }) => {
        if (iterations.length === 0) return <Empty>No iteration has ended yet.</Empty>;
        const shown = iterations.findLast(({ commit }) => commit.startsWith(wanted));
        return (
          <div className="picker">
            <nav className="card flush choices" aria-label="Iterations">
              {iterations.toReversed().map((made) => (
                <Link
                  key={made.iteration}
                  href={addresses.commit(run.id, made.commit)}
                  aria-current={made === shown ? "page" : undefined}
                  data-row
                >
                  <b>Iteration {made.iteration}</b>{" "}
                  <span className="quiet">{describeChange(made)}</span>
                  <small className="clamped">{goalsOf(made)}</small>
                </Link>
              ))}
            </nav>
            {shown ? (
              <Detail run={run.id} shown={shown} />
            ) : (
              <Empty>
                {base.startsWith(wanted)
                  ? "The build began from this commit."
                  : "No iteration made this commit."}
              </Empty>
            )}
          </div>
        );
      }}
    </Loaded>
  );
}
