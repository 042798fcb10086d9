import type { ReactNode } from "react";
import { Link, useSearch, useSearchParams } from "wouter";
import type { FindingList } from "../../../client/index.js";
import { addresses } from "../../../wording/addresses.js";
import { byGravity, FINDING_LABELS, labelOf } from "../../../wording/findings.js";
import { count, plural } from "../../../wording/format.js";
import { useRead } from "../api.js";
import { Badge } from "../parts/badge.js";
import { Choice, matcherOf, Search } from "../parts/filters.js";
import { Empty, Loaded } from "../parts/loaded.js";
import { LongList } from "../parts/long-list.js";
import { FindingView } from "./finding.js";
import type { ViewProps } from "./view.js";

const ROW_HEIGHT = 62;

/** It reads the whole ledger, and so is asked for once, after all else. */
function LedgerCheck({ run }: { run: string }): ReactNode {
  const { data, error } = useRead("ledger", { run }, false);
  const problems = error ? [error.message] : (data?.problems ?? []);
  if (problems.length === 0)
    return data && <small>The hashes of all {plural(data.entries, "bundle")} hold.</small>;
  return (
    <p className="notice bad" role="alert">
      The ledger is not as QA wrote it. {problems.join(" ")}
    </p>
  );
}

function Ledger({ run, rest, list }: ViewProps & { list: FindingList }): ReactNode {
  const { q = "", status } = Object.fromEntries(useSearchParams()[0]);
  const search = useSearch();
  const matches = matcherOf(q);
  const shown = list.findings
    .filter((one) => matches(one.id, one.claim) && (!status || labelOf(one) === status))
    .sort(byGravity);
  const chosen = rest[0] ?? shown[0]?.id;
  const options = FINDING_LABELS.map((label) => {
    const size = list.findings.filter((one) => labelOf(one) === label).length;
    return [label, `${label} (${count(size)})`] as const;
  });
  return (
    <div className="fill">
      <div className="toolbar">
        <Search label="Search the claims" />
        <Choice name="status" any="Any status" options={options} />
        <small role="status">
          {run.qa?.tally}.{" "}
          {run.qa && run.qa.id !== run.id && (
            <Link href={addresses.run(run.qa.id)}>QA is {run.qa.state}</Link>
          )}
        </small>
      </div>
      <div className="ledger">
        <nav className="card flush fill choices" aria-label="Findings">
          {shown.length === 0 && <Empty>No finding fits.</Empty>}
          <LongList label="Claims" items={shown} keyOf={({ id }) => id} rowHeight={ROW_HEIGHT}>
            {(finding) => (
              <Link
                href={addresses.finding(run.id, finding.id) + (search && `?${search}`)}
                aria-current={finding.id === chosen ? "page" : undefined}
                data-row
              >
                <b>{finding.id}</b> <Badge of={labelOf(finding)} />
                <small className="clamped">{finding.claim}</small>
              </Link>
            )}
          </LongList>
        </nav>
        {chosen && (
          <FindingView key={chosen} run={run} subject={list.subject} id={chosen}>
            <LedgerCheck run={run.id} />
          </FindingView>
        )}
      </div>
    </div>
  );
}

export function Findings(props: ViewProps): ReactNode {
  const { id, qa } = props.run;
  return (
    <Loaded query={useRead("findings", { run: id }, qa?.live ?? false)}>
      {(list) =>
        list.findings.length > 0 ? (
          <Ledger {...props} list={list} />
        ) : (
          <Empty>QA has no findings yet. It is {qa?.state}.</Empty>
        )
      }
    </Loaded>
  );
}
