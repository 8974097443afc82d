// The parts of the answers in host/crates/api that the page reads.

export type Listed<T> = { items: T[]; total: number };
export type Project = { name: string; path: string; owner: "engine" | "shadowgit" };
export type Range = { base: string | null; head: string };
export type NamedRanges = Record<"latest" | "checkpoint" | "today" | "session", Range | null>;
export type Pulse = { revision: string; error: string | null };

export type Stamp = { snapshot: string; time: number; title: string };
export type Session = { id: string; description: string; author: string; base: string; head: string | null };
export type Turn = {
  id: number;
  client: string;
  prompt: string | null;
  commands: string[];
  open: boolean;
  uncertain: "late-start" | "late-end" | "no-prompt" | "no-stop" | null;
  base: string;
  head: string;
};
export type RowSummary = Record<"removed" | "changed" | "added", Listed<string>>;
export type Logged = Stamp & {
  /** The row before it in time. */
  base: string | null;
  summary: RowSummary;
  /** All that a checkpoint names, if other rows lead up to it. */
  work: { base: string; files: number; summary: RowSummary } | null;
  kind: string;
  message: string;
  author: string;
  inHead: boolean;
  files: number;
  session: Session | null;
  turn?: Turn;
};
export type Log = { snapshots: Logged[]; more: boolean; warnings?: string[] };
export type Delta = "added" | "modified" | "removed";
export type FileChange = { path: string; change: Delta };
export type Tally = { added: number; removed: number };
export type ChangedFile = FileChange & { diff: string; cut: boolean; lines?: Tally; onlyLineEnds?: boolean };
export type Diff = { from: Stamp | null; to: Stamp; files: Listed<ChangedFile> };
export type Hunk = { oldStart: number; oldLines: number; newStart: number; newLines: number };
export type FileText = { at: Stamp; isCurrent: boolean; text: string | null };
export type Blame = {
  lines: { commit: string; turn: number | null; shared: boolean }[];
  turns: Pick<Turn, "id" | "client" | "prompt">[];
};
export type Skipped = Listed<{ path: string; reason: string }>;
export type Restored = {
  to: Stamp;
  preview: boolean;
  changed: Listed<FileChange>;
  skipped: Skipped;
  undo: string | null;
  plan?: string;
  overwritten?: string[];
  branches?: { snapshot: string; current: string };
};

export type Conflict = {
  path: string;
  kind: "edited" | "addedThenEdited" | "removed" | "occupied" | "unmergeable" | "notStored";
  lines: Listed<{ line: number; text: string; turn: number | null }>;
};
export type Reverted = { what: string; conflicts: Listed<Conflict>; restored: Restored | null; range: Range | null };

export type CodeSymbol = { name: string; kind: string; file: string; line: number; area: string };
export type Dependent = ({ symbol: CodeSymbol } | { file: string; area: string }) & {
  how: string[];
  use?: { line: number | null; text: string | null };
};
export type AreaCount = { area: string; count: number };
export type Area = { label: string; path: string; files: number; symbols: number; layers: string[] };
export type AreaLink = { from: string; to: string; count: number };
export type Summary = {
  counts: { files: number; symbols: number; areas: number };
  areas: Listed<Area>;
  links: Listed<AreaLink>;
  cycles?: Listed<{ files: number; path: string[] }>;
  packages?: Listed<{ name: string; files: number }>;
};
export type AreaView = {
  kind: "area";
  files: Listed<string>;
  symbols: number;
  mostDepended: Listed<{ symbol: CodeSymbol; dependents: number }>;
  dependsOn: AreaCount[];
  dependedOnBy: AreaCount[];
};
export type Missing = { kind: "missing"; target: string; near: string[]; reason?: string | null };
export type Gaps = {
  skipped: Skipped;
  syntaxErrors: Listed<string>;
  unresolvedImports: Listed<{ file: string; line: number; specifier: string }>;
};
export type MapAnswer = {
  summary?: Summary;
  area?: AreaView | Missing;
  gaps?: Gaps;
  rules?: RulesRead | null;
  rulesFailure?: string;
};
/** What may reach a target though the map binds no use of it. */
export type Unbound = {
  mentions?: Listed<{ file: string; line: number }>;
  entryPoint?: { by: string; role: string; certain: boolean };
};
export type SymbolTarget = Unbound & {
  kind: "symbol";
  symbol: CodeSymbol;
  uses: Listed<{ symbol: CodeSymbol }>;
  dependents: Listed<Dependent>;
  reach: { byHop: number[]; symbols: number; files: number; byArea: AreaCount[] };
  tests?: Listed<string>;
  possible?: Listed<{ file: string; line: number }>;
};
export type FileTarget = Unbound & {
  kind: "file";
  file: string;
  area: string;
  symbols: Listed<CodeSymbol>;
  imports: Listed<string>;
  importedBy: Listed<string>;
  dependentsByArea: AreaCount[];
};
export type Ambiguous = { kind: "ambiguous"; target: string; matches: Listed<{ file: string; name: string | null }> };
export type Target = SymbolTarget | FileTarget | Ambiguous | Missing;

export type Rule = { line: number; text: string; because: string | null };
export type RuleNotes = {
  unread?: { line: number; text: string }[];
  unknown?: { line: number; name: string; near: string[] }[];
  cutAt?: number | null;
};
export type RulesRead = RuleNotes & { rules: Rule[] };
export type RuleCheck = RuleNotes & {
  rules: number;
  matches: { rule: Rule; count: number; links: string[]; steps: string[] }[];
  file: { added: string[]; removed: string[] } | null;
};
export type NamedLink = { file: string; line: number; to: string; text: string };
export type RulesReport = { matches: { rule: Rule; links: Listed<NamedLink> }[] };
export type LinkFacts = { line: number; uses: Listed<unknown> };
export type LinkPage = { ends: [string, boolean][]; added: [number, number][]; former: [number, unknown][] };
export type FileGraph = { files: { path: string; symbols: number; area: string }[]; imports: [number, number][] };

export type Side = "base" | "head";
export type Lines = { start: number; end: number };
export type Excerpt = { path: string; name: string; side: Side; lines: Lines };
export type ChangedSymbol = {
  name: string;
  path: string;
  basePath: string | null;
  baseName?: string;
  base: Lines | null;
  head: Lines | null;
};
export type Step = {
  id: string;
  title: string;
  kind?: string;
  body: string | null;
  pieces?: { text: string; card?: string }[];
  why?: { quote: string };
  excerpt?: Excerpt;
  components: string[];
  files: string[];
  symbols?: ChangedSymbol[];
  diff: string;
  /** One for each of `files`. */
  stats?: Partial<Tally>[];
  whole?: { components: number };
};
export type Card = {
  id: string;
  name: string;
  kind: string;
  delta: Delta | "unchanged";
  context: boolean;
  role: string | null;
  path: string;
};
export type Fact = {
  sentence: string;
  kind: string;
  evidence: string[];
  steps: string[];
};
export type Lens = {
  title: string;
  words: { author: string | null };
  summary: string | null;
  quotes?: string[];
  dependencies?: { facts: Fact[]; more: number };
  steps: Step[];
  components: Card[];
  flows: { id: string; from: string; to: string; label: string }[];
};
export type Break = {
  symbol: CodeSymbol;
  change: string;
  now?: CodeSymbol;
  dependents: Listed<Dependent>;
  files: number;
  tests: Listed<string>;
  certain?: boolean;
  uses?: Listed<{ file: string; line: number; reason: string }>;
};
export type Finding = { kind: string; file: string; line?: number | null; text: string };
export type TestsToRun = Record<"files" | "allBecause" | "unfollowed", Listed<string>> & {
  of: number;
  unreached: Listed<CodeSymbol>;
};
export type LensAnswer = {
  repo: string;
  range: Range;
  lens: Lens | null;
  rules?: RuleCheck | null;
  rulesFailure?: string;
  breaks?: Break[];
  moreBreaks?: number;
  problems?: Finding[];
  moreProblems?: number;
  unused?: Listed<CodeSymbol>;
  attention?: Finding[];
  moreAttention?: number;
  notes?: string[];
  tests?: TestsToRun;
  testsFailure?: string;
};

export type Tag = "change" | "question" | "note";
export type SideLines = Lines & { side: Side };
export type Thread = {
  id: number;
  tag: Tag;
  body: string;
  status: "draft" | "sent" | "resolved";
  created: string;
  anchor: { snapshot: string; path: string; lines: SideLines | null; quote: string[] };
  since: { snapshot: string } | null;
  now: { path: string; start: number | null; end: number | null } | null;
  change: string | null;
  replies: { by: string; text: string; at: string }[];
  shown?: { path: string; lines: SideLines | null };
};
