import { parse, TomlError } from "smol-toml";
import { z } from "zod";
import { InputError } from "../domain/errors.js";
import type { TaskSettings } from "../domain/task.js";
import { parseWith } from "../system/validate.js";
import { nameSchema, table } from "./fields.js";
import { type Identity, identityFields, identityOf } from "./identity.js";

const DEFAULT_TIMEOUT_SECONDS = 600;
const LEGACY_SIZE = /^(?<amount>\d+(?:\.\d+)?)\s*(?<unit>[KMG])(?:i?B?)$/i;
const MEGABYTES_IN: Record<string, number> = { K: 1 / 1024, M: 1, G: 1024 };
/** SkillsBench sets no `skills_dir`. Its Dockerfiles copy the skills to where each agent looks. */
const COPIES_SKILLS = /^\s*COPY\s+(?:--\S+\s+)*(?:\.\/)?skills\/?\s+(\/\S+)\s*$/im;

const positive = z.number().positive();
const list = z.array(z.unknown()).default([]);
const word = z.string().trim().toLowerCase();
const variables = z
  .record(
    z.string(),
    z.union([z.string(), z.number(), z.boolean()], { error: "expected text" }).transform(String),
  )
  .default({});

const legacyMegabytes = z
  .string()
  .trim()
  .regex(LEGACY_SIZE, 'expected a size such as "2G" or "512M"')
  .transform((size) => {
    const { amount, unit = "" } = LEGACY_SIZE.exec(size)?.groups ?? {};
    return Math.ceil(Number(amount) * (MEGABYTES_IN[unit.toUpperCase()] ?? 0));
  })
  .pipe(positive);

/** The names that a task's date goes by. The first that is given counts. */
const dateFields = {
  created_at: z.unknown().optional(),
  created: z.unknown().optional(),
  creation_date: z.unknown().optional(),
  date_created: z.unknown().optional(),
  date: z.unknown().optional(),
};

/** Harbor leaves this table free, so a label of another shape is no mistake. */
const metadataFields = {
  ...identityFields,
  language: identityFields.language.catch(undefined),
  ...dateFields,
};

const absolutePath = z.string().trim().startsWith("/", "expected an absolute path");
const networkMode = word.pipe(z.enum(["public", "no-network", "allowlist"])).optional();

const serverSchema = table({
  name: nameSchema.refine((name) => name !== "", "empty"),
  transport: word.default("sse"),
  command: z.string().default(""),
  args: z.array(z.string()).default([]),
}).refine(({ transport, command }) => transport !== "stdio" || command !== "", {
  path: ["command"],
  error: "missing",
});

const configSchema = table({
  ...dateFields,
  task: table(dateFields).catch({}),
  metadata: table(metadataFields).prefault({}),
  agent: table({ timeout_sec: positive.optional(), user: nameSchema.optional() }).prefault({}),
  verifier: table({
    timeout_sec: positive.default(DEFAULT_TIMEOUT_SECONDS),
    user: nameSchema.optional(),
    env: variables,
    environment_mode: word.pipe(z.enum(["shared", "separate"])).optional(),
    environment: z.unknown().optional(),
    collect: list,
    network_mode: networkMode,
  }).prefault({}),
  environment: table({
    docker_image: z.string().trim().optional(),
    build_timeout_sec: positive.default(DEFAULT_TIMEOUT_SECONDS),
    os: word.default("linux"),
    cpus: positive.optional(),
    memory_mb: positive.optional(),
    memory: legacyMegabytes.optional(),
    workdir: absolutePath.optional(),
    env: variables,
    gpus: z.number().nonnegative().default(0),
    tpu: z.unknown().optional(),
    mcp_servers: z.array(serverSchema).default([]),
    healthcheck: z.unknown().optional(),
    skills_dir: z.string().trim().optional(),
    network_mode: networkMode,
    allow_internet: z.boolean().default(true),
    pawl_dependencies: word.regex(/^[\da-f]+$/, "expected a hash, as mining wrote it").optional(),
  }).prefault({}),
  solution: table({ env: variables }).prefault({}),
  steps: list,
});
export type TaskConfig = z.output<typeof configSchema>;

export function parseTaskToml(text: string, path: string): TaskConfig {
  try {
    return parseWith(configSchema, parse(text), path);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const [cause] = error.message.split("\n");
    throw new InputError(`${path}, line ${error.line}, column ${error.column}: ${cause}`);
  }
}

/** Only a split by date needs the date, so one that cannot be read is kept for that to name. */
function datedIdentity(id: string, config: TaskConfig): Identity & { unreadDate?: string } {
  const names = z.object(dateFields).keyof().options;
  const written = names
    .flatMap((name) => [config.metadata[name], config.task[name], config[name]])
    .find((value) => value !== undefined);
  const date = identityFields.created_at.safeParse(written);
  const identity = identityOf(id, { ...config.metadata, created_at: date.data });
  return date.success ? identity : { ...identity, unreadDate: String(written) };
}

export function unsupportedFeatures({ environment, verifier, steps }: TaskConfig): string[] {
  const features: [used: unknown, name: string][] = [
    [steps.length, "several steps ([[steps]])"],
    [environment.gpus, "GPUs (environment.gpus)"],
    [environment.tpu, "a TPU (environment.tpu)"],
    [environment.os !== "linux", `a system other than Linux (environment.os = ${environment.os})`],
    ...environment.mcp_servers.map(({ name, transport }): [boolean, string] => [
      transport !== "stdio",
      `an MCP server that is reached over ${transport}, not stdio ("${name}")`,
    ]),
    [environment.healthcheck, "a healthcheck (environment.healthcheck)"],
    [
      verifier.environment_mode === "separate" || verifier.environment,
      "a separate verifier environment",
    ],
    [verifier.collect.length, "collection steps (verifier.collect)"],
  ];
  return features.filter(([used]) => used).map(([, name]) => name);
}

export function settingsOf(
  id: string,
  config: TaskConfig,
  dockerfile: string | undefined,
): Omit<TaskSettings, "instruction"> {
  const { agent, environment, verifier } = config;
  const memoryMb = environment.memory_mb ?? environment.memory;
  const servers = environment.mcp_servers.map(({ name, command, args }) => ({
    name,
    command,
    args,
  }));
  const skillsDirectory = environment.skills_dir || COPIES_SKILLS.exec(dockerfile ?? "")?.[1];
  return {
    ...datedIdentity(id, config),
    environment: environmentOf(config, dockerfile !== undefined),
    ...(environment.workdir && { workdir: environment.workdir }),
    ...(environment.pawl_dependencies && { dependencies: environment.pawl_dependencies }),
    ...(environment.cpus && { cpus: environment.cpus }),
    ...(memoryMb && { memoryMb }),
    variables: environment.env,
    ...(servers.length > 0 && { servers }),
    ...(skillsDirectory && { skillsDirectory }),
    agent: {
      ...(agent.timeout_sec && { timeoutSeconds: agent.timeout_sec }),
      ...(agent.user && { user: agent.user }),
    },
    verifier: {
      timeoutSeconds: verifier.timeout_sec,
      ...(verifier.user && { user: verifier.user }),
      variables: verifier.env,
      ...(keepsVerifierOffline(config) && { offline: true }),
    },
    solution: { variables: config.solution.env },
  };
}

/** Pawl cannot hold a verifier to a list of hosts, so one that has such a list gets no network. */
function keepsVerifierOffline({ verifier, environment }: TaskConfig): boolean {
  const mode = verifier.network_mode ?? environment.network_mode;
  return mode === undefined ? !environment.allow_internet : mode !== "public";
}

function environmentOf(config: TaskConfig, hasDockerfile: boolean): TaskSettings["environment"] {
  const { docker_image: image, build_timeout_sec: buildTimeoutSeconds } = config.environment;
  if (image) return { kind: "image", image };
  return hasDockerfile ? { kind: "dockerfile", buildTimeoutSeconds } : { kind: "files" };
}
