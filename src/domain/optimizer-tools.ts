import { z } from "zod";

const path = z.string().transform((text) => text.replace(/^(\.?\/)+|^\.$/, ""));
const episode = z.string().describe("a training task's id, which names its episode");
const ids = z.array(z.string()).default([]);

/** The optimizer's fixed tools, for its own model and for an outside agent. Probes are strict. */
export const OPTIMIZER_TOOLS = {
  list_files: {
    description: "List the harness's files and the evidence.",
    args: z.object({ path: path.optional() }),
  },
  read_file: {
    description: "Read a file.",
    args: z.object({ path, offset: z.number().min(0).optional() }),
  },
  search: {
    description: "Find literal text in the files, in any letter case.",
    args: z.object({ text: z.string().min(1), path: path.optional() }),
  },
  write_file: {
    description: "Write a whole file of the harness.",
    args: z.object({ path, content: z.string() }),
  },
  delete_file: { description: "Delete a file of the harness.", args: z.object({ path }) },
  start_from: {
    description:
      "Reset the draft to the harness of an earlier round, undoing later edits. Round 0 is the initial one.",
    args: z.object({ round: z.number() }),
  },
  verify: {
    description: "Run the draft on training tasks. Each costs one unit.",
    args: z.strictObject({ tasks: z.array(z.string()).min(1) }),
  },
  replay: {
    description:
      "Run a training episode's steps again, twice, to see whether its outcome repeats. Costs one unit.",
    args: z.strictObject({ episode }),
  },
  perturb: {
    description:
      "Replay a training episode with one step deleted, or replaced by a command. Costs one unit.",
    args: z.strictObject({ episode, step: z.int().min(1), command: z.string().optional() }),
  },
  test_hypothesis: {
    description:
      "Run a command after a training episode's steps, then grade the files. Use it to find a rule that the tests hold and the task does not state. Costs one unit.",
    args: z.strictObject({ episode, command: z.string() }),
  },
  propose: {
    description:
      "Propose the draft, with the failing tasks that you expect it to fix and the passing ones that it risks. This ends your work.",
    args: z.object({ summary: z.string(), expectedFixes: ids, risks: ids }),
  },
} as const;

export type OptimizerToolName = keyof typeof OPTIMIZER_TOOLS;
export type ArgumentsOf<Name extends OptimizerToolName> = z.output<
  (typeof OPTIMIZER_TOOLS)[Name]["args"]
>;
