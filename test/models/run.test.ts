import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { afterAll, expect, it } from "vitest";
import { answerTasks, createProject } from "../support/project.js";
import { BEYOND_PROXY, startProxy } from "../support/proxy.js";
import { listen } from "./fixtures.js";

const project = createProject();
afterAll(() => project.dispose());

it("takes a run's proxy and secrets to a worker that started without them, and reports a refusal", async () => {
  const proxy = await startProxy();
  const seen = [];
  const baseUrl = await listen(async (request, response) => {
    const { tools } = await json(request);
    seen.push(request.headers["x-gateway-key"]);
    const ending = tools
      ? {
          content: [],
          stop_reason: "refusal",
          stop_details: { type: "refusal", category: "cyber" },
        }
      : { content: [{ type: "text", text: "OK" }], stop_reason: "end_turn" };
    const usage = { input_tokens: 1000, output_tokens: 100 };
    response.end(JSON.stringify({ type: "message", ...ending, usage }));
  }, BEYOND_PROXY);
  project.writeConfig({
    tasks: project.writeTasks("tasks", answerTasks(1)),
    executor: {
      model: "anthropic/claude-sonnet-5-5",
      baseUrl,
      headers: { "X-Gateway-Key": `\${GATEWAY_KEY}` },
    },
    budget: { usd: 5 },
  });
  expect((await project.cli(["up"])).code).toBe(0);

  const { json: status } = await project.cli(["eval", "--json"], {
    ANTHROPIC_API_KEY: "made-up-secret-1",
    GATEWAY_KEY: "made-up-secret-2",
    http_proxy: proxy.url.replace("//", "//me:made-up-secret-3@"),
    no_proxy: "elsewhere",
  });
  const { grade } = await project.pawl.episode(status.episodes[0].id);
  expect(grade).toMatchObject({
    outcome: "error",
    reason: "the model declined to answer (refusal: cyber)",
  });
  // The check before the run, and the episode's one call
  expect([seen, proxy.asked.length]).toEqual([["made-up-secret-2", "made-up-secret-2"], 2]);
  expect(status.spent.usd).toBeCloseTo((2 * (1000 * 2 + 100 * 10)) / 1e6, 9);

  await project.cli(["down"]);
  const holders = readdirSync(project.home, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name))
    .filter((file) => readFileSync(file).includes("made-up-secret"));
  expect(holders).toEqual([]);
});
