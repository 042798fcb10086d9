import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";

export function Problem({ error }: { error: Error | null }): ReactNode {
  return (
    error && (
      <p className="notice bad" role="alert">
        {error.message}
      </p>
    )
  );
}

export function Empty({ children }: { children: ReactNode }): ReactNode {
  return <p className="empty">{children}</p>;
}

type LoadedProps<Data> = { query: UseQueryResult<Data>; children(data: Data): ReactNode };

/** What was last read stays in sight when a later read fails. */
export function Loaded<Data>({ query, children }: LoadedProps<Data>): ReactNode {
  return (
    <>
      <div className="problem">
        <Problem error={query.error} />
      </div>
      {query.data !== undefined && children(query.data)}
      {query.isPending && (
        <p className="empty loading" aria-busy>
          Loading…
        </p>
      )}
    </>
  );
}
