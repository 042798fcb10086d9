import { z } from "zod";

const schemaNodeSchema = z.looseObject({
  type: z.union([z.string(), z.array(z.string())]).optional(),
  examples: z.array(z.unknown()).optional(),
  enum: z.array(z.unknown()).optional(),
  default: z.unknown().optional(),
  minimum: z.number().optional(),
  items: z.unknown().optional(),
  properties: z.record(z.string(), z.unknown()).optional(),
});

const MAX_DEPTH = 8;

/** A plausible value for a JSON Schema. Text is a training task's id, or that task's file. */
export function sampleFor(schema: unknown, task: string, name = "", depth = 0): unknown {
  const node = schemaNodeSchema.safeParse(schema).data ?? {};
  const given = node.examples?.[0] ?? node.default ?? node.enum?.[0];
  if (given !== undefined || depth > MAX_DEPTH) return given;
  switch ([node.type].flat()[0]) {
    case "object":
      return Object.fromEntries(
        Object.entries(node.properties ?? {}).map(([key, property]) => [
          key,
          sampleFor(property, task, key, depth + 1),
        ]),
      );
    case "array":
      return [sampleFor(node.items, task, name, depth + 1)];
    case "integer":
    case "number":
      return node.minimum ?? 1;
    case "boolean":
      return false;
    default:
      return /path|file/i.test(name) ? `evidence/episodes/${task}.md` : task;
  }
}
