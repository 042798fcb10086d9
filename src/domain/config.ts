import { z } from "zod";
import { agentSettingsSchema } from "./agent-settings.js";
import { pathSchema } from "./files.js";
import { graderSettingsSchema } from "./grader-settings.js";
import { LAYOUT_NAMES } from "./harness.js";
import { type ModelSettings, modelSettingsSchema } from "./model-settings.js";
import { sandboxSettingsSchema } from "./sandbox-settings.js";
import { OUTSIDE_OPTIMIZER } from "./seat.js";
import { splitSettingsSchema } from "./split-settings.js";

export const HOST_NAMES = ["meta-harness", "ahe", "self-harness", "harnessx", "a-evolve"] as const;

export const HARNESS_PARTS = ["prompt", "skills", "tools", "hooks", "notes"] as const;
export type HarnessPart = (typeof HARNESS_PARTS)[number];

export const budgetSchema = z.strictObject({
  episodes: z.int().positive().optional(),
  tokens: z.int().positive().optional(),
  usd: z.number().positive().optional(),
  hours: z.number().positive().optional(),
});
export type Budget = z.infer<typeof budgetSchema>;

export const roundsSchema = z.int().min(0).max(1000);
export const repeatsSchema = z.int().min(1).max(100);

export const executorSettingsSchema = modelSettingsSchema.extend({
  maxTurns: z.int().min(1).max(10_000).default(100),
  /** Input and output tokens of all an episode's calls, cached ones included. */
  maxEpisodeTokens: z.int().positive().default(5_000_000),
  /** Time in model calls and commands. Pauses and outages do not count. */
  timeoutSeconds: z.number().positive().default(2700),
  agent: agentSettingsSchema.default("builtin"),
});

export const optimizerSettingsSchema = modelSettingsSchema.extend({
  model: z.string().check((check) => {
    const { error } = modelSettingsSchema.shape.model.safeParse(check.value);
    if (error && check.value !== OUTSIDE_OPTIMIZER)
      check.issues.push({
        code: "custom",
        input: check.value,
        message: `${error.issues[0]?.message}; or ${OUTSIDE_OPTIMIZER}`,
      });
  }),
  harness: pathSchema.optional(),
  maxTurns: z.int().min(2).max(1000).default(60),
  /** Characters by which a harness may outgrow the initial one. */
  maxGrowth: z.int().positive().max(4_000_000).default(64_000),
  /** The paths of the harness that it may change, as patterns of .gitignore. By default, all. */
  editable: z.array(z.string().min(1)).min(1).optional(),
  /** Hidden material of training tasks that the optimizer may read. */
  reveal: z.array(z.enum(["tests", "solutions"])).default([]),
});
export type OptimizerSettings = z.infer<typeof optimizerSettingsSchema>;

const selfUpdateSchema = z.strictObject({
  /** The parts of its own harness that the optimizer may change. */
  parts: z
    .array(z.enum(HARNESS_PARTS))
    .min(1, "name a part, or set selfEvolution: false")
    .default([...HARNESS_PARTS]),
  /** The run waits until the user has approved or rejected each new version. */
  approval: z.boolean().default(false),
  maxTurns: z.int().min(2).max(1000).default(30),
});

const roleTurnsSchema = z.int().min(2).max(1000).default(60);

export const plannerSettingsSchema = modelSettingsSchema.extend({ maxTurns: roleTurnsSchema });

export const minutesSchema = z.number().positive().max(525_600);

const qaSettingsSchema = modelSettingsSchema.extend({
  /** Without one, QA runs its mechanical checks alone. */
  model: modelSettingsSchema.shape.model.optional(),
  maxTurns: roleTurnsSchema,
  /** Apart from the run's. Each limit that is not named is a share of the run's. */
  budget: budgetSchema.default({}),
  /** How often it looks without being woken. */
  everyMinutes: minutesSchema.optional(),
  /** How long selection waits for its check of a finalist. */
  waitMinutes: minutesSchema.default(30),
});

export const splitPathsSchema = z.strictObject({
  train: pathSchema,
  validation: pathSchema,
  test: pathSchema,
  ood: pathSchema.optional(),
  rollback: pathSchema.optional(),
});

export const configSchema = z.strictObject({
  tasks: z.union([pathSchema, splitPathsSchema], {
    error: "expected a path, or a path for each of train, validation and test",
  }),
  split: splitSettingsSchema.optional(),
  /** `lenient` also admits tasks that have no reference solution. */
  admission: z.enum(["strict", "lenient"]).default("strict"),
  /** Grades episodes in place of the tasks' tests. */
  grader: graderSettingsSchema.optional(),
  harness: pathSchema.optional(),
  /** Whose loading rules the harness follows. An agent that has its own decides, unless this is `pawl`. */
  layout: z.enum(LAYOUT_NAMES).optional(),
  executor: executorSettingsSchema.optional(),
  optimizer: optimizerSettingsSchema.optional(),
  /** Of a build. By default the optimizer's model, or else the executor's. */
  planner: plannerSettingsSchema.optional(),
  qa: z
    .union([z.literal(false), qaSettingsSchema], { error: "expected its settings, or false" })
    .prefault({}),
  /** The most that a build makes. */
  iterations: roundsSchema.default(30),
  protocol: z.enum(["adaptive", "paper"]).default("adaptive"),
  /** What the adaptive search spends. By default, a third of the `paper` schedule. */
  searchEpisodes: z.int().positive().optional(),
  host: z.enum(HOST_NAMES).default("meta-harness"),
  verification: z.enum(["full", "simple", "none"]).default("full"),
  attribution: z.boolean().default(true),
  audit: z.boolean().default(true),
  feedback: z.enum(["minimal", "score", "tests", "masked", "full"]).default("tests"),
  /** Lets the optimizer put its own commands before a training task's verifier. */
  hypotheses: z.boolean().default(false),
  selfEvolution: z.boolean().default(true),
  selfUpdate: selfUpdateSchema.prefault({}),
  rounds: roundsSchema.default(6),
  candidates: z.int().min(1).max(16).default(3),
  /** Task runs that each candidate may spend on probes. */
  probeBudget: z.int().min(1).max(100).optional(),
  testRepeats: repeatsSchema.optional(),
  /** Also tests the harness of the last round, if another was selected. */
  testLastRound: z.boolean().default(false),
  concurrency: z.int().min(1).max(512).default(8),
  budget: budgetSchema.default({}),
  sandbox: z.preprocess(
    (value) => (typeof value === "string" ? { kind: value } : (value ?? {})),
    sandboxSettingsSchema,
  ),
  seed: z.int().default(42),
  /** Printed beside every figure of the run. */
  note: z.string().max(1000).optional(),
});
export type Config = z.infer<typeof configSchema>;
export type ConfigInput = Omit<z.input<typeof configSchema>, "sandbox"> & {
  sandbox?: Config["sandbox"]["kind"] | z.input<typeof sandboxSettingsSchema>;
};

const AGENT_ROLES = ["executor", "optimizer", "planner", "qa"] as const;
type AgentRole = (typeof AGENT_ROLES)[number];
export type ModelRole = AgentRole | "grader" | "judge";
export type RoleSettings = ModelSettings & { maxTurns: number };

/** Nothing, if Pawl itself calls no model for the role. */
export function modelOf(config: Config, role: AgentRole): RoleSettings | undefined {
  const settings = config[role] || undefined;
  if (!settings?.model || settings.model === OUTSIDE_OPTIMIZER) return undefined;
  return { ...settings, model: settings.model };
}

export function modelRoles(config: Config): [ModelRole, ModelSettings][] {
  const roles = [
    ...AGENT_ROLES.map((role) => [role, modelOf(config, role)] as const),
    ["grader", config.grader?.model] as const,
    ["judge", config.grader?.judge] as const,
  ];
  return roles.flatMap(([role, settings]) => (settings ? [[role, settings]] : []));
}

/** Where a role's model stands in the configuration. */
export function settingOf(role: ModelRole): string {
  return role === "grader" ? "grader.model" : role === "judge" ? "grader.judge" : role;
}
