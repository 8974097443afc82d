// What needs a reviewer's eye in a range: what it breaks, the rules that name it, and the dependencies that it changes.

import { count } from "../format";
import { all, CodeLink, DependentUse, Path, Some, Use } from "../parts/lists";
import { RuleText, RuleWarnings } from "../parts/rules";
import { Message } from "../parts/states";
import type { Break, Finding, LensAnswer, Range } from "../types";
import { Evidence } from "./evidence";
import { Tests } from "./tests";

type Props = { answer: LensAnswer; openStep: (id: string) => void };

export function Findings({ answer, openStep }: Props) {
  const { lens, range, rules, rulesFailure, breaks = [], moreBreaks = 0, problems = [], moreProblems = 0 } = answer;
  const { attention = [], moreAttention = 0, notes = [], tests, testsFailure } = answer;
  const { facts = [], more = 0 } = lens?.dependencies ?? {};
  const steps = (ids: string[]) =>
    ids.map((id) => (
      <button type="button" key={id} class="plain" onClick={() => openStep(id)}>
        Step {(lens?.steps.findIndex((step) => step.id === id) ?? 0) + 1}
      </button>
    ));
  const evidence = (items: string[], total: number, isGone = false) => (
    <Some of={{ items, total }}>{(text) => <Evidence {...{ text, range, isGone }} />}</Some>
  );
  const placed = (finding: Finding) => <Placed {...{ finding, range }} />;
  const edits = [
    ...(rules?.file?.added ?? []).map((rule) => ["added", rule]),
    ...(rules?.file?.removed ?? []).map((rule) => ["removed", rule]),
  ];
  return (
    <div class="findings">
      {notes.map((note) => (
        <p key={note} class="quiet">
          <Message text={note} />
        </p>
      ))}
      <section class="outgoing">
        <Some title="Worth your attention" of={{ items: attention, total: attention.length + moreAttention }} first={6}>
          {placed}
        </Some>
      </section>
      <section class="removed">
        <Some
          title="Problems in its own code"
          of={{ items: problems, total: problems.length + moreProblems }}
          first={4}
        >
          {placed}
        </Some>
        <Some title="What it breaks" of={{ items: breaks, total: breaks.length + moreBreaks }} first={4}>
          {(found) => <Broken found={found} at={range.head} />}
        </Some>
      </section>
      <section class="modified">
        <Some title="Rules that name it" of={all(rules?.matches ?? [])}>
          {(found) => (
            <details>
              <summary>
                <RuleText rule={found.rule} /> {`· ${count(found.count, "link")}`.replaceAll(" ", "\u00a0")}
              </summary>
              {evidence(found.links, found.count)}
              {steps(found.steps)}
            </details>
          )}
        </Some>
        <Some title="Edits to the rules" of={all(edits)}>
          {([change, rule]) => (
            <>
              <span class={`tag ${change}`}>{change}</span> <code>{rule}</code>
            </>
          )}
        </Some>
        {rules && <RuleWarnings notes={rules} />}
        {rulesFailure && <p class="note">The rules were not checked: {rulesFailure}</p>}
      </section>
      <section>
        <Some title="Dependencies" of={{ items: facts, total: facts.length + more }} first={4}>
          {(fact) => (
            <details>
              <summary>{fact.sentence}</summary>
              {evidence(fact.evidence, fact.evidence.length, fact.kind === "gone")}
              {steps(fact.steps)}
            </details>
          )}
        </Some>
        <Some title="Left unused" of={answer.unused} first={4}>
          {({ name, file, line }) => <Use {...{ name, line }} path={file} at={range.head} />}
        </Some>
        {tests && <Tests tests={tests} at={range.head} />}
        {testsFailure && <p class="note">The tests to run were not worked out: {testsFailure}</p>}
      </section>
    </div>
  );
}

/** A file that was removed is found at the range's base. */
function Placed({ finding: { kind, file, line, text }, range }: { finding: Finding; range: Range }) {
  const isRemoved = !line && (kind === "file_deleted" || kind === "test_removed");
  return (
    <CodeLink class="finding" path={file} line={line} at={isRemoved ? range.base : range.head}>
      {text} <Path path={file} line={line} />
    </CodeLink>
  );
}

function Broken({ found, at }: { found: Break; at: string }) {
  const { symbol, change, now, dependents, files, tests, uses, certain } = found;
  const what: Record<string, string> = {
    renamed: `was renamed to ${now?.name}`,
    moved: `moved to ${now?.file}`,
    unexported: "is no longer exported",
    signature: "has a new signature",
  };
  const left = [
    dependents.total && `${count(dependents.total, "dependent")} in ${count(files, "file")}`,
    tests.total && count(tests.total, "test file"),
  ];
  return (
    <details>
      <summary>
        <code>{symbol.name}</code> {what[change] ?? "was removed"}
        {left.some(Boolean) && <span class="quiet"> · not updated: {left.filter(Boolean).join(", ")}</span>}{" "}
        {certain === false && <span class="tag">may still work</span>}
      </summary>
      {uses?.total ? (
        <Some of={uses}>{({ file, line, reason }) => <Use path={file} line={line} text={reason} at={at} />}</Some>
      ) : (
        <Some of={dependents}>{(dependent) => <DependentUse {...{ dependent, at }} />}</Some>
      )}
      <Some title="Tests" of={tests}>
        {(path) => <CodeLink path={path} at={at} />}
      </Some>
    </details>
  );
}
