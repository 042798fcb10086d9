import { defineConfig } from "vitest/config";
import { MACHINE_VARIABLES, USUAL_KEYS } from "./src/models/keys.js";

// No test may reach a provider, or a cloud's metadata server, with what the developer's shell holds.
const credentials = MACHINE_VARIABLES.filter((name) => !/_proxy$/i.test(name));
const env = {
  ...Object.fromEntries([...USUAL_KEYS, ...credentials].map((name) => [name, ""])),
  AWS_EC2_METADATA_DISABLED: "true",
  METADATA_SERVER_DETECTION: "none",
};

const shared = { testTimeout: 120_000, hookTimeout: 180_000, env };
const suite = (name: string) => ({
  test: { ...shared, name, include: [`test/**/*.${name}.test.ts`], testTimeout: 900_000 },
});

// `core` needs nothing but this checkout. The others need what their name says, and fail without it.
export default defineConfig({
  test: {
    // One more than CI has cores, since tests spend much of their time waiting for Temporal.
    maxWorkers: 3,
    projects: [
      {
        test: {
          ...shared,
          name: "core",
          include: ["test/**/*.test.ts"],
          exclude: ["test/**/*.{docker,data,agents,browser,cluster,package,toolchains}.test.ts"],
        },
      },
      suite("docker"),
      suite("data"),
      suite("agents"),
      suite("browser"),
      suite("toolchains"),
      suite("cluster"),
      suite("package"),
    ],
  },
});
