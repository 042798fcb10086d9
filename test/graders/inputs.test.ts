import { join } from "node:path";
import fc from "fast-check";
import Papa from "papaparse";
import { afterAll, describe, expect, it } from "vitest";
import { parseConfig } from "../../src/client/config.js";
import { arrangeAroundGrader, openGrader } from "../../src/client/grader-inputs.js";
import { SPLITS } from "../../src/domain/task.js";
import { parseAnswer } from "../../src/graders/detect.js";
import { readGrader } from "../../src/graders/grader-file.js";
import { readLabelled } from "../../src/graders/item-files.js";
import { parseOffers } from "../../src/graders/proposer.js";
import { createProject } from "../support/project.js";

const project = createProject();
afterAll(() => project.dispose());
const saved = (name, text) => join(project.write(".", { [name]: text }), name);
const rowsOf = async (name, text) =>
  (await readLabelled(saved(name, text))).map(({ task, output, label }) => [task, output, label]);

const DETECTORS = "detectors: { a: { failure: A., question: A? } }";
const GRADER = `output: out.txt\nfailsWhen: a\n${DETECTORS}`;

describe("labelled outputs", () => {
  it.each([
    ["a.csv", 'task,output,label\n7,"a, b;\nc",pass\nt2,x,fail\n'],
    ["a.csv", '\uFEFFTask;Output;LABEL\r\n7;"a, b;\r\nc";TRUE\r\n;;\r\n\r\nt2;x;False\r\n'],
    ["a.CSV", 'My labels\n\nLabel,Task ID,Output,Seen\nyes,7,"a, b;\nc",\n No ,t2,x,May'],
    ["a.csv", 'task, output, label\n7, "a, b;\nc", Pass\nt2, x, Fail\n'],
    ["a.tsv", 'task\toutput\tlabel\n7\t"a, b;\nc"\t1\nt2\tx\t0\n'],
    [
      "a.jsonl",
      '\uFEFF{"task":7,"output":"a, b;\\r\\nc","label":true}\r\n\r\n{"Task_ID":"t2","output":"x","label":0}',
    ],
  ])("are read alike from %s: %j", async (name, text) => {
    expect(await rowsOf(name, text)).toEqual([
      ["7", "a, b;\nc", "pass"],
      ["t2", "x", "fail"],
    ]);
  });

  it("survive a table with any delimiter, whatever they hold", async () => {
    const output = fc.string({ unit: fc.constantFrom(...'ab,;\t"\n é') });
    await fc.assert(
      fc.asyncProperty(
        fc.array(output, { minLength: 1 }),
        fc.constantFrom(",", ";", "\t"),
        async (outputs, delimiter) => {
          const data = outputs.map((text) => ["t", text, "pass"]);
          const text = Papa.unparse({ fields: ["task", "output", "label"], data }, { delimiter });
          expect(await rowsOf("any.csv", text)).toEqual(data);
        },
      ),
      { seed: 8, numRuns: 100 },
    );
  });

  it.each([
    ["a.csv", "task,output,label\nt,x,maybe", 'a.csv, row 2: label: "maybe" is no label'],
    ["a.csv", "task,output,label\n\nt,x,", "a.csv, row 3: label: missing"],
    ["a.csv", "task,output,label\nt,select a, b,pass", "row 2: it has more cells than the header"],
    ["a.csv", 'task,output,label\nt,"x,pass', "row 2: Quoted field unterminated"],
    ["a.csv", 'task, label, group, output\nt, pass, g,"a, b"', "a quoted cell has none before it"],
    ["a.csv", "t,x,pass", "no header row names the columns"],
    ["a.csv", Buffer.from("task,output,label\nt,\xe9,pass", "latin1"), "Save it as UTF-8"],
    ["a.jsonl", '{"output":"x","label":"pass"}', "a.jsonl, line 1: task: missing"],
    ["a.jsonl", '{"task":"t","output":"x"}', "a.jsonl, line 1: label: missing"],
    ["a.jsonl", "{}\n".repeat(5001), "it has 5001 rows; the limit is 5000"],
    ["a.xlsx", "", "expected a .jsonl, .json, .csv or .tsv file"],
  ])("are refused with the place and the cause (%#)", async (name, text, message) => {
    await expect(rowsOf(name, text)).rejects.toThrow(message);
  });
});

it.each([
  [
    `output: ../x\nfailsWhen: a\n${DETECTORS}`,
    "output: expected a path within the working directory",
  ],
  [`output: x\nfailsWhen: { any: [a, b] }\n${DETECTORS}`, 'there is no detector "b"'],
  [`output: x\nfailsWhen: &loop { not: *loop }\n${DETECTORS}`, "nested at most 8 deep"],
  [`output: x\nfailsWhen: { atLeast: 2, of: [a] }\n${DETECTORS}`, "atLeast is more than it lists"],
  [`output: x\n${DETECTORS}`, "name a detector in failsWhen or always"],
  [GRADER.replace("question: A?", "hint: B."), "give exactly one of code, script and question"],
  [
    GRADER.replace("question: A?", "code: export const x = 1"),
    "must export a function named detect",
  ],
  [GRADER.replace("question: A?", "code: not code"), "detectors.a.code: SyntaxError"],
  ["output: x\noutput: y", "bad.yaml:2: Map keys must be unique"],
])("refuses a grader with its cause (%#)", async (text, message) => {
  await expect(readGrader(saved("bad.yaml", text))).rejects.toThrow(message);
});

it.each([
  ["Some thought.\n**Drawback**: no number", { answer: "drawback", why: "no number" }],
  ["drawback: early\nCLEAN.", { answer: "clean", why: "" }],
  ["Clean code matters here", { answer: "abstain" }],
  ["", { answer: "abstain" }],
])("reads the answer in %j", (text, expected) => {
  expect(parseAnswer(text)).toMatchObject(expected);
});

it("takes any reply of a model as offers, and says why one cannot be read", () => {
  const reply = 'Here:\n```json\n{"a": {"failure": "A.", "question": "A?"}}\n```\nDone.';
  expect(parseOffers(reply)).toEqual([{ name: "a", detector: { failure: "A.", question: "A?" } }]);
  expect(parseOffers("a: { failure: A. }")[0].refused).toContain("exactly one of");
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(..."a:{}[]`\n -&*") }), (text) =>
      parseOffers(text).every(({ detector, refused }) => !detector && refused),
    ),
    { seed: 8, numRuns: 300 },
  );
});

describe("a configuration with a grader", () => {
  const model = { model: "openai/none" };
  const configOf = (grader, more = {}) =>
    parseConfig(
      { tasks: "tasks", grader: { file: "grader.yaml", ...grader }, ...more },
      project.root,
    );
  const BOTH = "task,output,label\nt,x,pass\nt,y,fail\n";

  it("evolves under the paper protocol alone", () => {
    expect(configOf({}).protocol).toBe("paper");
    expect(configOf({ rounds: 0 }).protocol).toBe("adaptive");
    expect(() => configOf({}, { protocol: "adaptive" })).toThrow("needs protocol: paper");
    expect(() => configOf({ gaurds: {} })).toThrow('Did you mean "guards"?');
  });

  it.each([
    [{ "a.csv": "task,output,label\nt,x,pass" }, { model }, "no output is labelled fail"],
    [{ "a.csv": `${BOTH}t,x,fail` }, { model }, "row 2 gives this output the other label"],
    [{ "a.csv": BOTH, "l.csv": BOTH }, { model, locked: "l.csv" }, "this output is an anchor too"],
    [{ "a.csv": BOTH }, {}, "grader.model is missing"],
  ])("is checked before anything is spent (%#)", async (files, grader, message) => {
    project.write(".", { "grader.yaml": GRADER, ...files });
    const config = configOf({ anchors: "a.csv", ...grader });
    await expect(openGrader(config, "evolve")).rejects.toThrow(message);
  });

  it("trains on the anchors' tasks, and takes the rollback split from training", () => {
    const tasks = Array.from({ length: 23 }, (_, at) => ({ id: `t${at}`, family: `t${at}` }));
    const taught = tasks.slice(0, 3);
    const splitsOf = (grader) => {
      const arranged = arrangeAroundGrader(tasks, configOf(grader), taught);
      const idsIn = (wanted) => arranged.flatMap(({ id, split }) => (split === wanted ? id : []));
      return Object.fromEntries(SPLITS.map((split) => [split, idsIn(split)]));
    };
    const [on, off] = [splitsOf({}), splitsOf({ guards: { rollback: false } })];
    expect(on.train).toEqual(expect.arrayContaining(["t0", "t1", "t2"]));
    expect([on.train.length, on.rollback.length, off.train.length]).toEqual([8, 3, 11]);
    expect([on.test, on.validation, off.rollback]).toEqual([off.test, off.validation, []]);

    const named = configOf({}, { tasks: { train: "a", validation: "b", test: "c" } });
    const sealed = tasks.map((task) => ({ ...task, split: "test" }));
    expect(() => arrangeAroundGrader(sealed, named, taught)).toThrow("is in the test split");
  });
});
