import type { Coevolution } from "../domain/grader-settings.js";
import { purposes } from "../domain/purpose.js";
import type { EvolutionInput } from "../domain/workflow.js";
import { finalists } from "../search/paper.js";
import { activities, throughPauses } from "./activities.js";
import { wakeQa } from "./ask-qa.js";
import type { RunControl } from "./control.js";
import { positions } from "./evaluation.js";
import { playGraderRound } from "./grader.js";
import { PaperProtocol } from "./paper.js";
import type { Protocol, Selected } from "./protocol.js";
import type { Search } from "./round.js";
import { Sweeper } from "./sweeper.js";

type Grading = {
  /** The version of the grader by which the search's scores were given. */
  version: number;
  rounds: number;
  /** The round of the harness after which the last grader phase came. */
  lastPhase: number;
  /** A newer grader may have been adopted. */
  stale: boolean;
};

type State = { search: Search | undefined; grading: Grading };

/** The `paper` protocol with grader phases between its rounds, and a rollback after each round. */
export class CoevolutionProtocol implements Protocol<State> {
  private readonly paper: PaperProtocol;
  private readonly grading: Grading;

  constructor(
    private readonly input: EvolutionInput & { grader: Coevolution },
    private readonly control: RunControl,
    soFar: State | undefined,
  ) {
    this.paper = new PaperProtocol(input, control, soFar?.search);
    this.grading = soFar?.grading ?? { version: 0, rounds: 0, lastPhase: -1, stale: false };
  }

  get state(): State {
    return { search: this.paper.state, grading: this.grading };
  }

  get hasWork(): boolean {
    return this.paper.hasWork;
  }

  async advance(): Promise<void> {
    const before = this.paper.state;
    if (before && this.isPhaseDue(before.round)) return this.evolveGrader(before.round);
    await this.paper.advance();
    const after = this.paper.state;
    if (before && after && after.head.harness !== before.head.harness) {
      await this.rollBackIfWorse(before, after);
    }
  }

  async select(): Promise<Selected> {
    await this.catchUp();
    return this.paper.select();
  }

  private isPhaseDue(round: number): boolean {
    const { firstPhase, every } = this.input.grader;
    const since = round - firstPhase;
    return since >= 0 && since % every === 0 && this.grading.lastPhase < round;
  }

  private async evolveGrader(afterRound: number): Promise<void> {
    const { grading, input } = this;
    await this.control.report({ phase: "evolving the grader" });
    let mistakes = Infinity;
    for (let left = input.grader.rounds; left > 0 && mistakes > 0; left--) {
      mistakes = await playGraderRound(input.run, ++grading.rounds);
    }
    grading.lastPhase = afterRound;
    grading.stale = true;
    await activities.adoptGrader(input.run, afterRound);
    await this.catchUp();
  }

  /** Scores of two graders are never compared, so all that the search holds is replaced. */
  private async catchUp(): Promise<void> {
    const { grading, paper } = this;
    const { run, hasQa } = this.input;
    if (!grading.stale || !paper.state) return;
    await this.control.report({ phase: "regrading" });
    const regraded = await throughPauses(run, () => activities.regrade(run, grading.version));
    grading.stale = false;
    if (!regraded) return;
    const { version, validation, standings } = regraded;
    grading.version = version;
    // Without its training sweep, the next round runs and diagnoses a new one.
    paper.state = {
      round: paper.state.round,
      head: { ...paper.state.head, validation },
      standings,
    };
    await this.reportBest();
    if (hasQa) await wakeQa();
  }

  private async rollBackIfWorse(before: Search, after: Search): Promise<void> {
    const { run, sizes } = this.input;
    if (sizes.rollback === 0) return;
    const tasks = positions(
      sizes.train + sizes.validation + sizes.test + sizes.ood,
      sizes.rollback,
    );
    const passesOf = async ({ head }: Search): Promise<number> => {
      const arm = { purpose: purposes.rollback(head.round), harness: head.harness };
      const { outcomes } = await new Sweeper(this.input).one(arm, tasks);
      // An error counts against giving a harness up.
      const unsure = head === after.head ? "error" : "pass";
      return outcomes.filter((outcome) => outcome === "pass" || outcome === unsure).length;
    };
    const [was, is] = [await passesOf(before), await passesOf(after)];
    if (is >= was) return;

    const { round, training } = after;
    this.paper.state = { ...before, round, training };
    await activities.rollBack(run, {
      round,
      harness: before.head.harness,
      discarded: `rolled back: its harness passed ${is} of ${tasks.length} rollback tasks, and the one before it ${was}`,
    });
    await this.reportBest();
  }

  private reportBest(): Promise<void> {
    const [best] = finalists(this.paper.state?.standings ?? []);
    return this.control.report({ best: best?.harness ?? this.input.initialHarness });
  }
}
