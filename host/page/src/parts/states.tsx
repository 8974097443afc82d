// What a view shows while it has nothing else to.

import type { ComponentChildren } from "preact";
import type { Asked } from "../api";

/** A message in which backticks mark commands. */
export function Message({ text }: { text: string }) {
  return <>{text.split("`").map((part, at) => (at % 2 ? <code key={at}>{part}</code> : part))}</>;
}

export function Failure({ text }: { text?: string }) {
  return text ? (
    <p class="note" role="alert">
      <Message text={text} />
    </p>
  ) : null;
}

export function Empty({ title, next }: { title: string; next: string }) {
  return (
    <div class="state">
      <h2>{title}</h2>
      <p>
        <Message text={next} />
      </p>
    </div>
  );
}

type AwaitedProps<T> = { asked: Asked<T>; loading: string; children: (data: T) => ComponentChildren };

export function Awaited<T>({ asked: { data, error, retry }, loading, children }: AwaitedProps<T>) {
  if (data) return <>{children(data)}</>;
  if (!error) {
    return (
      <p class="state loading" role="status">
        {loading}
      </p>
    );
  }
  return (
    <div class="state failed" role="alert">
      <h2>That did not work</h2>
      <p>
        <Message text={error} />
      </p>
      <button type="button" onClick={retry}>
        Try again
      </button>
    </div>
  );
}
