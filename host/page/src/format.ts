import type { Lines } from "./types";

const numbers = new Intl.NumberFormat("en");
const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const calendar = new Intl.DateTimeFormat(undefined, { dateStyle: "full" });
const both = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export const number = (value: number): string => numbers.format(value);
export const count = (value: number, noun: string): string => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const short = (hash: string | null): string => hash?.slice(0, 8) ?? "start";
export const time = (seconds: number): string => clock.format(seconds * 1000);
export const moment = (seconds: number): string => both.format(seconds * 1000);
export const fileName = (path: string): string => path.slice(path.lastIndexOf("/") + 1);
export const midnight = (seconds: number): number => new Date(seconds * 1000).setHours(0, 0, 0, 0) / 1000;
export const span = ({ start, end }: Lines): string => (end > start ? `${start}–${end}` : `${start}`);

export function day(seconds: number, today: number): string {
  const daysAgo = Math.round((today - midnight(seconds)) / 86_400);
  return ["Today", "Yesterday"][daysAgo] ?? calendar.format(seconds * 1000);
}

export const classes = (...names: (string | false | null | undefined)[]): string => names.filter(Boolean).join(" ");
