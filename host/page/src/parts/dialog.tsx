import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";

type Props = {
  title: ComponentChildren;
  class?: string;
  onClose: () => void;
  /** Closing it so gives the focus back to what opened it. */
  children: (close: () => void) => ComponentChildren;
};

export function Dialog({ title, class: looks, onClose, children }: Props) {
  const [dialog, id] = [useRef<HTMLDialogElement>(null), useId()];
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} class={looks} onClose={onClose} aria-labelledby={id}>
      <h2 id={id}>{title}</h2>
      {children(() => dialog.current?.close())}
    </dialog>
  );
}
