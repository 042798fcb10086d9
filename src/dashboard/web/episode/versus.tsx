import { type ReactNode, useMemo } from "react";
import { Link } from "wouter";
import type { Trace } from "../../../client/index.js";
import { addresses } from "../../../wording/addresses.js";
import { plural } from "../../../wording/format.js";
import { useRead } from "../api.js";
import { Toggle, useParameter } from "../parts/filters.js";
import { Loaded } from "../parts/loaded.js";
import { LongList } from "../parts/long-list.js";
import { Shell } from "../parts/shell.js";
import { align, type Pair } from "./align.js";
import { OutcomeOf, particularsOf, trailTo } from "./heading.js";
import { markOf, Step } from "./step.js";

const PAIR_HEIGHT = 170;
const SIDES = [0, 1] as const;

function describeParting(pairs: readonly Pair[], shared: number): string {
  const [a, b] = pairs[shared]?.sides ?? [];
  if (!a && !b) return "They never part: every step is the same, and gave the same.";
  const how = a?.label === b?.label ? "the same call gave something else" : "they act differently";
  return `They part at step ${shared + 1}, where ${how}.`;
}

function Versus({ traces }: { traces: [Trace, Trace] }): ReactNode {
  const [left, right] = traces;
  const { pairs, shared } = useMemo(() => align(left.steps, right.steps), [left, right]);
  const [fromStart] = useParameter("shared");
  const parts = shared < pairs.length;
  return (
    <div className="fill">
      <div className="toolbar">
        <h1>{describeParting(pairs, shared)}</h1>
        {parts && shared > 0 && (
          <Toggle name="shared" label={`Show the ${plural(shared, "step")} before`} />
        )}
        <small>{left.note}</small>
      </div>
      <div className="card flush fill">
        <div className="pair heads">
          {SIDES.map((side) => (
            <div key={side}>
              <Link href={addresses.episode(traces[side].id)}>
                <b>{traces[side].task?.id ?? traces[side].purpose}</b>
              </Link>{" "}
              <OutcomeOf trace={traces[side]} /> <small>{particularsOf(traces[side])}</small>
            </div>
          ))}
        </div>
        <LongList
          label="Steps"
          items={fromStart || !parts ? pairs : pairs.slice(shared)}
          keyOf={({ position }) => position}
          rowHeight={PAIR_HEIGHT}
        >
          {({ sides, same }) => (
            <div className={same ? "pair" : "pair differs"}>
              {SIDES.map((side) => {
                const step = sides[side];
                if (!step) return <div key={side} className="absent" />;
                return <Step key={side} step={step} mark={markOf(traces[side], step.number)} />;
              })}
            </div>
          )}
        </LongList>
      </div>
    </div>
  );
}

export function VersusPage({ ids }: { ids: [string, string] }): ReactNode {
  const left = useRead("trace", { episode: ids[0] }, ({ grade }) => !grade);
  const right = useRead("trace", { episode: ids[1] }, ({ grade }) => !grade);
  return (
    <Shell trail={[...trailTo(left.data), { text: `beside ${ids[1]}` }]}>
      <div className="body">
        <Loaded query={left}>
          {(one) => <Loaded query={right}>{(other) => <Versus traces={[one, other]} />}</Loaded>}
        </Loaded>
      </div>
    </Shell>
  );
}
