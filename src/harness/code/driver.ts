/**
 * JavaScript that runs inside QuickJS ahead of a harness's code. It fixes the clock and the random
 * numbers, builds `ctx`, and evaluates to `{ call(exports), outcome() }`. No host function is ever
 * exposed: JSON goes in through `input` and comes out through `outcome`.
 */
export const DRIVER = `(input) => {
  const { name, args, state, clock, randomSeed, tools, answers } = JSON.parse(input);
  const stringify = JSON.stringify;

  const RealDate = Date;
  globalThis.Date = new Proxy(RealDate, {
    construct: (_, values, target) =>
      Reflect.construct(RealDate, values.length ? values : [clock], target),
    apply: () => new RealDate(clock).toString(),
  });
  RealDate.now = () => clock;
  RealDate.prototype.constructor = globalThis.Date;
  let random = randomSeed || 1;
  Math.random = () => {
    random ^= random << 13;
    random ^= random >>> 17;
    random ^= random << 5;
    return (random >>> 0) / 2 ** 32;
  };

  const logs = [];
  const log = (...values) => {
    if (logs.length >= 20) return;
    logs.push(values.map((v) => (typeof v === "string" ? v : stringify(v))).join(" ").slice(0, 500));
  };
  globalThis.console = { log, info: log, warn: log, error: log, debug: log };

  let answered = 0;
  let asked;
  const ask = (request) => {
    if (answered < answers.length) return answers[answered++];
    asked ??= stringify({ kind: "asked", request });
    return new Promise(() => {});
  };
  const ctx = { state: JSON.parse(state) };
  for (const method of ["bash", "model"]) {
    ctx[method] = async (text) => {
      if (typeof text !== "string") throw new TypeError("ctx." + method + " takes a string");
      return ask({ method, text });
    };
  }
  for (const tool of tools) {
    const value = async (args = {}) => {
      if (typeof args !== "object" || args === null || Array.isArray(args)) {
        throw new TypeError("ctx." + tool + " takes an object, the arguments of that tool");
      }
      return ask({ tool, args });
    };
    Object.defineProperty(ctx, tool, { value, enumerable: true });
  }
  // Replacing a probe or setting a budget here would do nothing. It throws, so that its author knows.
  if (tools.length > 0) Object.seal(ctx);

  const describe = (exports) =>
    Object.fromEntries(
      Object.entries(exports).map(([key, value]) => [
        key,
        typeof value === "function" ? { isFunction: true } : { value },
      ]),
    );

  let settled;
  return {
    async call(loading) {
      const loaded = await loading;
      const exports = loaded.default && typeof loaded.default === "object"
        ? { ...loaded.default, ...loaded }
        : loaded;
      const value = name === null ? describe(exports) : await exports[name](...args, ctx);
      settled = stringify({
        kind: "returned",
        value: value ?? undefined,
        state: stringify(ctx.state ?? {}),
        logs,
      });
    },
    outcome: () => asked ?? settled ?? "",
  };
}`;
