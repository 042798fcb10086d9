import { asObject, isObject, type Json, omit } from "./json.js";

/** Gemini and Converse keep here what other APIs have at the top, such as the output limit. */
const GROUPS = ["generationConfig", "inferenceConfig"];

/** Each field of `extra` replaces the request's, and a null removes it. */
export function withExtraBody(body: Json, extra: Json): Json {
  if (Object.keys(extra).length === 0) return body;
  const merged = replaceFields(body, extra);
  // Servers refuse these two in a request without tools.
  return merged.tools ? merged : omit(merged, ["tool_choice", "parallel_tool_calls"]);
}

function replaceFields(body: Json, extra: Json): Json {
  const merged = { ...body };
  for (const [field, value] of Object.entries(extra)) {
    const isGroup = GROUPS.includes(field) && isObject(value);
    if (value === null) delete merged[field];
    else merged[field] = isGroup ? replaceFields(asObject(body[field]), value) : value;
  }
  return merged;
}
