import { type ReactNode, useState } from "react";
import { count, plural } from "../../../wording/format.js";

const CHARACTERS_A_LINE = 160;

type LongTextProps = { text: string; lines?: number; className?: string };

/** Its first lines, with a button for the rest. */
export function LongText({ text, lines = 8, className = "output" }: LongTextProps): ReactNode {
  const [isWhole, setIsWhole] = useState(false);
  const whole = text.trimEnd();
  if (whole === "") return null;
  const all = whole.split("\n");
  const start = all.length > lines + 2 ? all.slice(0, lines).join("\n") : whole;
  const head = start.slice(0, lines * CHARACTERS_A_LINE);
  const size =
    all.length > lines ? plural(all.length, "line") : `${count(whole.length)} characters`;
  return (
    <div className={className}>
      <pre>{isWhole ? whole : head}</pre>
      {head !== whole && (
        <button type="button" className="link" onClick={() => setIsWhole(!isWhole)}>
          {isWhole ? "Show less" : `Show all ${size}`}
        </button>
      )}
    </div>
  );
}
