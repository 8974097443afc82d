import { useAnswer } from "../api";
import { count } from "../format";
import { DependentUse, Some } from "../parts/lists";
import { RuleText, RuleWarnings } from "../parts/rules";
import { Empty } from "../parts/states";
import type { MapAnswer } from "../types";

export function RulesPanel({ map: { rules, rulesFailure } }: { map: MapAnswer }) {
  const { data: report, error } = useAnswer("check_rules", rules ? { limit: 200 } : null);
  if (rulesFailure) return <Empty title="The rules were not read" next={rulesFailure} />;
  if (!rules) {
    const next = "Put a line such as `src/ui never depends on src/db` into `.shadowgit-rules`, in the project's root.";
    return <Empty title="No rules yet" next={next} />;
  }
  return (
    <>
      <h1>Rules</h1>
      <RuleWarnings notes={rules} />
      {error && <p class="note">They were not checked: {error}</p>}
      {rules.rules.map((rule) => {
        const links = report?.matches.find((found) => found.rule.line === rule.line)?.links;
        return (
          <section key={rule.line} class="checked">
            <RuleText rule={rule} />
            {report && (
              <span class={`tag ${links?.total ? "modified" : ""}`}>names {count(links?.total ?? 0, "link")}</span>
            )}
            <Some of={links} first={3}>
              {({ file, line, text }) => <DependentUse dependent={{ file, area: "", how: [], use: { line, text } }} />}
            </Some>
          </section>
        );
      })}
    </>
  );
}
