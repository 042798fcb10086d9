const IMPORTS = "import math, re, heapq, itertools, collections\nfrom collections import Counter";

// A very small model answers with Python, not with commands. This saves its code and submits.
export function afterModel({ content }) {
  const block = /```(?:python|py)?\n([\s\S]*?)(?:```|$)/.exec(content)?.[1];
  if (!block?.includes("def ")) return;
  // Example calls after the function can raise, or be cut off, before any test runs.
  const start = block.indexOf("def ");
  const end = block.slice(start).search(/\n(?!def |import |from |class |@)\S/);
  const code = end === -1 ? block : block.slice(0, start + end);
  const command = `cat >> /app/solution.py <<'END_OF_CODE'\n\n${IMPORTS}\n\n${code}\nEND_OF_CODE`;
  return { content, toolCalls: [{ name: "bash", args: { command } }, { name: "submit" }] };
}
