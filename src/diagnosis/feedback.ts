import type { Config } from "../domain/config.js";
import type { Signature } from "../domain/diagnosis.js";
import { withoutHeredocs } from "../domain/trace.js";
import { errorClass, maskValues } from "../grading/error-lines.js";

export type Feedback = Config["feedback"];

const LEVELS: readonly Feedback[] = ["minimal", "score", "tests", "masked", "full"];
const LISTED = 20;
const LISTED_CLASSES = 3;
const EDIT_ENDS = 50;
/** Quoted arguments, but not a here-document's quoted name. */
const QUOTED_TEXT = /(?<!<<-? ?['"]?\w{0,20})(?:'[^']*'|"(?:[^"\\]|\\.)*"|\\')+/gs;

export function shows(feedback: Feedback, level: Feedback): boolean {
  return LEVELS.indexOf(feedback) >= LEVELS.indexOf(level);
}

/** What the optimizer may learn of a grading, beyond its outcome. */
export function describeGrading(
  grading: Signature & { reward?: number | undefined; passedTests?: readonly string[] },
  feedback: Feedback,
): string[] {
  const { outcome, failedTests, errors, reward, passedTests } = grading;
  if (outcome !== "fail") return [];
  const classes = [...new Set(errors.flatMap((line) => errorClass(line) ?? []))];
  const passed = passedTests ? `, ${passedTests.length} passed` : "";
  const shown = [...new Set(feedback === "full" ? errors : errors.map(maskValues))];
  return [
    classes.length > 0 && `failure class: ${classes.slice(0, LISTED_CLASSES).join(", ")}`,
    shows(feedback, "score") &&
      `${reward === undefined ? "" : `reward ${reward}; `}${failedTests.length} named tests failed${passed}`,
    shows(feedback, "tests") &&
      failedTests.length > 0 &&
      `failing tests: ${failedTests.slice(0, LISTED).join(", ")}`,
    shows(feedback, "masked") &&
      shown.length > 0 &&
      `errors: ${shown.slice(0, LISTED).join(" | ")}`,
  ].filter((line) => typeof line === "string");
}

/**
 * A command that edited files, as the optimizer sees it. Below `full` the new text is left out: shown
 * a failed patch, an optimizer repairs that patch instead of the habit behind it.
 */
export function showEdit(command: string, feedback: Feedback): string {
  if (feedback === "full") return command;
  const bare = withoutHeredocs(command).replace(QUOTED_TEXT, "'…'");
  const short =
    bare.length > 3 * EDIT_ENDS ? `${bare.slice(0, EDIT_ENDS)} … ${bare.slice(-EDIT_ENDS)}` : bare;
  return short === command ? command : `${Buffer.from(short)} [the edit's text is left out]`;
}
