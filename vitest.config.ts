import { defineConfig } from "vitest/config";

const shared = { testTimeout: 120_000, hookTimeout: 180_000 };
const suite = (name: string) => ({
  test: { ...shared, name, include: [`test/**/*.${name}.test.ts`], testTimeout: 900_000 },
});

// `core` needs nothing but this checkout. The others need what their name says, and fail without it.
export default defineConfig({
  test: {
    maxWorkers: 2,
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
