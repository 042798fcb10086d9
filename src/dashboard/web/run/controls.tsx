import { type ReactNode, useState } from "react";
import { capital } from "../../../wording/format.js";
import type { RunSummary } from "../../run-summary.js";
import { useAction } from "../api.js";
import { Dialog } from "../parts/dialog.js";
import { Problem } from "../parts/loaded.js";

type AskProps = { run: RunSummary; onClose(): void };

function AskForBudget({ run, onClose }: AskProps): ReactNode {
  const resume = useAction("resume");
  const limited = run.meters.filter(({ share }) => share !== undefined);
  const submit = (form: FormData): void => {
    const totals = limited
      .map(({ unit }) => [unit, Number(form.get(unit))] as const)
      .filter(([unit, total]) => total !== run.budget[unit]);
    const changes = { budget: Object.fromEntries(totals), finish: form.has("finish") };
    resume.mutate({ run: run.id, ...changes }, { onSuccess: onClose });
  };
  return (
    <Dialog title={`Resume ${run.id}`} onClose={onClose}>
      <form className="stack" action={submit}>
        <p>{capital(run.pause?.reason ?? "")}. Set a new total to go on.</p>
        {limited.map(({ unit, label, text }) => (
          <label key={unit} className="field">
            <span>
              {label}, in {unit} <small>(now {text})</small>
            </span>
            <input
              name={unit}
              type="number"
              step="any"
              min={0}
              defaultValue={run.budget[unit]}
              required
            />
          </label>
        ))}
        {run.kind === "evolution" && run.phase !== "testing" && (
          <label className="toggle">
            <input name="finish" type="checkbox" /> End the search, and test the best harness so far
          </label>
        )}
        <Problem error={resume.error} />
        <button type="submit" className="primary" disabled={resume.isPending}>
          Resume
        </button>
      </form>
    </Dialog>
  );
}

function AskToCancel({ run, onClose }: AskProps): ReactNode {
  const cancel = useAction("cancel");
  return (
    <Dialog title={`Cancel ${run.id}?`} onClose={onClose}>
      <p>A cancelled run cannot be resumed. Its episodes and its best harness so far are kept.</p>
      <Problem error={cancel.error} />
      <div className="buttons">
        <button type="button" onClick={onClose}>
          Keep it
        </button>
        <button
          type="button"
          className="danger"
          disabled={cancel.isPending}
          onClick={() => cancel.mutate({ run: run.id }, { onSuccess: onClose })}
        >
          {cancel.isPending ? "Cancelling…" : "Cancel the run"}
        </button>
      </div>
    </Dialog>
  );
}

export function RunControls({ run }: { run: RunSummary }): ReactNode {
  const [asking, setAsking] = useState<"budget" | "cancel">();
  const isPaused = run.state === "paused";
  const change = useAction(isPaused ? "resume" : "pause");
  const close = (): void => setAsking(undefined);
  return (
    <>
      <button
        type="button"
        className={isPaused ? "primary" : undefined}
        aria-busy={change.isPending}
        onClick={() =>
          run.pause?.by === "budget" ? setAsking("budget") : change.mutate({ run: run.id })
        }
      >
        {isPaused ? "Resume" : "Pause"}
      </button>
      <button type="button" onClick={() => setAsking("cancel")}>
        Cancel
      </button>
      {asking === "budget" && <AskForBudget run={run} onClose={close} />}
      {asking === "cancel" && <AskToCancel run={run} onClose={close} />}
      {change.error && (
        <Dialog title={`${run.id} did not change`} onClose={change.reset}>
          <Problem error={change.error} />
        </Dialog>
      )}
    </>
  );
}
