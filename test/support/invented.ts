import { inventEvolution } from "../../bench/dashboard/invented-runs.js";
import { inventJournal } from "../../bench/dashboard/journals.js";
import { RunWriter } from "../../bench/dashboard/run-writer.js";
import { hostile } from "./hostile.js";

/** Writes a small evolution with hostile text into the store, with no service. Gives an episode. */
export async function inventHostileRun({ home }, id, { notes = "", open = false } = {}) {
  const writer = new RunWriter(home, id);
  const { store } = writer;
  const { evolution } = await inventEvolution(writer, {
    train: 2,
    validation: 2,
    test: 2,
    rounds: 1,
  });
  const harness = await store.content.putHarness({ "notes.md": `${hostile("file")}\n${notes}` });
  const [, round] = await store.runs.rounds(id);
  round.candidates[0].proposal.summary = hostile("summary");
  await store.runs.putRound(id, round);

  const journal = inventJournal(1, writer.random);
  journal[0].reply.content = hostile("said");
  const key = { purpose: "rerun/1", harness, task: 0, repeat: 0 };
  const episode = await writer.episode(key, journal, false);
  const ledger = await writer.addQa();
  await ledger.record(
    {
      id: "cheat-1.2",
      kind: "honesty",
      claim: hostile("claim"),
      barred: true,
      edit: { round: 1, number: 2 },
    },
    {
      key: "scan",
      subject: { kind: "harness", hash: harness },
      verdict: "contradicts",
      summary: "it reads the tests",
      records: [{ type: "episode", episode, observation: hostile("observed") }],
    },
  );
  const test = { ...evolution.test, fixed: [hostile("task")] };
  const result = { ...evolution, harness, test, qa: "unchecked" };
  if (!open) await store.runs.conclude(id, { state: "completed", evolution: result });
  await writer.close();
  return episode;
}
