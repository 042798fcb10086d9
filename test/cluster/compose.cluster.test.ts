import { spawnSync } from "node:child_process";
import { beforeAll, expect, it } from "vitest";
import { installFromConda } from "../../src/system/conda.js";
import { packagePath } from "../../src/system/paths.js";

const PASSWORDS = { PAWL_STORE_PASSWORD: "one", TEMPORAL_DATABASE_PASSWORD: "two" };
let compose;

beforeAll(async () => {
  const program = await installFromConda("docker-compose", "docker-compose");
  const args = ["--env-file", "/dev/null", "config", "--format", "json"];
  compose = (env) => spawnSync(program, args, { cwd: packagePath(), env, encoding: "utf8" });
}, 300_000);

it("has no default password", () => {
  for (const [name, value] of Object.entries(PASSWORDS)) {
    expect(compose({ [name]: value })).toMatchObject({
      status: expect.toSatisfy((status) => status > 0),
      stderr: expect.stringContaining("set it in .env"),
    });
  }
});

it("is valid, with pinned images, health checks, and ports on loopback alone", () => {
  const services = Object.values(JSON.parse(compose(PASSWORDS).stdout).services);
  expect(services).toHaveLength(10);
  for (const { image, ports = [], restart, healthcheck } of services) {
    if (image) expect(image).toMatch(/:\d+\.\d+/);
    for (const port of ports) expect(port.host_ip).toBe("127.0.0.1");
    expect(healthcheck !== undefined).toBe(restart === "unless-stopped");
  }
});
