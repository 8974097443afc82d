// Any diff can ask for a restore, a take-back or an undo. This shows its dialog, and then what was done.

import { type ComponentChildren, createContext } from "preact";
import { useState } from "preact/hooks";
import { count } from "../format";
import type { Restored } from "../types";
import { type Wish, WishDialog } from "./dialog";

export const Wishes = createContext<(wish: Wish) => void>(() => {});

const DONE = { restore: "Restored", revert: "Took it back, in", undo: "Undone: put back" };

export function Granting({ children }: { children: ComponentChildren }) {
  const [wish, setWish] = useState<Wish>();
  const [done, setDone] = useState<Restored & Pick<Wish, "kind">>();
  const undo = done?.kind !== "undo" && done?.changed.total ? done.undo : null;
  return (
    <Wishes.Provider value={setWish}>
      {children}
      {wish && (
        <WishDialog
          wish={wish}
          onClose={() => setWish(undefined)}
          onDone={(restored) => setDone({ ...restored, kind: wish.kind })}
        />
      )}
      {done && (
        <div class="toast" role="status">
          <span>
            {DONE[done.kind]} {count(done.changed.total, "file")}.
            {done.skipped.items.map(({ path, reason }) => (
              <small key={path}>
                Left {path}: {reason}
              </small>
            ))}
          </span>
          {undo && (
            <button type="button" onClick={() => setWish({ kind: "undo", undo })}>
              Undo
            </button>
          )}
          <button type="button" onClick={() => setDone(undefined)}>
            Close
          </button>
        </div>
      )}
    </Wishes.Provider>
  );
}
