import type { ReactNode } from "react";
import type { Report } from "../document.js";
import { EffectBar, reachOf } from "./effects.js";

export function Warnings({ warnings = [] }: { warnings: string[] | undefined }): ReactNode {
  return warnings.map((warning) => (
    <p key={warning} className="notice bad" role="note">
      {warning}
    </p>
  ));
}

export function VerdictCard({ verdict, note }: Pick<Report, "verdict" | "note">): ReactNode {
  const { tone, headline, figure, lead, effect, remarks, warnings } = verdict;
  return (
    <section className={`card verdict ${tone}`} aria-label="Verdict">
      <div>
        <h2>{headline}</h2>
        <p className="lead">
          {figure && <strong>{figure}</strong>} {lead}
        </p>
        <Warnings warnings={warnings} />
        {remarks.map((remark) => (
          <p key={remark}>{remark}</p>
        ))}
        {note && <p className="note">{note}</p>}
      </div>
      {effect && <EffectBar effect={effect} reach={reachOf([effect])} large />}
    </section>
  );
}
