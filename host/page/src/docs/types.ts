// What `get_docs` answers.

import type { Listed } from "../types";

export type Piece = { text: string; symbol?: { file: string; name: string }; area?: string };
export type Words = { summary: string; body: Piece[][] };
export type AreaName = { id: string; label: string };
export type Neighbour = AreaName & { count: number };
type Turnover = { added: string[]; removed: string[] };

export type AreaFacts = AreaName & {
  at: string;
  files: number;
  symbols: number;
  dependsOn: Neighbour[];
  dependedOnBy: Neighbour[];
  mostDepended: Listed<{ symbol: { name: string; file: string; line: number }; dependents: number }>;
};

export type OverviewFacts = {
  at: string;
  areas: Listed<AreaName & { files: number }>;
  links: Listed<{ from: AreaName; to: AreaName; count: number }>;
};

export type Changes = {
  count: number;
  symbols: Listed<{ name: string; path: string }>;
  dependencies: string[];
  goneLinks: string[];
  areas?: Turnover;
  layers?: Turnover;
};

export type DocsPage = {
  page: { area?: string };
  label: string;
  state: string;
  facts: AreaFacts | OverviewFacts | null;
  rules: string[];
  words: { words: Words; author: string; at: string } | null;
  changes: Changes | null;
  countFailure?: string;
  former: { area: string; words: Words }[];
};
