// The snapshots of a project: newer ones are joined on as they come, and older ones when they are wanted.

import { useContext, useEffect, useRef, useState } from "preact/hooks";
import { type Asked, ask, Scope, useAnswer } from "../api";
import { midnight } from "../format";
import { endsTurn } from "../ranges";
import type { Log, Logged, Session } from "../types";

const NEWEST = 200;
const OLDER = 2000;

/** It reads on until it has passed `wanted`. */
export function useLog(wanted?: Logged): Asked<Log> & { loadOlder: () => void } {
  const { project } = useContext(Scope);
  const newest = useAnswer("log", { limit: NEWEST });
  const [state, setState] = useState<{ data?: Log; error?: string }>({});
  const isLoading = useRef(false);
  useEffect(() => {
    setState(({ data }) => (newest.data ? { data: joined(newest.data, data) } : { error: newest.error }));
  }, [newest.data, newest.error]);

  const loadOlder = async () => {
    const known = state.data;
    if (!known?.more || isLoading.current) return;
    isLoading.current = true;
    try {
      // It starts early, in case that snapshots were taken or expired meanwhile.
      const older = await ask("log", { project, offset: Math.max(0, known.snapshots.length - 20), limit: OLDER });
      setState(({ data }) => ({ data: joined(data ?? known, older) }));
    } catch (error) {
      setState({ error: (error as Error).message });
    }
    isLoading.current = false;
  };
  useEffect(() => {
    const rows = state.data?.snapshots ?? [];
    const isBeyond = wanted && (rows.at(-1)?.time ?? 0) >= wanted.time;
    if (isBeyond && !rows.some((row) => row.snapshot === wanted.snapshot)) loadOlder();
  }, [state.data, wanted?.snapshot]);
  return { ...state, retry: newest.retry, loadOlder };
}

function joined(newer: Log, older?: Log): Log {
  const seam = newer.snapshots.at(-1)?.snapshot;
  const at = older?.snapshots.findIndex((it) => it.snapshot === seam) ?? -1;
  if (!older || at < 0 || !newer.more) return newer;
  return { ...newer, snapshots: newer.snapshots.concat(older.snapshots.slice(at + 1)), more: older.more };
}

/** A turn's automatic snapshots show only while it, or one of them, is chosen. */
export function unfolded(snapshots: Logged[], chosen?: string): Logged[] {
  const open = snapshots.find((row) => row.snapshot === chosen)?.turn?.id;
  const isUntitled = (row: Logged) => row.kind === "automatic" || row.kind === "pending";
  return snapshots.filter((row) => !row.turn || row.turn.id === open || endsTurn(row) || !isUntitled(row));
}

/** `first` is the snapshot itself, or the newest of the day or session. */
export type Row = { first: Logged } & ({ type: "day" | "snapshot" } | { type: "session"; session: Session });

export function rowsOf(snapshots: Logged[]): Row[] {
  const rows: Row[] = [];
  let [today, session] = [Number.POSITIVE_INFINITY, ""];
  for (const first of snapshots) {
    if (first.time < today) {
      [today, session] = [midnight(first.time), ""];
      rows.push({ type: "day", first });
    }
    if (first.session && first.session.id !== session) rows.push({ type: "session", first, session: first.session });
    session = first.session?.id ?? "";
    rows.push({ type: "snapshot", first });
  }
  return rows;
}
