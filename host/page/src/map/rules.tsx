import { useAnswer } from "../api";
import { count } from "../format";
import { Some, Use } from "../parts/lists";
import { RuleText, RuleWarnings } from "../parts/rules";
import { Empty } from "../parts/states";
import type { Listed, MapAnswer, NamedLink } from "../types";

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
      {rules.rules.map((rule) => (
        <section key={rule.line} class="checked">
          <RuleText rule={rule} />
          {report && <Named imports={report.matches.find((found) => found.rule.line === rule.line)?.links} />}
        </section>
      ))}
    </>
  );
}

/** As in a Lens, an import is one link, and so is each call that goes with it. */
function Named({ imports }: { imports?: Listed<NamedLink> }) {
  const links = imports?.items.map(({ file, to }) => ({ from: file, to, isPackage: false }));
  const facts = useAnswer("link_facts", links?.length ? { links } : null);
  if (!imports?.total) return <span class="tag">names no link</span>;
  const uses = facts.data?.items.reduce((sum, link) => sum + (link?.uses.total ?? 0), 0) ?? 0;
  const isWhole = facts.data && imports.items.length === imports.total;
  return (
    <>
      {(facts.data ?? facts.error) && (
        <span class="tag modified">
          names {!isWhole && "at least "}
          {count(imports.total + uses, "link")}
          {uses > 0 && `: ${count(imports.total, "import")} and ${count(uses, "use")}`}
        </span>
      )}
      <Some of={imports} first={3}>
        {({ file, line, text }) => <Use path={file} line={line} text={text} />}
      </Some>
    </>
  );
}
