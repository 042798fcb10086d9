/** What curl, apt, pip, uv, npm, Go and the resolver say when there is no network. */
const NO_NETWORK =
  /could not resolve|temporary failure (?:in name resolution|resolving)|name or service not known|network is unreachable|failed to establish a new connection|dns error|EAI_AGAIN|dial tcp: lookup|UnknownHostException/i;

export function lacksNetwork(output: string): boolean {
  return NO_NETWORK.test(output);
}
