import { AxisLeft } from "@visx/axis";
import { scaleLinear, scalePoint } from "@visx/scale";
import { Area, LinePath } from "@visx/shape";
import { type ReactNode, use } from "react";
import { percent } from "../../wording/format.js";
import type { ScorePoint } from "../document.js";
import { LinkContext } from "./link.js";

const [WIDTH, HEIGHT] = [1140, 250];
const [LEFT, TOP, BOTTOM] = [44, 22, HEIGHT - 44];
const TEST_WIDTH = 270;
const MOST_LABELS = 14;

const y = scaleLinear({ domain: [0, 1], range: [BOTTOM, TOP] });

type SeriesProps = { points: readonly ScorePoint[]; span: [number, number]; title: string };

function Series({ points, span, title }: SeriesProps): ReactNode {
  const Link = use(LinkContext);
  const scale = scalePoint({ domain: points.map(({ label }) => label), range: span, padding: 0.5 });
  const x = ({ label }: ScorePoint): number => scale(label) ?? 0;
  // Beside its interval, and away from the line to the other point.
  const aside = (index: number): number => (index === 0 ? -31 : 31);
  const every = Math.ceil(points.length / MOST_LABELS);
  const joined = points[0]?.series === "rounds" && points.length > 1;
  return (
    <g className={`series ${points[0]?.series}`} textAnchor="middle">
      {joined && (
        <Area
          className="band"
          data={[...points]}
          x={x}
          y0={({ interval }) => y(interval[0])}
          y1={({ interval }) => y(interval[1])}
        />
      )}
      <LinePath className="trend" data={[...points]} x={x} y={({ score }) => y(score)} />
      {points.map((point, index) => {
        const { label, score, interval, detail, link } = point;
        const labelled = index % every === 0;
        const mark = (
          <g className="point" transform={`translate(${x(point)})`}>
            <title>{`${detail}: ${percent(score)} (${interval.map(percent).join(" to ")})`}</title>
            <rect
              className="target"
              x={-scale.step() / 2}
              width={scale.step()}
              height={BOTTOM + 24}
              rx={6}
            />
            {!joined && <line className="interval" y1={y(interval[0])} y2={y(interval[1])} />}
            <circle cy={y(score)} r={every > 1 ? 3 : 5} />
            {labelled && (
              <text
                className="value"
                x={joined ? 0 : aside(index)}
                y={y(score) + (joined ? -11 : 4)}
              >
                {percent(score)}
              </text>
            )}
            {labelled && <text y={BOTTOM + 18}>{label}</text>}
          </g>
        );
        return <g key={label}>{Link ? <Link href={link}>{mark}</Link> : mark}</g>;
      })}
      <text x={(span[0] + span[1]) / 2} y={HEIGHT - 9}>
        {title}
      </text>
    </g>
  );
}

export function Scores({
  axis,
  points,
}: {
  axis: string;
  points: readonly ScorePoint[];
}): ReactNode {
  const tested = points.filter(({ series }) => series === "test");
  const rounds = points.filter(({ series }) => series === "rounds");
  const divide = tested.length > 0 ? WIDTH - TEST_WIDTH : WIDTH;
  const ticks = [0, 0.25, 0.5, 0.75, 1];
  return (
    <div className="scrolls">
      <svg className="scores" viewBox={`0 0 ${WIDTH} ${HEIGHT}`} aria-label={`Score by ${axis}`}>
        {tested.length > 0 && (
          <rect className="held-out" x={divide} width={TEST_WIDTH} height={HEIGHT} rx={8} />
        )}
        <AxisLeft
          scale={y}
          left={LEFT}
          tickValues={ticks}
          tickFormat={(share) => `${100 * Number(share)}%`}
          tickLineProps={{ x1: 0, x2: WIDTH - LEFT, className: "grid" }}
          hideAxisLine
        />
        <Series points={rounds} span={[LEFT, divide]} title={axis} />
        {tested.length > 0 && (
          <Series points={tested} span={[divide, WIDTH]} title="Held-out test" />
        )}
      </svg>
    </div>
  );
}
