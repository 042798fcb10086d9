import type { ReactNode } from "react";
import type { ReplayReport, TraceStep } from "../../../client/index.js";
import { describeReplay, replayedSteps } from "../../../wording/replay.js";
import { useAction } from "../api.js";
import { Dialog } from "../parts/dialog.js";
import { Problem } from "../parts/loaded.js";
import { LongText } from "../parts/long-text.js";
import { FailedTests } from "./facts.js";

/** The steps before `from` ran as recorded, and would hide what is new. */
function Result({
  report,
  from = 1,
}: {
  report: ReplayReport | undefined;
  from?: number;
}): ReactNode {
  if (!report) return null;
  const { outcome, flaky, failedTests, errors } = report;
  const steps = report.steps.filter(({ step }) => step >= from);
  return (
    <>
      <p role="status" className={`notice ${flaky ? "warn" : outcome === "pass" ? "good" : "bad"}`}>
        {describeReplay(report)}
      </p>
      <FailedTests names={failedTests} />
      <LongText text={errors.join("\n")} lines={4} />
      <LongText text={replayedSteps({ ...report, steps })} />
    </>
  );
}

export function ReplayButton({ episode }: { episode: string }): ReactNode {
  const replay = useAction("replay");
  return (
    <>
      <button type="button" onClick={() => replay.mutate({ episode })}>
        Replay
      </button>
      {!replay.isIdle && (
        <Dialog title="Replay" onClose={replay.reset}>
          {replay.isPending && <p aria-busy>Running every step again, in fresh sandboxes…</p>}
          <Problem error={replay.error} />
          <Result report={replay.data} />
        </Dialog>
      )}
    </>
  );
}

type PerturbProps = { episode: string; step: TraceStep; onClose(): void };

export function Perturb({ episode, step, onClose }: PerturbProps): ReactNode {
  const perturb = useAction("perturb");
  const run = (command?: string): void => perturb.mutate({ episode, step: step.number, command });
  return (
    <Dialog title={`Perturb step ${step.number}`} onClose={onClose}>
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          // A form's data has CRLF for each line's end, which a shell would take as text.
          run(event.currentTarget.querySelector("textarea")?.value);
        }}
      >
        <label className="field">
          The episode is replayed in sandboxes, with this command in the step's place or with none.
          <textarea
            rows={6}
            spellCheck={false}
            defaultValue={step.tool === "bash" ? step.label : ""}
          />
        </label>
        <div className="buttons">
          <button type="submit" className="primary" disabled={perturb.isPending}>
            Replay with this command
          </button>
          <button type="button" disabled={perturb.isPending} onClick={() => run()}>
            Replay without the step
          </button>
          {perturb.isPending && <span aria-busy>Replaying…</span>}
        </div>
      </form>
      <Problem error={perturb.error} />
      <Result report={perturb.data} from={step.number} />
    </Dialog>
  );
}
