import type { ReactNode } from "react";
import type { Report } from "../document.js";
import { EffectBar, reachOf } from "./effects.js";

export function VerdictCard({ verdict, note }: Pick<Report, "verdict" | "note">): ReactNode {
  const { tone, headline, figure, lead, effect, remarks } = verdict;
  return (
    <section className={`card verdict ${tone}`} aria-label="Verdict">
      <div>
        <h2>{headline}</h2>
        <p className="lead">
          {figure && <strong>{figure}</strong>} {lead}
        </p>
        {remarks.map((remark) => (
          <p key={remark}>{remark}</p>
        ))}
        {note && <p className="note">{note}</p>}
      </div>
      {effect && <EffectBar effect={effect} reach={reachOf([effect])} large />}
    </section>
  );
}
