import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { afterAll, beforeAll, expect, it } from "vitest";
import { startDashboard } from "../../bench/dashboard/browser.js";
import { ACTIONS, READS } from "../../src/dashboard/routes.js";
import { inventHostileRun } from "../support/invented.js";
import { createProject } from "../support/project.js";

const project = createProject();
let dashboard;
beforeAll(async () => {
  await inventHostileRun(project, "open", { open: true });
  dashboard = await startDashboard(project.environment);
});
afterAll(async () => {
  await dashboard.stop();
  await project.dispose();
});

/** `fetch` would not send a Host of the caller's choice. */
async function send(method, path, headers = {}, body = '{"run":"open"}') {
  const outgoing = request(dashboard.origin, { method, path, headers });
  outgoing.end(method === "POST" ? body : undefined);
  const [response] = await once(outgoing, "response");
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}

const withToken = (headers) => ({ authorization: `Bearer ${dashboard.token}`, ...headers });
const pauseOf = async () => (await project.pawl.status("open")).pause;

it("listens on loopback, and gives the token in the link's fragment", () => {
  expect(dashboard.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/#token=[\w-]{32}$/);
});

it.each([
  ["no token", 401, () => ({})],
  ["a wrong token", 401, () => ({ authorization: `Bearer ${"a".repeat(32)}` })],
  ["the token as a cookie", 401, () => ({ cookie: `token=${dashboard.token}` })],
  ["another origin", 403, () => withToken({ origin: "https://other.example" })],
  ["another port's origin", 403, () => withToken({ origin: "http://127.0.0.1:1" })],
  ["an opaque origin", 403, () => withToken({ origin: "null" })],
  ["another host", 403, () => withToken({ host: "localhost.other.example" })],
])("tells and changes nothing, given %s", async (_, status, headers) => {
  const answers = await Promise.all([
    ...Object.keys(ACTIONS).map((name) => send("POST", `/api/${name}`, headers())),
    ...Object.keys(READS).map((name) => send("GET", `/api/${name}?run=open`, headers())),
  ]);
  expect(new Set(answers.map((answer) => answer.status))).toEqual(new Set([status]));
  expect(await pauseOf()).toBeUndefined();
});

it("serves a page that may load nothing from outside, and no file beside it", async () => {
  const page = await send("GET", "/runs/open/findings/cheat-1.2");
  expect(page.body).toContain('id="page"');
  expect(page.body).not.toContain(dashboard.token);
  expect(page.headers["content-security-policy"]).toContain(
    "default-src 'none'; script-src 'self'",
  );
  expect((await send("GET", "/../server.js")).body).toBe(page.body);
});

it("refuses bad input, and says what is wrong", async () => {
  const refusals = [
    [send("POST", "/api/pause", withToken(), "{"), "not JSON"],
    [send("POST", "/api/pause", withToken(), '{"run":"open","all":1}'), "all"],
    [send("GET", "/api/run?run=absent", withToken()), "pawl list"],
    [send("GET", "/api/finding?run=open&finding=absent", withToken()), "pawl findings open"],
    [send("GET", "/api/build?run=open", withToken()), "no build"],
  ];
  for (const [answer, words] of refusals)
    expect(await answer).toMatchObject({ status: 400, body: expect.stringContaining(words) });
});

it("acts on a POST from its own page, and never on a GET", async () => {
  const own = withToken({ origin: dashboard.origin });
  expect((await send("GET", "/api/pause?run=open", own)).status).toBe(404);
  expect(await pauseOf()).toBeUndefined();
  expect((await send("POST", "/api/pause", own)).status).toBe(200);
  expect(await pauseOf()).toMatchObject({ by: "user" });
});
