/** Controls whose values live in the address, so that a filtered view has one too. */
import type { ReactNode } from "react";
import { useSearchParams } from "wouter";

export function useParameter(name: string): [string, (value: string) => void] {
  const [parameters, setParameters] = useSearchParams();
  const set = (value: string): void =>
    setParameters(
      (before) => {
        const after = new URLSearchParams(before);
        if (value) after.set(name, value);
        else after.delete(name);
        return after;
      },
      { replace: true },
    );
  return [parameters.get(name) ?? "", set];
}

/** A test of whether any of some texts holds what `Search` was given. */
export function matcherOf(sought: string): (...texts: (string | undefined)[]) => boolean {
  const lower = sought.toLowerCase();
  return (...texts) => lower === "" || texts.some((text) => text?.toLowerCase().includes(lower));
}

export function Search({ label }: { label: string }): ReactNode {
  const [value, set] = useParameter("q");
  return (
    <input
      type="search"
      aria-label={label}
      placeholder={label}
      value={value}
      onChange={(event) => set(event.target.value)}
    />
  );
}

type ChoiceProps = { name: string; any: string; options: readonly (readonly [string, string])[] };

/** Each option is a value and its label. */
export function Choice({ name, any, options }: ChoiceProps): ReactNode {
  const [value, set] = useParameter(name);
  const isListed = value === "" || options.some(([option]) => option === value);
  return (
    <select aria-label={name} value={value} onChange={(event) => set(event.target.value)}>
      <option value="">{any}</option>
      {!isListed && <option>{value}</option>}
      {options.map(([option, label]) => (
        <option key={option} value={option}>
          {label}
        </option>
      ))}
    </select>
  );
}

export function Toggle({ name, label }: { name: string; label: string }): ReactNode {
  const [value, set] = useParameter(name);
  return (
    <label className="toggle">
      <input
        type="checkbox"
        checked={value !== ""}
        onChange={(event) => set(event.target.checked ? "1" : "")}
      />
      {label}
    </label>
  );
}
