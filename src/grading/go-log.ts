import { z } from "zod";
import { parseJson } from "../models/json.js";
import { type LineReader, numbering, type Recorder } from "./test-result.js";

const STARTED = /=== RUN +(?<name>\S+)$/;
const ENDED = /--- (?<status>PASS|FAIL): (?<name>\S+) \([^()]*\)$/;

const eventSchema = z.object({ Action: z.string(), Test: z.string() });

/**
 * `go test -v` and `-json`. A result follows on the same line whatever a test printed without a
 * line end. Such a pass, like one in JSON, counts only for a test that was seen to start.
 */
export function goReader(recordAs: Recorder): LineReader {
  const record = numbering(recordAs);
  const running = new Set<string>();
  const end = (name: string, passed: boolean, alone: boolean): void => {
    if (running.delete(name) || alone || !passed) record({ name, passed });
  };
  return (line) => {
    const event = line.startsWith('{"') ? eventIn(line) : undefined;
    if (event) {
      const { Action: action, Test: name } = event;
      if (action === "run") running.add(name);
      if (action === "skip") running.delete(name);
      if (action === "pass" || action === "fail") end(name, action === "pass", false);
      return;
    }
    const started = STARTED.exec(line)?.groups?.name;
    if (started) running.add(started);
    const ended = ENDED.exec(line);
    const { name, status } = ended?.groups ?? {};
    if (name) end(name, status === "PASS", ended?.[0] === line.trimStart());
  };
}

function eventIn(line: string): z.infer<typeof eventSchema> | undefined {
  return line.includes('"Action"') ? eventSchema.safeParse(parseJson(line)).data : undefined;
}
