import { type Document, LineCounter, parseDocument } from "yaml";
import { InputError, messageOf } from "../domain/errors.js";
import { readText } from "./text.js";

export type YamlFile = {
  value: unknown;
  document: Document;
  /** The file's name, with the line of an offset. */
  at(offset?: number): string;
};

export async function readYaml(file: string): Promise<YamlFile> {
  const text = await readText(file);
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false, logLevel: "silent" });
  const at = (offset?: number): string =>
    offset === undefined ? file : `${file}:${lineCounter.linePos(offset).line}`;
  const [problem] = document.errors;
  if (problem) {
    const cause =
      problem.code === "RESOURCE_EXHAUSTION" ? "It is nested too deep" : problem.message;
    const commas = /\d,\d{3}/.test(text) ? " Write numbers without commas." : "";
    throw new InputError(`${at(problem.pos[0])}: ${cause}.${commas}`);
  }
  try {
    return { value: document.toJS(), document, at };
  } catch (error) {
    throw new InputError(`${file}: ${messageOf(error)}`);
  }
}
