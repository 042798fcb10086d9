import { z } from "zod";

export const agentSettingsSchema = z.literal("builtin");
