// What a range breaks, the rules that name it, and the dependencies that it changes.

import { count } from "../format";
import { all, DependentUse, Path, Some } from "../parts/lists";
import { RuleText, RuleWarnings } from "../parts/rules";
import type { Break, LensAnswer } from "../types";

type Props = { answer: LensAnswer; openStep: (id: string) => void };

export function Findings({ answer: { lens, rules, rulesFailure, breaks = [], moreBreaks = 0 }, openStep }: Props) {
  const { facts = [], more = 0 } = lens?.dependencies ?? {};
  const steps = (ids: string[]) =>
    ids.map((id) => (
      <button type="button" key={id} class="plain" onClick={() => openStep(id)}>
        Step {(lens?.steps.findIndex((step) => step.id === id) ?? 0) + 1}
      </button>
    ));
  const evidence = (items: string[], total = items.length) => (
    <Some of={{ items, total }}>{(text) => <code>{text}</code>}</Some>
  );
  const edits = [
    ...(rules?.file?.added ?? []).map((rule) => ["added", rule]),
    ...(rules?.file?.removed ?? []).map((rule) => ["removed", rule]),
  ];
  return (
    <div class="findings">
      <section class="removed">
        <Some title="What it breaks" of={{ items: breaks, total: breaks.length + moreBreaks }} first={4}>
          {(found) => <Broken found={found} />}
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
              {evidence(fact.evidence)}
              {steps(fact.steps)}
            </details>
          )}
        </Some>
      </section>
    </div>
  );
}

function Broken({ found: { symbol, change, now, dependents, files, tests } }: { found: Break }) {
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
        <span class="quiet"> · not updated: {left.filter(Boolean).join(", ")}</span>
      </summary>
      <Some of={dependents}>{(dependent) => <DependentUse dependent={dependent} />}</Some>
      <Some title="Tests" of={tests}>
        {(path) => <Path path={path} />}
      </Some>
    </details>
  );
}
