import { z } from "zod";
import { InputError, type Pawl, type RunStatus } from "../client/index.js";
import { graderDetailsOf, graderOf } from "../report/sections/grader.js";
import { graderWarnings } from "../report/sections/trust.js";
import { composeReport, writeReport } from "../report/write.js";
import { summarizeRun } from "./run-summary.js";

export type Route<Input, Output> = {
  input: z.ZodType<unknown, Input>;
  answer(pawl: Pawl, input: unknown): Promise<Output>;
};

function route<Shape extends z.ZodRawShape, Output>(
  shape: Shape,
  answer: (pawl: Pawl, input: z.output<z.ZodObject<Shape, z.core.$strict>>) => Promise<Output>,
): Route<z.input<z.ZodObject<Shape, z.core.$strict>>, Output> {
  const input = z.strictObject(shape);
  return {
    input,
    answer(pawl, given): Promise<Output> {
      const parsed = input.safeParse(given);
      if (!parsed.success) throw new InputError(z.prettifyError(parsed.error));
      return answer(pawl, parsed.data);
    },
  };
}

const name = z.string().min(1);
const whole = z.coerce.number<number>().int();
const amount = z.number().optional();
const stateOf = ({ state }: RunStatus): Pick<RunStatus, "state"> => ({ state });

/** `GET /api/NAME`. None of them changes anything. */
export const READS = {
  runs: route({}, async (pawl) =>
    (await (await pawl.views()).runs()).map(({ status, ...rest }) => ({
      ...rest,
      ...summarizeRun(status),
    })),
  ),
  run: route({ run: name }, async (pawl, { run }) =>
    summarizeRun(await (await pawl.views()).status(run)),
  ),
  rounds: route(
    { run: name },
    async (pawl, { run }) => (await (await pawl.views()).status(run)).history,
  ),
  overview: route({ id: name }, (pawl, { id }) => composeReport(pawl, id)),
  report: route({ id: name, format: z.enum(["html", "markdown"]) }, (pawl, { id, format }) =>
    writeReport(pawl, id, format),
  ),
  outline: route({ run: name }, async (pawl, { run }) => (await pawl.views()).outline(run)),
  candidate: route(
    { run: name, round: whole, number: whole },
    async (pawl, { run, round, number }) => (await pawl.views()).candidate(run, round, number),
  ),
  versions: route({ run: name }, (pawl, { run }) => pawl.optimizerVersions(run)),
  failures: route({ run: name }, async (pawl, { run }) => (await pawl.views()).failureModes(run)),
  findings: route({ run: name }, async (pawl, { run }) => (await pawl.views()).findings(run)),
  finding: route({ run: name, finding: name }, async (pawl, { run, finding }) =>
    (await pawl.views()).finding(run, finding),
  ),
  ledger: route({ run: name }, async (pawl, { run }) => {
    const { anchor, problems } = await pawl.findings(run);
    return { entries: anchor.entries, problems };
  }),
  build: route({ run: name }, async (pawl, { run }) => {
    const { build } = await (await pawl.views()).status(run);
    if (!build) throw new InputError(`Run ${run} is no build.`);
    return build;
  }),
  grader: route({ run: name }, async (pawl, { run }) => {
    const status = await (await pawl.views()).status(run);
    const sections = [...graderOf(status), ...graderDetailsOf(status)];
    return { sections, warnings: graderWarnings(status) };
  }),
  trace: route({ episode: name }, async (pawl, { episode }) => (await pawl.views()).trace(episode)),
};

/** `POST /api/NAME`. The library checks the values, as it does for the CLI. */
export const ACTIONS = {
  pause: route({ run: name }, (pawl, { run }) => pawl.pause(run).then(stateOf)),
  resume: route(
    {
      run: name,
      budget: z
        .strictObject({ episodes: amount, tokens: amount, usd: amount, hours: amount })
        .optional(),
      finish: z.boolean().optional(),
    },
    // The dashboard's keys are as old as its shell, and `pawl resume` may have given newer ones.
    (pawl, { run, ...changes }) => pawl.resume(run, changes, { keepKeys: true }).then(stateOf),
  ),
  cancel: route({ run: name }, (pawl, { run }) => pawl.cancel(run).then(stateOf)),
  approve: route({ run: name, version: z.int() }, (pawl, { run, version }) =>
    pawl.approve(run, { version }),
  ),
  decline: route(
    { run: name, version: z.int(), reason: name.optional() },
    (pawl, { run, ...review }) => pawl.decline(run, review),
  ),
  replay: route({ episode: name }, (pawl, { episode }) => pawl.replay(episode)),
  perturb: route(
    { episode: name, step: z.int(), command: z.string().optional() },
    (pawl, { episode, ...change }) => pawl.perturb(episode, change),
  ),
  minimize: route({ episode: name }, (pawl, { episode }) => pawl.minimize(episode)),
  attribute: route({ episode: name }, (pawl, { episode }) => pawl.attribute(episode)),
};
