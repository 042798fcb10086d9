import type { ReactNode } from "react";
import { count } from "../../wording/format.js";
import type { Block, Figure, Phrase, Section, Tone } from "../document.js";
import { Diff } from "./diff.js";
import { Effects } from "./effects.js";
import { Words } from "./link.js";
import { Scores } from "./scores.js";
import { Table } from "./table.js";

const NAMES_IN_SIGHT = 24;
const OPEN_DIFF_LINES = 20;

export function Figures({ figures }: { figures: readonly Figure[] }): ReactNode {
  return (
    <dl className="figures">
      {figures.map(({ label, value, detail }) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{value}</dd>
          {detail && <dd className="quiet">{detail}</dd>}
        </div>
      ))}
    </dl>
  );
}

export function Chips({ names, tone }: { names: readonly Phrase[]; tone: Tone }): ReactNode {
  const chips = [...names.entries()].map(([position, name]) => (
    <Words key={position} tone={tone} {...name} />
  ));
  return (
    <div className="chips">
      {chips.length > 0 ? chips.slice(0, NAMES_IN_SIGHT) : <span className="quiet">None</span>}
      {chips.length > NAMES_IN_SIGHT && (
        <details>
          <summary>{count(chips.length - NAMES_IN_SIGHT)} more</summary>
          <div className="chips">{chips.slice(NAMES_IN_SIGHT)}</div>
        </details>
      )}
    </div>
  );
}

function BlockView({ block }: { block: Block }): ReactNode {
  switch (block.kind) {
    case "text":
      return <p className="quiet">{block.text}</p>;
    case "code":
      return <pre className="code">{block.text}</pre>;
    case "figures":
      return <Figures {...block} />;
    case "names":
      return (
        <div className="names">
          <h3>
            {block.label} <span className="quiet">{count(block.names.length)}</span>
          </h3>
          <Chips {...block} />
        </div>
      );
    case "table":
      return <Table {...block} />;
    case "effects":
      return <Effects {...block} />;
    case "scores":
      return <Scores {...block} />;
    case "diff":
      return <Diff diff={block.diff} openUpTo={OPEN_DIFF_LINES} />;
  }
}

export function Card({ title, children }: { title: ReactNode; children: ReactNode }): ReactNode {
  return (
    <section className="card">
      <h2>{title}</h2>
      {children}
    </section>
  );
}

export function Sections({ sections }: { sections: readonly Section[] }): ReactNode {
  return sections.map(({ id, title, blocks }) => (
    <Card key={id} title={title}>
      {[...blocks.entries()].map(([position, block]) => (
        <BlockView key={position} block={block} />
      ))}
    </Card>
  ));
}
