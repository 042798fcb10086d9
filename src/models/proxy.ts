import { Agent, type Dispatcher, EnvHttpProxyAgent } from "undici";
import type { Environment } from "../system/environment.js";

// A local server may queue a request for far longer than undici's 300 s. Each has our deadline.
const PATIENT = { headersTimeout: 0, bodyTimeout: 0 };
/** To a proxy, these would mean its own machine. */
const LOOPBACK = ["localhost", "127.0.0.1", "[::1]", "0.0.0.0"];

const direct = new Agent(PATIENT);
const proxied = new Map<string, Dispatcher>();

/** Follows the proxy variables of `environment`, which need not be this process's own. */
export function dispatcherFor(url: URL, environment: Environment): Dispatcher {
  if (LOOPBACK.includes(url.hostname)) return direct;
  const proxies = {
    httpProxy: proxyIn("HTTP_PROXY", environment),
    httpsProxy: proxyIn("HTTPS_PROXY", environment),
    noProxy: environment.no_proxy || environment.NO_PROXY || "",
  };
  if (!proxies.httpProxy && !proxies.httpsProxy) return direct;
  const key = JSON.stringify(proxies);
  // Company proxies commonly allow a tunnel only to port 443, so plain HTTP asks for none.
  const dispatcher =
    proxied.get(key) ?? new EnvHttpProxyAgent({ ...PATIENT, ...proxies, proxyTunnel: false });
  proxied.set(key, dispatcher);
  return dispatcher;
}

function proxyIn(name: string, environment: Environment): string {
  const given = environment[name.toLowerCase()] || environment[name];
  if (!given) return "";
  const address = given.includes("://") ? given : `http://${given}`;
  // The value may hold a password, so it is not shown.
  if (!URL.canParse(address)) throw new Error(`${name} is not the address of a proxy`);
  return address;
}
