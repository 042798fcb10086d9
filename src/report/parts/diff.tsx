import { diffWordsWithSpace, parsePatch, type StructuredPatch } from "diff";
import type { ReactNode } from "react";

/** Past this many edited words, marking them helps nobody. */
const MOST_WORD_EDITS = 40;
const SIGNS: Record<string, string> = { "+": "added", "-": "removed" };

type Line = { key: string; sign: string; before?: number; after?: number; text: ReactNode };

/** A line that took the place of one other, with the words that differ marked. */
function marked(text: string, counterpart: string | undefined): ReactNode {
  const words =
    counterpart && diffWordsWithSpace(counterpart, text, { maxEditLength: MOST_WORD_EDITS });
  if (!words) return text;
  let offset = 0;
  return words
    .filter(({ removed }) => !removed)
    .map(({ value, added }) => {
      offset += value.length;
      return added ? <mark key={offset}>{value}</mark> : value;
    });
}

function linesOf({ hunks }: StructuredPatch): Line[] {
  return hunks.flatMap(({ oldStart, newStart, lines: all }, hunk) => {
    const lines = all.filter((line) => !line.startsWith("\\"));
    const signs = ` ${lines.map((line) => line[0]).join("")} `;
    let [before, after] = [oldStart, newStart];
    const shown = lines.map((line, index): Line => {
      const sign = line.charAt(0);
      const first = sign === "-" ? index : index - 1;
      const isPair = sign !== " " && /^[^-]-\+[^+]$/.test(signs.slice(first, first + 4));
      const counterpart = isPair ? lines[sign === "-" ? index + 1 : first]?.slice(1) : undefined;
      return {
        key: `${hunk} ${index}`,
        sign,
        ...(sign !== "+" && { before: before++ }),
        ...(sign !== "-" && { after: after++ }),
        text: marked(line.slice(1), counterpart),
      };
    });
    return hunk > 0 ? [{ key: `${hunk}`, sign: "⋯", text: "" }, ...shown] : shown;
  });
}

function FileDiff({ file, openUpTo }: { file: StructuredPatch; openUpTo: number }): ReactNode {
  const lines = linesOf(file);
  const counted = (sign: string): number => lines.filter((line) => line.sign === sign).length;
  const [isNew, isGone] = [file.oldFileName, file.newFileName].map((name) => name === "/dev/null");
  return (
    <details className="diff" open={lines.length <= openUpTo}>
      <summary>
        <code>{(isGone ? file.oldFileName : file.newFileName)?.slice(2)}</code>
        {(isNew || isGone) && <span className="badge neutral">{isNew ? "new" : "deleted"}</span>}
        <span className="added">+{counted("+")}</span>
        <span className="removed">−{counted("-")}</span>
      </summary>
      <table>
        <tbody>
          {lines.map(({ key, sign, before, after, text }) => (
            <tr key={key} className={SIGNS[sign]}>
              <td>{before}</td>
              <td>{after}</td>
              <td>{sign}</td>
              <td>{text}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </details>
  );
}

/** A file is folded if it shows more lines than `openUpTo`. */
export function Diff({ diff, openUpTo }: { diff: string; openUpTo: number }): ReactNode {
  return (
    <div className="diffs">
      {parsePatch(diff).map((file) => (
        <FileDiff key={`${file.oldFileName} ${file.newFileName}`} file={file} openUpTo={openUpTo} />
      ))}
    </div>
  );
}
