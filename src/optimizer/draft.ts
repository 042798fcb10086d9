import ignore from "ignore";
import type { AgentSettings } from "../domain/agent-settings.js";
import { type HarnessFiles, pathsOf } from "../domain/harness.js";
import { differenceTo } from "../harness/difference.js";
import { editObjection, isOwned } from "../harness/editing.js";
import { MAX_HARNESS_FILES, sizeOf } from "../harness/layout.js";
import { isPersonal } from "../harness/secrets.js";
import type { TrainingEpisode } from "../store/training-view.js";
import type { Editable } from "./file-tools.js";
import { findLeak } from "./leaks.js";

export type DraftRules = {
  initial: HarnessFiles;
  parent: HarnessFiles;
  agent: AgentSettings;
  /** Patterns of the paths that may change. */
  editable: readonly string[] | undefined;
  maxCharacters: number;
  training: readonly TrainingEpisode[];
};

/** The harness that a candidate is editing. It lives in memory, and the journal rebuilds it. */
export class Draft implements Editable {
  files: HarnessFiles;

  constructor(
    private readonly rules: DraftRules,
    public baseRound: number,
  ) {
    this.files = rules.parent;
  }

  get parent(): HarnessFiles {
    return this.rules.parent;
  }

  reset(files: HarnessFiles, round: number): void {
    this.files = files;
    this.baseRound = round;
  }

  refusal(path: string, action: "write" | "delete"): string | undefined {
    const { editable, initial } = this.rules;
    if (isPersonal(path)) return `${path} is one person's own, and may not change.`;
    if (editable && !ignore().add(editable).ignores(path))
      return `${path} may not change. You may change ${editable.join(", ")}.`;
    // Each task would still have its own copy, so the deletion could not be measured.
    if (action === "delete" && path in initial && !isOwned(initial, path))
      return `${path} is the project's file too, and stays. Take out what names it instead.`;
    return undefined;
  }

  /** Why no episode should be spent on the draft as it stands, if so. */
  async objection(): Promise<string | undefined> {
    const { parent, agent, maxCharacters, training } = this.rules;
    const { files } = this;
    if (sizeOf(files) > maxCharacters || pathsOf(files).length > MAX_HARNESS_FILES) {
      return `the harness is too large (${sizeOf(files)} characters; the cap is ${maxCharacters}). Shorten or delete something.`;
    }
    const unfit = await editObjection(parent, files, agent);
    if (unfit) return unfit;
    const { same, unreached } = differenceTo(agent, parent, files);
    const idle = unreached.find(({ path }) => path in files);
    if (idle && (same || !(idle.path in parent)))
      return `${same ? "nothing changed for the agent. " : ""}${idle.path} does not reach it: ${idle.why}.`;
    if (same) return "nothing changed. Edit the harness with write_file or delete_file first.";
    const leak = await findLeak(parent, files, training);
    return leak && `the edit holds ${leak}. Write guidance that holds for tasks you have not seen.`;
  }
}
