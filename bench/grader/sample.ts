/** Has a model complete each MBPP prompt once, and appends what it wrote to a file. It can be rerun. */
import { appendFile } from "node:fs/promises";
import { parseArgs } from "node:util";
import pLimit from "p-limit";
import { z } from "zod";
import { openingOf, readCompletions, readProblems } from "./problems.js";

const SLOTS = 8;
const SAMPLING = {
  temperature: 0.2,
  seed: 1,
  max_tokens: 96,
  stop: ["\ndef ", "\n#", "\nprint", "\nassert", "\nif ", "\nclass ", "\n```", "\n\n\n"],
};

const completionSchema = z.object({ choices: z.tuple([z.object({ text: z.string() })]) });
const valued = { type: "string" } as const;
const { data, samples, url } = z
  .object({ data: z.string(), samples: z.string(), url: z.url() })
  .parse(parseArgs({ options: { data: valued, samples: valued, url: valued } }).values);

await appendFile(samples, "");
const done = await readCompletions(samples);
const open = (await readProblems(data)).filter(({ task_id }) => !done.has(task_id));
await pLimit(SLOTS).map(open, async (problem) => {
  const response = await fetch(`${url}/completions`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ ...SAMPLING, prompt: openingOf(problem) }),
  });
  const [{ text }] = completionSchema.parse(await response.json()).choices;
  await appendFile(samples, `${JSON.stringify({ task_id: problem.task_id, completion: text })}\n`);
});
