import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type SandboxSettings, sandboxSettingsSchema } from "../../src/domain/sandbox-settings.js";
import type { Task, TaskFiles } from "../../src/domain/task.js";
import { createSandboxProvider } from "../../src/sandbox/providers.js";
import type { SandboxKind, SandboxProvider } from "../../src/sandbox/sandbox.js";

export type ProviderOverrides = Partial<SandboxSettings> & { home?: string; hidden?: string[] };

export type TestProvider = SandboxProvider & {
  home: string;
  settings: SandboxSettings;
  /** Removes the home. */
  dispose(): void;
};

export function testImage(): string {
  const { DOCKER_HOST, PAWL_TEST_IMAGE } = process.env;
  if (DOCKER_HOST && PAWL_TEST_IMAGE) return PAWL_TEST_IMAGE;
  throw new Error("DOCKER_HOST and PAWL_TEST_IMAGE must be set. Use scripts/docker-engine.sh.");
}

/** A real provider in a temporary home. */
export async function testProvider(
  kind: SandboxKind,
  overrides: ProviderOverrides = {},
): Promise<TestProvider> {
  const { home: givenHome, hidden = [], ...changes } = overrides;
  const image = kind === "docker" ? { image: testImage() } : {};
  const settings = sandboxSettingsSchema.parse({ kind, ...image, ...changes });
  const home = givenHome ?? mkdtempSync(join(tmpdir(), "pawl-home-"));
  const provider = await createSandboxProvider({ kind, settings, home, hidden });
  const dispose = () => rmSync(home, { recursive: true, force: true });
  return Object.assign(provider, { home, settings, dispose });
}

export type TaskOverrides = Partial<Omit<Task, "files">> & { files?: Partial<TaskFiles> };

export function makeTask({ files, ...overrides }: TaskOverrides = {}): Task {
  return {
    id: "task",
    family: overrides.id ?? "task",
    instruction: "Do the task.",
    environment: { kind: "files" },
    variables: {},
    agent: {},
    verifier: { timeoutSeconds: 60, variables: {} },
    solution: { variables: {} },
    ...overrides,
    files: { environment: [], tests: [], solution: [], ...files },
  };
}
