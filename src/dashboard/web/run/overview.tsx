import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Sections } from "../../../report/parts/sections.js";
import { VerdictCard } from "../../../report/parts/verdict.js";
import type { ReportFormat } from "../../../report/write.js";
import { read, useRead } from "../api.js";
import { Dialog } from "../parts/dialog.js";
import { Loaded, Problem } from "../parts/loaded.js";
import { Shell } from "../parts/shell.js";
import type { ViewProps } from "./view.js";

/** The run's report, with links, and with its chart first. A run's header has its note already. */
function Summary({ id, live, noted }: { id: string; live: boolean; noted?: boolean }): ReactNode {
  return (
    <Loaded query={useRead("overview", { id }, live)}>
      {({ verdict, note, sections }) => (
        <div className="stack">
          <VerdictCard verdict={verdict} note={noted ? undefined : note} />
          <Sections sections={sections.filter((section) => section.id === "scores")} />
          <Sections sections={sections.filter((section) => section.id !== "scores")} />
        </div>
      )}
    </Loaded>
  );
}

export function Overview({ run, live }: ViewProps): ReactNode {
  return <Summary id={run.id} live={live} noted />;
}

export function ExperimentPage({ id }: { id: string }): ReactNode {
  return (
    <Shell trail={[{ text: id }]}>
      <header className="run-header">
        <div className="run-title">
          <h1>{id}</h1>
          <div className="buttons">
            <Downloads id={id} />
          </div>
        </div>
      </header>
      <div className="body">
        <Summary id={id} live />
      </div>
    </Shell>
  );
}

async function saveReport(id: string, format: ReportFormat): Promise<void> {
  const { name, text } = await read("report", { id, format });
  const href = URL.createObjectURL(new Blob([text]));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}

export function Downloads({ id }: { id: string }): ReactNode {
  const save = useMutation({ mutationFn: (format: ReportFormat) => saveReport(id, format) });
  return (
    <>
      <button type="button" title="Save the report as HTML" onClick={() => save.mutate("html")}>
        ↓ Report
      </button>
      <button
        type="button"
        title="Save it for a pull request"
        onClick={() => save.mutate("markdown")}
      >
        ↓ Markdown
      </button>
      {save.error && (
        <Dialog title="No report" onClose={save.reset}>
          <Problem error={save.error} />
        </Dialog>
      )}
    </>
  );
}
