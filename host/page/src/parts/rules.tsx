import type { Rule, RuleNotes } from "../types";

export function RuleText({ rule }: { rule: Rule }) {
  return (
    <span class="rule">
      <code>{rule.text}</code>
      {rule.because && <span class="quiet"> because {rule.because}</span>}
    </span>
  );
}

/** What in the rules file has no effect. */
export function RuleWarnings({ notes: { unread = [], unknown = [], cutAt } }: { notes: RuleNotes }) {
  return (
    <>
      {unread.map(({ line, text }) => (
        <p class="note" key={line}>
          Line {line} is not read as a rule: <code>{text}</code>
        </p>
      ))}
      {unknown.map(({ line, name, near }) => (
        <p class="note" key={`${line} ${name}`}>
          Line {line}: <code>{name}</code> is neither a path nor a package.
          {near.length > 0 && ` Near: ${near.join(", ")}.`}
        </p>
      ))}
      {cutAt && <p class="note">Reading stopped at line {cutAt}: the limits are 100 rules and 64 KB.</p>}
    </>
  );
}
