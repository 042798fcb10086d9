import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Trace } from "../../../client/index.js";
import { addresses } from "../../../wording/addresses.js";
import { capital, clip } from "../../../wording/format.js";
import { useAction } from "../api.js";
import { Problem } from "../parts/loaded.js";

const SHOWN_COMMANDS = 3;

export function canReplay({ role, task, grade }: Trace): boolean {
  return role === "executor" && task !== undefined && (grade?.outcome ?? "error") !== "error";
}

function Mode({ trace: { id, mode, siblings } }: { trace: Trace }): ReactNode {
  const passing = siblings.find(({ outcome }) => outcome === "pass");
  return (
    mode && (
      <h2>
        {capital(mode)}{" "}
        {passing && (
          <small>
            <Link href={addresses.versus(id, passing.id)}>Set it beside a pass</Link>
          </small>
        )}
      </h2>
    )
  );
}

function Investigate({ trace }: { trace: Trace }): ReactNode {
  const failed = trace.grade?.outcome === "fail";
  const study = useAction(failed ? "attribute" : "minimize");
  return (
    <section className="notice neutral" aria-label="Cause">
      <Mode trace={trace} />
      <div className="buttons">
        <button
          type="button"
          className="primary"
          disabled={study.isPending}
          onClick={() => study.mutate({ episode: trace.id })}
        >
          {study.isPending ? "Replaying…" : failed ? "Find the cause" : "Minimize"}
        </button>
        Replays the steps in sandboxes, to find those that it {failed ? "fails" : "passes"} by. No
        model is called.
      </div>
      <Problem error={study.error} />
    </section>
  );
}

/** What replays found of why the episode ended as it did, or a button to find out. */
export function Cause({ trace }: { trace: Trace }): ReactNode {
  const { id, attribution } = trace;
  if (!attribution) return canReplay(trace) && <Investigate trace={trace} />;
  const { summary, suspect, flaky, passingDidInstead: instead } = attribution;
  return (
    <section className={`notice ${suspect?.confirmed ? "bad" : "accent"}`} aria-label="Cause">
      <Mode trace={trace} />
      {suspect && (
        <p>
          <Link href={addresses.episode(id, suspect.step)} replace>
            <b>
              {suspect.confirmed ? "Confirmed cause" : "Suspect, not confirmed"}: step{" "}
              {suspect.step}
            </b>
          </Link>{" "}
          <code>{clip(suspect.command, 120)}</code>
          <br />
          {suspect.replacement === undefined ? (
            "Without it"
          ) : (
            <>
              With <code>{clip(suspect.replacement, 120)}</code> in its place
            </>
          )}
          , the episode {suspect.result}.
        </p>
      )}
      <p>
        {summary}. {flaky && "Equal steps gave different results."}
      </p>
      {instead && instead.commands.length > 0 && (
        <p>
          <Link href={addresses.versus(id, instead.episode)}>A passing episode</Link> also ran{" "}
          {[...new Set(instead.commands)].slice(0, SHOWN_COMMANDS).map((command) => (
            <code key={command}>{clip(command, 100)} </code>
          ))}
        </p>
      )}
    </section>
  );
}
