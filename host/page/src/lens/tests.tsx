// The tests that reach a change, and what of it none reaches.

import { count, number } from "../format";
import { CodeLink, Some, Use } from "../parts/lists";
import type { TestsToRun } from "../types";

export function Tests({
  tests: { files, of, allBecause, unreached, unfollowed },
  at,
}: {
  tests: TestsToRun;
  at: string;
}) {
  const file = (path: string) => <CodeLink path={path} at={at} />;
  return (
    <details class="some tests">
      <summary>
        <b>Tests to run</b> {number(files.total)} of {count(of, "file")}
        {unreached.total > 0 && (
          <span class="quiet"> · none is seen to reach {count(unreached.total, "changed symbol")}</span>
        )}
      </summary>
      <Some title="All, because these settings changed" of={allBecause}>
        {file}
      </Some>
      <Some of={files}>{file}</Some>
      <Some title="No test is seen to reach" of={unreached}>
        {({ name, file, line }) => <Use {...{ name, line, at }} path={file} />}
      </Some>
      <Some title="No test is seen to use" of={unfollowed}>
        {file}
      </Some>
    </details>
  );
}
