import { UnusableTaskError } from "../sandbox/sandbox.js";

const REFERENCE = /\$\{([A-Za-z_]\w*)(?::-([^}]*))?\}/g;

/** Fills in `${NAME}` and `${NAME:-default}`. `allowed` holds only what the user has listed. */
export function expandVariables(
  templates: Readonly<Record<string, string>>,
  allowed: Readonly<Record<string, string>>,
): Record<string, string> {
  const expand = (template: string): string =>
    template.replace(REFERENCE, (_, name: string, fallback: string | undefined) => {
      const value = (Object.hasOwn(allowed, name) && allowed[name]) || fallback;
      if (value !== undefined) return value;
      throw new UnusableTaskError(
        `it reads the host variable ${name}; set that, and list it under sandbox.allowEnv`,
      );
    });
  return Object.fromEntries(Object.entries(templates).map(([key, text]) => [key, expand(text)]));
}
