import type { ReactNode } from "react";
import { Sections } from "../../../report/parts/sections.js";
import { Warnings } from "../../../report/parts/verdict.js";
import { useRead } from "../api.js";
import { Loaded } from "../parts/loaded.js";
import type { ViewProps } from "./view.js";

export function GraderView({ run, live }: ViewProps): ReactNode {
  return (
    <Loaded query={useRead("grader", { run: run.id }, live)}>
      {({ warnings, sections }) => (
        <div className="stack">
          <Warnings warnings={warnings} />
          <Sections sections={sections} />
        </div>
      )}
    </Loaded>
  );
}
