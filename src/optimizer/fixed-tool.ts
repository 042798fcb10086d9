import type { z } from "zod";
import { defineTool, type Tool, type ToolResult } from "../agent/tool.js";
import {
  type ArgumentsOf,
  OPTIMIZER_TOOLS,
  type OptimizerToolName,
} from "../domain/optimizer-tools.js";

export function fixedTool<Name extends OptimizerToolName>(
  name: Name,
  run: (args: ArgumentsOf<Name>) => Promise<ToolResult | string> | ToolResult | string,
): Tool {
  const { description, args } = OPTIMIZER_TOOLS[name];
  return defineTool(name, description, args as unknown as z.ZodType<ArgumentsOf<Name>>, run);
}
