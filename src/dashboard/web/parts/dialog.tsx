import type { ReactNode } from "react";

type DialogProps = { title: string; onClose(): void; children: ReactNode };

function showModal(dialog: HTMLDialogElement | null): void {
  dialog?.showModal();
}

/** Open for as long as it is rendered. The browser keeps the focus inside, and closes it on Escape. */
export function Dialog({ title, onClose, children }: DialogProps): ReactNode {
  return (
    <dialog ref={showModal} onClose={onClose} aria-label={title}>
      <div className="stack">
        <h2>{title}</h2>
        {children}
      </div>
      <form method="dialog">
        <button type="submit" className="close plain" aria-label="Close">
          ×
        </button>
      </form>
    </dialog>
  );
}
