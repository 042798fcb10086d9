import { isObject } from "../json.js";

/** Where each API takes the address of an image or a document, by the type of the part. */
const ADDRESS_FIELDS = new Map([
  ["url", "url"],
  ["input_image", "image_url"],
  ["input_file", "file_url"],
  ["image_url", "image_url"],
]);

/** A tool's parameters may have any name. */
const SCHEMAS = ["parameters", "parametersJsonSchema", "input_schema"];

/** Whether a request has the provider fetch an address, which would be a network by other means. */
export function holdsLink(value: unknown): boolean {
  if (Array.isArray(value)) return value.some(holdsLink);
  // A tool call's input is the model's own text, which nobody fetches.
  if (!isObject(value) || value.type === "tool_use") return false;
  // Google's parts have no type, and its fields have two names.
  if (value.fileData || value.file_data) return true;
  const field = typeof value.type === "string" && ADDRESS_FIELDS.get(value.type);
  const given = field ? value[field] : undefined;
  const address = isObject(given) ? given.url : given;
  if (typeof address === "string" && !address.startsWith("data:")) return true;
  const isCall = (name: string): boolean => ["args", "response"].includes(name) && "name" in value;
  return Object.entries(value).some(
    ([name, inner]) => !isCall(name) && !SCHEMAS.includes(name) && holdsLink(inner),
  );
}
