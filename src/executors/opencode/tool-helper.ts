/**
 * Runs inside OpenCode, as `@opencode-ai/plugin`. Projects write their tools with that package,
 * which OpenCode downloads as it starts. Without a network it cannot, and the import would end it.
 */
import { z } from "zod";

export function tool<Definition>(definition: Definition): Definition {
  return definition;
}
tool.schema = z;
