import { scaleLinear } from "@visx/scale";
import type { ReactNode } from "react";
import { points, range } from "../../wording/format.js";
import { type Effect, type EffectRow, toneOf } from "../document.js";
import { Words } from "./link.js";

const LEAST_REACH = 0.05;

/** What a common scale must cover, zero included. */
export function reachOf(effects: readonly Effect[]): [number, number] {
  const ends = effects.flatMap(({ interval }) => interval);
  return [Math.min(-LEAST_REACH, ...ends), Math.max(LEAST_REACH, ...ends)];
}

type BarProps = { effect: Effect; reach: [number, number]; large?: boolean };

/** An estimate and its interval, against a line at zero. */
export function EffectBar({ effect, reach, large = false }: BarProps): ReactNode {
  const [width, height, margin] = large ? [340, 84, 22] : [200, 32, 8];
  const x = scaleLinear({ domain: reach, range: [margin, width - margin] });
  const [low, high] = effect.interval;
  const y = large ? 40 : height / 2;
  return (
    <svg className={`effect-bar ${toneOf(effect)}`} width={width} height={height} role="img">
      <title>{`${points(effect.difference)} points, 95% interval ${range(effect.interval)}`}</title>
      <line className="axis" x1={0} x2={width} y1={y} y2={y} />
      <line className="zero" x1={x(0)} x2={x(0)} y1={large ? 16 : 0} y2={large ? 52 : height} />
      <line
        className="interval"
        x1={x(low)}
        x2={x(high)}
        y1={y}
        y2={y}
        strokeWidth={large ? 12 : 7}
      />
      <circle cx={x(effect.difference)} cy={y} r={large ? 8 : 5} />
      {large && (
        <g textAnchor="middle">
          <text x={Math.min(width - 32, Math.max(32, x(0)))} y={10}>
            no change
          </text>
          <text x={x(low)} y={68}>
            {points(low)}
          </text>
          <text x={Math.max(x(high), x(low) + 44)} y={68}>
            {points(high)}
          </text>
        </g>
      )}
    </svg>
  );
}

export function EffectFigures({ difference, interval }: Effect): ReactNode {
  return (
    <div className="effect-figures">
      <strong>{points(difference)}</strong>
      <small>{range(interval)}</small>
    </div>
  );
}

export function Effects({ rows }: { rows: readonly EffectRow[] }): ReactNode {
  const reach = reachOf(rows);
  return (
    <ul className="effects">
      {rows.map((row) => (
        <li key={`${row.name.text} ${row.text}`} className="effect-row">
          <b>
            <Words {...row.name} />
          </b>
          <div>
            <p>{row.text}</p>
            <small>{row.detail}</small>
          </div>
          <EffectBar effect={row} reach={reach} />
          <EffectFigures {...row} />
        </li>
      ))}
    </ul>
  );
}
