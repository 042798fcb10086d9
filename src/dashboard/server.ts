import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { fileURLToPath } from "node:url";
import { getRequestListener } from "@hono/node-server";
import { serveStatic } from "@hono/node-server/serve-static";
import getPort from "get-port";
import { Hono } from "hono";
import { HTTPException } from "hono/http-exception";
import { InputError, type Pawl } from "../client/index.js";
import { onlyOwnContent, onlyOwnOrigin, onlyWithToken } from "./guards.js";
import { ACTIONS, READS } from "./routes.js";

const HOST = "127.0.0.1";
const USUAL_PORT = 7295;
const PAGE = fileURLToPath(new URL("web", import.meta.url));

export type Dashboard = { origin: string; token: string; close(): Promise<void> };

function createApp(pawl: Pawl, token: string): Hono {
  const app = new Hono();
  app.use(onlyOwnContent, onlyOwnOrigin, async (context, next) => {
    context.header("Cache-Control", "no-store");
    await next();
  });
  app.use("/api/*", onlyWithToken(token));
  for (const [name, { answer }] of Object.entries(READS)) {
    app.get(`/api/${name}`, async (context) =>
      context.json<unknown>(await answer(pawl, context.req.query())),
    );
  }
  for (const [name, { answer }] of Object.entries(ACTIONS)) {
    app.post(`/api/${name}`, async (context) => {
      const input: unknown = await context.req.json().catch(() => {
        throw new InputError("The request's body is not JSON.");
      });
      return context.json<unknown>(await answer(pawl, input));
    });
  }
  app.all("/api/*", (context) => context.json({ error: "There is no such request." }, 404));
  // The page holds nothing of any run, and must load before it can present the token.
  app.get("*", serveStatic({ root: PAGE }), serveStatic({ root: PAGE, path: "index.html" }));
  app.onError((error, context) => {
    if (error instanceof HTTPException) return error.getResponse();
    return context.json({ error: error.message }, error instanceof InputError ? 400 : 500);
  });
  return app;
}

/** `listen` is for a container, whose port is then published on its host's loopback. */
export type DashboardOptions = { port?: number; listen?: string };

/** Serves on loopback, under a token that lasts until `close`. */
export async function serveDashboard(
  pawl: Pawl,
  { port, listen = HOST }: DashboardOptions,
): Promise<Dashboard> {
  // Their modules load now, and not while the first page waits.
  await pawl.views();
  const token = randomBytes(24).toString("base64url");
  const listener = getRequestListener(createApp(pawl, token).fetch, {
    overrideGlobalObjects: false,
  });
  const server = createServer(listener);
  try {
    server.listen(port ?? (await getPort({ port: USUAL_PORT, host: HOST })), listen);
    await once(server, "listening");
  } catch (error) {
    throw new InputError(
      `Cannot listen on port ${port ?? USUAL_PORT} (${(error as NodeJS.ErrnoException).code}). \`pawl ui --port 0\` takes a free one.`,
    );
  }
  return {
    origin: `http://${HOST}:${(server.address() as AddressInfo).port}`,
    token,
    async close(): Promise<void> {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}
