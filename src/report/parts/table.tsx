import type { ReactNode } from "react";
import { type Block, phraseOf } from "../document.js";
import { Words } from "./link.js";

const NUMBER = /^(?:[-+$]?\d[\d,./%]*(?: to \S+)?|-|)$/;

export function Table({ heads, rows }: Omit<Extract<Block, { kind: "table" }>, "kind">): ReactNode {
  const columns = heads.flatMap((head, index) => {
    const texts = rows.map((row) => phraseOf(row[index] ?? "").text);
    const isNumeric = index > 0 && texts.every((text) => NUMBER.test(text));
    return texts.some(Boolean) ? { head, index, className: isNumeric ? "number" : undefined } : [];
  });
  return (
    <div className="scrolls">
      <table className="table">
        {heads.some(Boolean) && (
          <thead>
            <tr>
              {columns.map(({ head, index, className }) => (
                <th key={index} className={className}>
                  {head}
                </th>
              ))}
            </tr>
          </thead>
        )}
        <tbody>
          {[...rows.entries()].map(([position, row]) => (
            <tr key={position}>
              {columns.map(({ index, className }) => (
                <td key={index} className={className}>
                  <Words {...phraseOf(row[index] ?? "")} />
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
