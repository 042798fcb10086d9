const DEFINITION =
  /^def[ \t]+(?<signature>(?<name>\p{ID_Continue}+)[ \t]*\([^:]{0,999}?(?::.{0,999}?)?\))[ \t]*(?:->[^:\n]*)?:/gmu;
const CALLED_NAME = /(?<![.\p{ID_Continue}]|def )\p{ID_Continue}+(?=[ \t]*\()/gu;
const FIRST_STATEMENT = /^(?<indent>[ \t]*)[^\s#]/m;
const USES_MATH = /(?<![\w.])math\.\w/;

/** The top-level functions of `code` that `test` calls, in the order of their definitions. */
export function calledFunctions(code: string, test: string): { name: string; signature: string }[] {
  const called = new Set(test.match(CALLED_NAME));
  return [...code.matchAll(DEFINITION)]
    .map(({ groups: { name = "", signature = "" } = {} }) => ({ name, signature }))
    .filter(({ name }) => called.has(name));
}

/** Converted MBPP rows indent every docstring by four spaces, so it is moved to match the body. */
export function completed(prompt: string, body: string): string {
  const head = prompt.trimEnd();
  const quotes = head.slice(-3);
  if (quotes !== '"""' && quotes !== "'''") return prompt + body;
  const opening = head.lastIndexOf(quotes, head.length - 6);
  const indent = FIRST_STATEMENT.exec(body)?.groups?.indent;
  // A body at the margin is not a continuation: it defines the function again.
  if (!indent || opening < 0) return `${head}\n${body}`;
  const before = head.slice(0, opening).replace(/\n[ \t]+$/, `\n${indent}`);
  return `${before}${head.slice(opening)}\n${body}`;
}

/** Converted MBPP rows use `math` in their tests without importing it. */
export function withImports(test: string): string {
  return USES_MATH.test(test) ? `import math\n${test}` : test;
}
