// A very small model answers with Python, not with commands. This saves its code and submits.
export function afterModel({ content }) {
  const code = /```(?:python|py)?\n([\s\S]*?)(?:```|$)/.exec(content)?.[1];
  if (!code?.includes("def ")) return;
  const command = `cat >> /app/solution.py <<'END_OF_CODE'\n\n${code}\nEND_OF_CODE`;
  return { content, toolCalls: [{ name: "bash", args: { command } }, { name: "submit" }] };
}
