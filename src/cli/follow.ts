import type { RunStatus, WaitOptions } from "../client/index.js";
import { type Context, EXIT } from "./context.js";
import { renderProgress, renderStatus } from "./render.js";
import type { Terminal } from "./terminal.js";

type Followed = { id: string; wait(options: WaitOptions): Promise<RunStatus> };

/** Shows a run's progress until it ends, or until Ctrl-C, which leaves it running. */
export async function follow(
  { pawl, terminal }: Context,
  run: Followed,
  detach = false,
): Promise<void> {
  const interrupt = new AbortController();
  process.once("SIGINT", () => interrupt.abort());
  const status = detach
    ? await pawl.status(run.id)
    : await run.wait({
        signal: interrupt.signal,
        onProgress: (now) =>
          terminal.progress(`${now.state} ${now.round} ${now.phase}`, renderProgress(now)),
      });
  print(terminal, status);
  if (!status.result && (detach || interrupt.signal.aborted)) {
    terminal.notice(
      `The run goes on. Attach with \`pawl wait ${run.id}\`, or stop it with \`pawl cancel ${run.id}\`.`,
    );
  } else {
    process.exitCode = exitCodeOf(status);
  }
}

function print(terminal: Terminal, status: RunStatus): void {
  // `eval` and `compare` put their results at the top level, where scripts look for them.
  const { result, ...rest } = status;
  terminal.result(
    status.kind === "evolution" ? status : { ...rest, ...result },
    renderStatus(status),
  );
}

function exitCodeOf({ state, pause }: RunStatus): number {
  if (state === "completed") return EXIT.done;
  return pause?.by === "budget" ? EXIT.budget : EXIT.failed;
}
