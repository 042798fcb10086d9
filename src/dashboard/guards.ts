import type { MiddlewareHandler } from "hono";
import { bearerAuth } from "hono/bearer-auth";
import { secureHeaders } from "hono/secure-headers";

/** Any port, since a tunnel may use another. What a rebinding attack cannot choose is the name. */
const OWN_HOST = /^(?:127\.0\.0\.1|localhost)(?::\d+)?$/;

export const onlyOwnContent: MiddlewareHandler = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: ["'none'"],
    scriptSrc: ["'self'"],
    styleSrc: ["'self'"],
    imgSrc: ["'self'"],
    connectSrc: ["'self'"],
    baseUri: ["'none'"],
    formAction: ["'none'"],
    frameAncestors: ["'none'"],
    requireTrustedTypesFor: ["'script'"],
  },
  xFrameOptions: "DENY",
  strictTransportSecurity: false,
});

export const onlyOwnOrigin: MiddlewareHandler = async (context, next) => {
  const { host = "", origin } = context.req.header();
  if (!OWN_HOST.test(host))
    return context.json({ error: "The dashboard answers only as 127.0.0.1 or localhost." }, 403);
  if (origin !== undefined && origin !== `http://${host}`)
    return context.json({ error: "The dashboard answers only its own pages." }, 403);
  return next();
};

/** A header and no cookie, as a browser would send a cookie to every other port of this machine. */
export function onlyWithToken(token: string): MiddlewareHandler {
  const refusal = {
    message: { error: "This needs the dashboard's token. Open the link that `pawl ui` printed." },
  };
  return bearerAuth({
    token,
    noAuthenticationHeader: refusal,
    invalidAuthenticationHeader: refusal,
    invalidToken: refusal,
  });
}
