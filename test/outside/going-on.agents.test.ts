import { uniformInt } from "pure-rand/distribution/uniformInt";
import { describe, expect, it } from "vitest";
import { seededRandom, shuffled } from "../../src/search/random.js";
import { IS_LONG } from "../support/building.js";
import { COUNTER } from "../support/forgetful.js";
import { call } from "../support/project.js";
import { BREAKS, conversationOf, PROGRAMS, turnOf, useEpisodes } from "./interrupting.js";

const play = useEpisodes();
const SEEDS = Array.from({ length: IS_LONG ? 6 : 1 }, (_, index) => index + 1);
const longIt = it.runIf(IS_LONG);

const serve = (port) => `python3 -m http.server ${port} --bind 127.0.0.1 >/dev/null 2>&1`;
const get = (port) =>
  `until (exec 3<>/dev/tcp/127.0.0.1/${port} && printf 'GET /note HTTP/1.0\\r\\n\\r\\n' >&3 && tail -n1 <&3) 2>/dev/null; do ((++n < 200)) || exit 7; sleep 0.05; done`;

/** Each step gives the calls of one answer. All write to a log, so one that ran twice or never shows. */
function generate(seed, { shell, job, stopJobs }) {
  const random = seededRandom(seed);
  const folderIn = ({ text }) => [...text.matchAll(/made (\/\w+\/tmp\.\w+)/g)].at(-1)[1];
  const ports = [];
  const logged = (id, command) => `echo ${id} >>/app/log; ${command}`;
  const serving = (id, start) => {
    ports.push(8000 + id);
    return (request) => start(logged(id, `cd ${folderIn(request)} && ${serve(8000 + id)}`));
  };
  const kinds = {
    name: (id) => () =>
      shell(
        logged(
          id,
          `d=$(mktemp -d -p ${id % 2 ? "/app" : "/tmp"}); echo n${id} >$d/note; echo made $d`,
        ),
      ),
    use: (id) => (request) =>
      shell(logged(id, `echo u${id} >>${folderIn(request)}/note; cat ${folderIn(request)}/note`)),
    flaky: (id) => () => shell(logged(id, "exit $((RANDOM % 3))")),
    daemon: (id) =>
      serving(id, (command) => shell(`setsid -w bash -c '(${command}) >/dev/null 2>&1 &'`)),
    job: (id) => serving(id, job),
    move: (id) => () => shell(logged(id, `mkdir -p /app/d${id} && cd /app/d${id}`)),
    pair: (id) => () => [shell(`echo ${id} >>/app/log`), shell(`echo ${id} >>/app/other`)],
  };
  const names = Object.keys(kinds);
  const more = IS_LONG ? [0, 0].map(() => names[uniformInt(random, 0, names.length - 1)]) : [];
  const order = ["name", ...shuffled([...names.slice(1), ...more], random)];
  const steps = order.map((kind, id) => kinds[kind](id));
  const ask = ports.map((port) => `(${get(port)})`).join(" && ");
  steps.push(() => shell(`pwd; ${ask} && sort /app/log /app/other && echo 42 >/app/answer`));
  if (stopJobs) steps.push(stopJobs);

  const calls = Array.from({ length: steps.length + 1 }, (_, index) => index + 1);
  const broken = IS_LONG ? calls : shuffled(calls, random).slice(0, BREAKS.length);
  const kindAt = (number, index) => {
    const kind = BREAKS[(IS_LONG ? uniformInt(random, 0, 3) : index) % BREAKS.length];
    // The last answer has no step.
    return number > steps.length && kind === "kill in the step" ? "kill after the call" : kind;
  };
  return {
    model: (request) => steps[turnOf(request)]?.(request),
    breaks: Object.fromEntries(broken.map((number, index) => [number, kindAt(number, index)])),
  };
}

/** Without what differs between two undisturbed episodes. */
function steady(value) {
  return JSON.stringify(value, (key, part) =>
    /^(id|call_id|tool_use_id|is_error|exitCode|durationMs|changedDisk)$/.test(key)
      ? undefined
      : part,
  )
    .replace(/tmp\.\w+|[\da-f-]{36}|\b(toolu|call)_\d+|\b(b[\da-z]{8}|a[\da-f]{16})\b/g, "NAME")
    .replace(/Exit code [12]|\(Bash completed with no output\)/g, "ANY")
    .replace(/(chunk_id|exit_code|wall_time_seconds|Wall time)\W+[\w.-]+/g, "$1")
    .replace(/\b\d{4,5}\b/g, "NUMBER")
    .replaceAll("},{", "},\n{");
}

const lost = (breaks) => Object.values(breaks).filter((kind) => kind === "kill in the call").length;

function expectUndisturbed(shaken, calm, breaks) {
  expect(shaken).toMatchObject({ restarts: [], grade: { outcome: "pass" } });
  expect(shaken.unused).toEqual({});
  expect(shaken.requests).toHaveLength(calm.requests.length + lost(breaks));
  const [seen, expected] = [shaken, calm].map(({ requests }) => requests.at(-1));
  expect(steady(conversationOf(seen))).toBe(steady(conversationOf(expected)));
  // Claude Code's first block is a header for billing.
  const setting = ({ body }) => [body.system?.slice(1), body.tools];
  expect(setting(seen)).toEqual(setting(expected));
  expect(steady(shaken.journal)).toBe(steady(calm.journal));
  expect(steady(shaken.work.changedFiles.length)).toBe(steady(calm.work.changedFiles.length));
  expect(shaken.work).toMatchObject({ ending: calm.work.ending, turns: calm.work.turns });
}

async function compare(name, model, breaks, limits) {
  const calm = await play(name, model, {}, limits);
  const shaken = await play(name, model, breaks, limits);
  expectUndisturbed(shaken, calm, breaks);
  return shaken;
}

const follow = (steps) => (request) => steps[turnOf(request)]?.(request);
const pauses = (...numbers) => Object.fromEntries(numbers.map((number) => [number, "pause"]));

describe.each(Object.entries(PROGRAMS))("%s", (name, program) => {
  const { shell, spawn } = program;
  const solve = () => shell("echo 42 >/app/answer");

  it("goes on with a server that began in the step that named its folder, and counts in memory", async () => {
    const ask = "cat </dev/tcp/127.0.0.1/8100";
    const start = `cd $(mktemp -d) && setsid -w bash -c "${COUNTER(8100).replaceAll('"', '\\"')} >/dev/null 2>&1 &"`;
    const commands = [
      start,
      `until ${ask}; do sleep 0.05; done 2>/dev/null`,
      ask,
      `echo $((39 + $(${ask}))) >/app/answer`,
    ];
    const shaken = await play(
      name,
      follow(commands.map((command) => () => shell(command))),
      pauses(4),
    );
    expect(shaken).toMatchObject({ restarts: [], grade: { outcome: "pass" } });
  });

  it.each(SEEDS)("is undisturbed by pauses and kills in generated episode %i", async (seed) => {
    const { model, breaks } = generate(seed, program);
    if (IS_LONG) breaks.end = "kill before grading";
    const { requests } = await compare(name, model, breaks);
    // With the first answer lost there is nothing to go on from, and Codex gives its items new ids.
    const conversations = requests.slice(lost([breaks[1]])).map(conversationOf);
    for (const [index, earlier] of conversations.slice(0, -1).entries())
      expect(conversations[index + 1].slice(0, earlier.length)).toEqual(earlier);
  });

  it("goes on inside a subagent", async () => {
    const wait = { ...call("wait_agent"), namespace: "collaboration" };
    const model = ({ text, outputs }) => {
      const isSubagent = /cc_is_subagent|newly spawned/.test(text);
      const folder = /made (\/tmp\/tmp\.\w+)/.exec(text)?.[1];
      if (isSubagent && !folder) return shell("echo sub >>/app/log; echo made $(mktemp -d)");
      if (isSubagent)
        return text.includes("solved!")
          ? undefined
          : shell(`cd ${folder} && echo 42 >/app/answer; printf 'solv%s!' ed`);
      if (outputs.length === 0) return spawn("Find the answer.");
      if (!/FINAL_ANSWER\\n.*Sender: \/root\/helper|<task-id>/.test(text))
        return name === "codex" ? wait : undefined;
      return text.includes("cat /app/log") ? undefined : shell("cat /app/log");
    };
    const breaks = IS_LONG ? pauses(2, 3, 4, 5, 6) : pauses(4);
    const { restarts, grade, requests, unused } = await play(name, model, breaks, { maxTurns: 10 });
    expect([restarts, grade.outcome, requests.length, unused]).toEqual([[], "pass", 7, {}]);
    expect(JSON.stringify(requests.at(-1).outputs).match(/sub\b(?!-)/g)).toHaveLength(1);
    expect(requests.filter(({ text }) => text.includes("pawl_cue"))).toEqual([]);
  });

  longIt("goes on before, in and after a summary", async () => {
    const model = ({ text, body, outputs }) => {
      if (
        /Respond with TEXT ONLY|CHECKPOINT COMPACTION/.test(
          JSON.stringify((body.messages ?? body.input).at(-1)),
        )
      ) {
        const content = [{ type: "text", text: "<summary>Half is done.</summary>" }];
        const answer = { type: "message", role: "assistant", content, stop_reason: "end_turn" };
        return (
          body.messages && {
            body: {
              ...answer,
              id: "msg_s",
              model: "m",
              usage: { input_tokens: 1, output_tokens: 1 },
            },
          }
        );
      }
      if (/Half is done|produced a summary/.test(text))
        return text.includes("cat log") ? undefined : shell("cat log; echo 42 >answer");
      return outputs.length
        ? { ...shell("echo second >>log"), tokens: 990_000 }
        : shell("echo first >>log");
    };
    const calm = await play(name, model);
    for (const breaks of [pauses(2), { 3: "kill in the call", 4: "pause" }]) {
      const shaken = await play(name, model, breaks);
      expectUndisturbed(shaken, calm, breaks);
      const [asked, expected] = [shaken, calm].map(({ requests }) =>
        conversationOf(requests.at(-3)),
      );
      expect(steady(asked)).toBe(steady(expected));
    }
  });

  longIt(
    "starts anew rather than let the model end a process by an id that has changed",
    async () => {
      const steps = [
        () => shell("setsid -w bash -c 'sleep 600 >/dev/null 2>&1 & echo $! >/tmp/pid'"),
        () => shell("kill $(cat /tmp/pid) && echo 42 >answer"),
      ];
      const { restarts, grade } = await play(name, follow(steps), pauses(2));
      expect(restarts).toEqual([expect.stringContaining("knew by its id")]);
      expect(grade.outcome).toBe("pass");
    },
  );

  longIt("starts anew if a server does not come back as it was", async () => {
    const steps = [
      () => shell(`cd $(mktemp -d); echo >note; setsid -f ${serve(8000)}; ${get(8000)}`),
      solve,
    ];
    const { restarts, grade } = await play(name, follow(steps), pauses(2));
    expect(restarts).toEqual([expect.stringContaining("a server that it had started")]);
    expect(grade.outcome).toBe("pass");
  });
});

describe("Claude Code", () => {
  const { shell } = PROGRAMS["claude-code"];

  it.each(
    [
      ["turn-limit", { maxTurns: 3 }],
      ["token-limit", { maxTokens: 330 }],
      ["time-limit", { callMs: 250_000 }],
    ].slice(IS_LONG ? 0 : 2),
  )("carries its %s over", async (ending, limits) => {
    const { work, requests } = await play("claude-code", () => shell("true"), pauses(3), limits);
    expect([work.ending, work.turns, requests.length]).toEqual([ending, 3, 3]);
  });

  longIt(
    "is not told a folder's rules twice, and finds a long output that it was pointed to",
    async () => {
      const read = () => call("Read", { file_path: "/app/sub/page" });
      const steps = [
        () => [read(), shell("seq 100000")],
        read,
        () => call("Edit", { file_path: "/app/sub/page", old_string: "A", new_string: "One" }),
        ({ text }) => shell(`sed -n 42p ${/saved to: (\S+?\.txt)/.exec(text)[1]} >answer`),
      ];
      const { requests } = await compare("claude-code", follow(steps), pauses(2));
      expect(requests.at(-1).text.match(/A rule for this folder/g)).toHaveLength(1);
    },
  );
});

longIt("Codex starts anew once a script asks for what an earlier process stored", async () => {
  const steps = [
    () => call("exec", 'store("answer", 42)'),
    () => call("exec", 'await tools.exec_command({ cmd: "echo " + load("answer") + " >answer" })'),
  ];
  const { restarts, grade } = await play("codex", follow(steps), pauses(2));
  expect(restarts).toEqual([expect.stringContaining("values stored by a script")]);
  expect(grade.outcome).toBe("pass");
});

longIt("Codex can still stop a command by the session that it was told", async () => {
  const idIn = ({ text }) => Number(/>running (\d+)/.exec(text)[1]);
  const steps = [
    () => call("exec_command", { cmd: "sleep 600", tty: true, yield_time_ms: 250 }),
    (request) =>
      call("write_stdin", { session_id: idIn(request), chars: "\x03", yield_time_ms: 30_000 }),
  ];
  const { requests, restarts } = await play("codex", follow(steps), pauses(2));
  expect([restarts, requests.length]).toEqual([[], 3]);
  expect(requests[2].outputs.at(-1)).toContain("Process exited");
  expect(requests[2].text).toContain(`session_id\\":${idIn(requests[1])}`);
});
