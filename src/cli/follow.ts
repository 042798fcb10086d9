import type { ExperimentStatus, RunStatus, WaitOptions } from "../client/index.js";
import { type Context, EXIT } from "./context.js";
import { renderLiveView } from "./live-view.js";
import { renderProgress, renderStatus } from "./render.js";
import { renderExperiment } from "./render-experiment.js";
import { isSound } from "./render-grader.js";
import type { Terminal } from "./terminal.js";

type Status = RunStatus | ExperimentStatus;
type Followed = { id: string; wait(options: WaitOptions): Promise<Status> };

export async function statusOf({ pawl }: Context, id: string): Promise<Status> {
  return (await pawl.runsOf(id)).length > 0 ? pawl.experimentStatus(id) : pawl.status(id);
}

export function showStatus(terminal: Terminal, status: Status): void {
  terminal.result(
    status,
    status.kind === "experiment" ? renderExperiment(status) : renderStatus(status),
  );
}

/** Shows a run's progress until it ends, or until Ctrl-C, which leaves it running. */
export async function follow(context: Context, run: Followed, detach = false): Promise<Status> {
  const { terminal } = context;
  const interrupt = new AbortController();
  process.once("SIGINT", () => interrupt.abort());
  const status = detach
    ? await statusOf(context, run.id)
    : await run.wait({
        signal: interrupt.signal,
        onProgress: (now) =>
          terminal.progress(
            `${now.id} ${now.state} ${now.round} ${now.phase}`,
            renderProgress(now),
            (columns) => renderLiveView(now, columns),
          ),
      });
  print(terminal, status);
  if (status.state !== "completed" && (detach || interrupt.signal.aborted)) {
    terminal.notice(
      `The run goes on. Attach with \`pawl wait ${run.id}\`, or stop it with \`pawl cancel ${run.id}\`.`,
    );
  } else {
    process.exitCode = exitCodeOf(status);
  }
  return status;
}

function print(terminal: Terminal, status: Status): void {
  if (status.kind === "evolution" || status.kind === "experiment" || status.kind === "build")
    showStatus(terminal, status);
  else {
    // `eval` and `compare` put their results at the top level, where scripts look for them.
    const { result, ...rest } = status;
    terminal.result({ ...rest, ...result }, renderStatus(status));
  }
}

function exitCodeOf(status: Status): number {
  if (status.kind === "mining" && status.result?.admitted.length === 0) return EXIT.failed;
  if (status.kind === "grader" && status.result && !isSound(status.result)) return EXIT.failed;
  if (status.kind === "build" && status.result?.done === false) return EXIT.failed;
  if (status.kind === "qa" && status.state === "running") return EXIT.done;
  if (status.state === "completed") return EXIT.done;
  const pause = status.kind === "experiment" ? status.current?.pause : status.pause;
  return pause?.by === "budget" ? EXIT.budget : EXIT.failed;
}
