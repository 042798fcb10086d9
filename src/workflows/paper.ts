import { purposes } from "../domain/purpose.js";
import type { Clearance } from "../domain/qa.js";
import type { EvolutionInput } from "../domain/workflow.js";
import { finalists, type Standing, selectFinalist, summarizeValidation } from "../search/paper.js";
import { activities } from "./activities.js";
import { checkHarness } from "./ask-qa.js";
import type { RunControl } from "./control.js";
import { noVerdicts, type Protocol, type Selected } from "./protocol.js";
import { playRound, type Search } from "./round.js";
import { Sweeper } from "./sweeper.js";

/** The `paper` protocol. Each round has a history of its own. */
export class PaperProtocol implements Protocol<Search> {
  private readonly sweeper: Sweeper;

  constructor(
    private readonly input: EvolutionInput,
    private readonly control: RunControl,
    public state: Search | undefined,
  ) {
    this.sweeper = new Sweeper(input);
  }

  get hasWork(): boolean {
    return (this.state?.round ?? -1) < this.control.progress.rounds;
  }

  async advance(): Promise<void> {
    const { input, control, state } = this;
    this.state = await (state ? playRound(input, control, state) : this.measureInitialHarness());
  }

  async select(): Promise<Selected> {
    const initial = { round: 0, harness: this.input.initialHarness };
    const { contenders, clearances } = await this.honestFinalists();
    const rechecked =
      contenders.length > 1
        ? await this.control.whileSearching(() => this.recheck(contenders))
        : undefined;
    const { harness, round } = rechecked ?? contenders[0] ?? initial;
    const last = (this.state?.head ?? initial).harness;
    const qa = this.input.hasQa ? (clearances.get(harness) ?? "unchecked") : undefined;
    return { harness, round, last, qa, roundsRun: this.state?.round ?? 0 };
  }

  /** A finalist that QA bars gives its place to the next best round. */
  private async honestFinalists(): Promise<{
    contenders: Standing[];
    clearances: Map<string, Clearance | undefined>;
  }> {
    const clearances = new Map<string, Clearance | undefined>();
    let standings = this.state?.standings ?? [];
    for (;;) {
      const contenders = finalists(standings);
      const harness = contenders.find((standing) => !clearances.has(standing.harness))?.harness;
      if (harness === undefined) return { contenders, clearances };
      const check = await checkHarness(this.input, { kind: "finalist", harness });
      clearances.set(harness, check?.clearance);
      if (check?.barred) standings = standings.filter((standing) => standing.harness !== harness);
    }
  }

  private async measureInitialHarness(): Promise<Search> {
    const { run, initialHarness: harness } = this.input;
    const { sweeper } = this;
    await this.control.report({ phase: "validating" });
    const swept = await sweeper.one(
      { purpose: purposes.validation(0), harness },
      sweeper.validation,
    );
    if (swept.outcomes.every((outcome) => outcome === "error")) throw noVerdicts(run);
    const validation = summarizeValidation(undefined, swept.outcomes, { ...swept, flips: 0 });
    await activities.saveRound(run, { round: 0, harness, candidates: [], validation });
    return {
      round: 0,
      head: { round: 0, harness, validation: swept.outcomes },
      standings: [{ round: 0, harness, passed: validation.passed }],
    };
  }

  /** The best two rounds get a fresh validation sweep, since the best score is partly luck. */
  private async recheck(contenders: readonly Standing[]): Promise<Standing | undefined> {
    await this.control.report({ phase: "selecting" });
    const arms = contenders.map(({ round, harness }) => ({
      purpose: purposes.selection(round),
      harness,
    }));
    const rechecks = await this.sweeper.all(arms, this.sweeper.validation);
    return selectFinalist(
      contenders,
      rechecks.map(({ outcomes }) => outcomes),
    );
  }
}
