import { type ReactNode, useEffect, useState } from "react";
import { useHotkeys } from "react-hotkeys-hook";
import { Link, useLocation } from "wouter";
import type { Phrase } from "../../../report/document.js";
import { Words } from "../../../report/parts/link.js";
import { Logo } from "../../../report/parts/logo.js";
import { Table } from "../../../report/parts/table.js";
import { Dialog } from "./dialog.js";

const THEME = "pawl-theme";

const SHORTCUTS = [
  ["j, k", "The next or the previous row or step"],
  ["Enter", "Open it"],
  ["1 to 9", "A run's views"],
  ["/", "Search"],
  ["u", "Up one level"],
  ["t", "Light or dark"],
  ["?", "These keys"],
];

/** From the row that has the focus, or else the first one in sight. */
function moveFocus(by: number): void {
  const rows = [...document.querySelectorAll<HTMLElement>("[data-row]")];
  const current = rows.findIndex((row) => row.contains(document.activeElement));
  const isInSight = (row: HTMLElement): boolean => {
    const { left, top } = row.getBoundingClientRect();
    return row.contains(document.elementFromPoint(left + 8, top + 8));
  };
  const next = current < 0 ? rows.find(isInSight) : rows[current + by];
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: "nearest" });
}

/** Until the user chooses, the system's setting holds. */
function useTheme(): () => void {
  const [theme, setTheme] = useState(() => localStorage.getItem(THEME));
  useEffect(() => {
    if (!theme) return;
    document.documentElement.style.colorScheme = theme;
    localStorage.setItem(THEME, theme);
  }, [theme]);
  return () => {
    const isDark = theme ? theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    setTheme(isDark ? "light" : "dark");
  };
}

/** `trail` leads from the list of runs to this page. */
export function Shell({ trail, children }: { trail: Phrase[]; children: ReactNode }): ReactNode {
  const [, navigate] = useLocation();
  const [showsKeys, setShowsKeys] = useState(false);
  const switchTheme = useTheme();
  const byCharacter = { useKey: true, ignoreModifiers: true, preventDefault: true };
  useHotkeys("j", () => moveFocus(1));
  useHotkeys("k", () => moveFocus(-1));
  useHotkeys("t", switchTheme);
  useHotkeys("u", () => navigate(trail.at(-2)?.link ?? "/"));
  useHotkeys("?", () => setShowsKeys(true), byCharacter);
  useHotkeys("/", () => document.querySelector<HTMLElement>("[type=search]")?.focus(), byCharacter);
  return (
    <>
      <title>{[...trail.map(({ text }) => text).toReversed(), "Pawl"].join(" · ")}</title>
      <header className="top">
        <Link href="/" className="masthead">
          <Logo /> Pawl
        </Link>
        <nav aria-label="Trail" className="trail">
          {trail.map((step) => (
            <Words key={`${step.link} ${step.text}`} {...step} />
          ))}
        </nav>
        <button type="button" className="plain" onClick={() => setShowsKeys(true)}>
          Shortcuts
        </button>
        <button type="button" className="plain" onClick={switchTheme}>
          Theme
        </button>
      </header>
      <main>{children}</main>
      {showsKeys && (
        <Dialog title="Shortcuts" onClose={() => setShowsKeys(false)}>
          <Table heads={["", ""]} rows={SHORTCUTS} />
        </Dialog>
      )}
    </>
  );
}
