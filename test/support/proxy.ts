import { once } from "node:events";
import { createServer, request } from "node:http";
import { onTestFinished } from "vitest";

/** On loopback, and yet not one of the names for which Pawl skips a proxy. */
export const BEYOND_PROXY = "127.0.0.2";

/** Passes plain requests on to `BEYOND_PROXY`, and refuses tunnels. It lasts as long as the test. */
export async function startProxy() {
  const asked = [];
  const note = ({ url, headers }) =>
    asked.push({ target: url, credentials: headers["proxy-authorization"] });
  const server = createServer((incoming, outgoing) => {
    note(incoming);
    const { url, method, headers } = incoming;
    if (new URL(url).hostname !== BEYOND_PROXY) return outgoing.writeHead(403).end();
    const onward = request(url, { method, headers }, (answer) =>
      answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers)),
    );
    return incoming.pipe(onward);
  });
  server.on("connect", (incoming, socket) => {
    note(incoming);
    socket.end("HTTP/1.1 407 Proxy Authentication Required\r\n\r\n");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, asked };
}
