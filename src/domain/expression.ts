/** Apart from the schemas, so that the dashboard's page can use it without them. */
import type { Expression } from "./grader.js";

export function describeExpression(expression: Expression): string {
  if (typeof expression === "string") return expression;
  const list = (parts: Expression[]): string => parts.map(describeExpression).join(", ");
  if ("any" in expression) return `any(${list(expression.any)})`;
  if ("all" in expression) return `all(${list(expression.all)})`;
  if ("not" in expression) return `not(${describeExpression(expression.not)})`;
  if ("of" in expression) return `${expression.atLeast} of (${list(expression.of)})`;
  const weights = Object.entries(expression.vote).map(([name, weight]) => `${name}: ${weight}`);
  return `vote(${weights.join(", ")})`;
}
