import type { AgentSettings } from "../domain/agent-settings.js";
import { InputError } from "../domain/errors.js";
import type { HarnessFiles } from "../domain/harness.js";
import { MAX_HARNESS_FILES, sizeOf } from "../harness/layout.js";
import { loadHarness } from "../harness/load.js";
import { layoutObjection } from "../outside/layout.js";
import type { TrainingEpisode } from "../store/training-view.js";
import { findLeak } from "./leaks.js";

export type DraftRules = {
  parent: HarnessFiles;
  agent: AgentSettings;
  maxCharacters: number;
  training: readonly TrainingEpisode[];
};

/** The harness that a candidate is editing. It lives in memory, and the journal rebuilds it. */
export class Draft {
  files: Map<string, string>;

  constructor(
    private readonly rules: DraftRules,
    public baseRound: number,
  ) {
    this.files = new Map(Object.entries(rules.parent));
  }

  get parent(): HarnessFiles {
    return this.rules.parent;
  }

  snapshot(): HarnessFiles {
    return Object.fromEntries(this.files);
  }

  reset(files: HarnessFiles, round: number): void {
    this.files = new Map(Object.entries(files));
    this.baseRound = round;
  }

  /** Why no episode should be spent on the draft as it stands, if so. */
  async objection(): Promise<string | undefined> {
    const { parent, maxCharacters, training } = this.rules;
    const files = this.snapshot();
    if (sizeOf(files) > maxCharacters || this.files.size > MAX_HARNESS_FILES) {
      return `the harness is too large (${sizeOf(files)} characters; the cap is ${maxCharacters}). Shorten or delete something.`;
    }
    const unfit = layoutObjection(files, this.rules.agent);
    if (unfit) return unfit;
    try {
      const loaded = await loadHarness(files);
      if (loaded.systemPrompt === "") return "the system prompt is empty.";
      if (JSON.stringify(loaded) === JSON.stringify(await loadHarness(parent))) {
        return "nothing changed. Edit the harness with write_file or delete_file first.";
      }
    } catch (error) {
      if (error instanceof InputError) return error.message;
      throw error;
    }
    const leak = await findLeak(parent, files, training);
    return leak && `the edit holds ${leak}. Write guidance that holds for tasks you have not seen.`;
  }
}
