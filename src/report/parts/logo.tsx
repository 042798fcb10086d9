import type { ReactNode } from "react";

/** A ratchet's teeth. */
export function Logo(): ReactNode {
  return (
    <svg className="logo" viewBox="0 0 24 24" aria-hidden="true">
      <path d="M1 22v-3l7-8v4l7-8v4l8-9v20z" />
    </svg>
  );
}
