import type { ReactNode } from "react";

const FORMAT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** In the reader's own time zone. */
export function When({ at }: { at: number }): ReactNode {
  const exact = new Date(at).toISOString();
  return (
    <time dateTime={exact} title={exact}>
      {FORMAT.format(at)}
    </time>
  );
}
