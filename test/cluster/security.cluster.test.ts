import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createSecureServer } from "node:http2";
import { join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { requireTemporal, sharedTemporal } from "../../src/service/shared.js";
import { createProject } from "../support/project.js";

const project = createProject();
afterAll(() => project.dispose());

it("reaches Temporal over TLS with an API key, as Temporal's own profiles and variables say", async () => {
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => join(project.root, name));
  const request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=temporal.test".split(" ");
  execFileSync("openssl", [...request, "-keyout", key, "-out", cert], { stdio: "ignore" });
  const seen = [];
  const server = createSecureServer({ key: readFileSync(key), cert: readFileSync(cert) });
  server.on("stream", (stream, headers) => {
    seen.push(headers);
    stream.respond(
      { ":status": 200, "content-type": "application/grpc" },
      { waitForTrailers: true },
    );
    stream.on("wantTrailers", () => stream.sendTrailers({ "grpc-status": 0 }));
    stream.resume().end(Buffer.alloc(5));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  const profile = `[profile.lab]
address = "127.0.0.1:${server.address().port}"
namespace = "team"
tls = { server_name = "temporal.test" }`;
  const environment = {
    TEMPORAL_CONFIG_FILE: join(project.write(".", { "temporal.toml": profile }), "temporal.toml"),
    TEMPORAL_PROFILE: "lab",
    TEMPORAL_API_KEY: "secret",
  };
  await expect(requireTemporal(await sharedTemporal(environment, "queue"))).rejects.toThrow(
    "certificate",
  );
  expect(seen).toEqual([]);

  const trusting = { ...environment, TEMPORAL_TLS_SERVER_CA_CERT_PATH: cert };
  await requireTemporal(await sharedTemporal(trusting, "queue"));
  expect(seen.at(-1)).toMatchObject({ authorization: "Bearer secret" });
  server.close();
});
