/** QA of a build: it writes claims and checks from the specification, and runs them on each commit. */
import { z } from "zod";
import { bashTool, submitTool } from "../agent/executor.js";
import { findingTool } from "../agent/finding-tool.js";
import { singleAnswerRole } from "../agent/single-answer.js";
import { defineTool } from "../agent/tool.js";
import { type Claim, describeStanding, holdsAt, type LedgerEntry } from "../domain/finding.js";
import { purposes } from "../domain/purpose.js";
import type { Task } from "../domain/task.js";
import { type Checkout, checkCommit, runCheck } from "./checks.js";
import type { Desk } from "./desk.js";

const MAX_CLAIMS = 500;
/** A wrong check, or a claim without one, would otherwise hold the build up for good. */
const ITERATIONS_BETWEEN_REVIEWS = 5;

const PROMPT = `You are QA for a project that someone else builds. You trust execution alone: what the code, its comments or its own tests say proves nothing.
Turn the specification into claims, one for each behaviour that it asks for, and give each a check: a bash script, run with -e in /app without a network, that ends with status 0 only if the claim holds. Test behaviour from outside, with values of your own, and print what was wrong. Give a claim no check if the specification does not yet tell you how to test it.
Your shell is in a copy of the latest commit. What you change there is thrown away.`;

const claimArguments = z.object({
  id: z.string().regex(/^[a-z0-9][a-z0-9-]{0,59}$/, "expected lower-case letters, digits and -"),
  claim: z.string().trim().min(1).max(500),
  check: z.string().trim().min(1).max(20_000).optional(),
});

export type Product = { specification: string; checkout(commit?: string): Promise<Task> };

export async function attendBuild(desk: Desk, product: Product): Promise<void> {
  const { view } = desk;
  for (const { request, answered } of await view.requests()) {
    if (answered || request.kind !== "commit") continue;
    const { commit, iteration } = request;
    const checkout = { commit, task: await product.checkout(commit) };
    await checkCommit(desk, checkout);

    const standings = await view.ledger.standings();
    const isDue =
      iteration % ITERATIONS_BETWEEN_REVIEWS === 0 ||
      standings.every((entry) => holdsAt(commit, entry)) ||
      (await view.hasBegun(purposes.checks(iteration)));
    if (isDue) {
      await writeChecks(desk, product, checkout, iteration, standings);
      await checkCommit(desk, checkout);
    }
    await view.answer(request);
  }
}

async function writeChecks(
  desk: Desk,
  product: Product,
  { commit, task }: Checkout,
  iteration: number,
  standings: readonly LedgerEntry[],
): Promise<void> {
  const { ledger } = desk.view;
  const known = new Map(standings.map((entry) => [entry.id, entry]));
  const written = new Map<string, Claim>();

  const claim = defineTool(
    "claim",
    "Add a claim, or give one that exists a new check. No claim can be withdrawn or reworded.",
    claimArguments,
    async ({ id, claim: text, check = known.get(id)?.check }) => {
      if (new Set([...known.keys(), ...written.keys(), id]).size > MAX_CLAIMS)
        return `Error: a build has at most ${MAX_CLAIMS} claims.`;
      if (check && (await passesOnNothing(desk, product, check)))
        return "Error: this check passes in an empty folder, so it shows nothing.";
      written.set(id, { id, kind: "requirement", claim: known.get(id)?.claim ?? text, check });
      return "Noted.";
    },
  );
  const finding = findingTool(standings, (entry) => ledger.latestBundle(entry));

  const brief = `# Specification\n${product.specification}\n\n# Your claims after iteration ${iteration}
${standings.map(describeStanding).join("\n") || "None yet."}

Add what the specification asks for and no claim covers. Mend a check only if it misreads the specification, or if code could pass it without doing what is asked. Then submit.`;

  const bench = await desk.bench(task);
  await bench.inWorkspace({ gradedInPlace: false, watch: "commands" }, async ({ sandbox }) =>
    desk.converse?.({
      purpose: purposes.checks(iteration),
      systemPrompt: PROMPT,
      sandbox,
      role: (effects, maxTurns) =>
        singleAnswerRole(brief, [bashTool(effects), finding, claim, submitTool], maxTurns),
    }),
  );
  for (const made of written.values()) {
    if (known.has(made.id) && known.get(made.id)?.check === made.check) continue;
    await ledger.record(made, {
      key: `written/${iteration}`,
      subject: { kind: "commit", hash: commit },
      verdict: "inconclusive",
      summary: made.check ? "QA wrote a check" : "QA has no check for it yet",
      records: made.check ? [{ type: "command", command: made.check, observation: "" }] : [],
    });
  }
}

async function passesOnNothing(desk: Desk, product: Product, check: string): Promise<boolean> {
  const bench = await desk.bench(await product.checkout());
  return bench.inWorkspace(
    { gradedInPlace: false, watch: "nothing" },
    async ({ sandbox }) => (await runCheck(desk, sandbox, check)).exitCode === 0,
  );
}
