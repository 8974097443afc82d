import type { ComponentChildren } from "preact";
import { useContext, useState } from "preact/hooks";
import { Scope } from "../api";
import { fileName, number } from "../format";
import { link, toCode } from "../route";
import type { Dependent, Listed } from "../types";

export const all = <T,>(items: T[]): Listed<T> => ({ items, total: items.length });

type SomeProps<T> = { title?: string; of?: Listed<T>; first?: number; children: (item: T) => ComponentChildren };

/** The start of a list, with a way to the rest, and the count of what the answer left out. */
export function Some<T>({ title, of, first = 8, children }: SomeProps<T>) {
  const [limit, setLimit] = useState(first);
  if (!of?.total) return null;
  const shown = of.items.slice(0, limit);
  const hidden = number(of.total - shown.length);
  return (
    <div class="some">
      {title && (
        <h3>
          {title} <span class="quiet">{number(of.total)}</span>
        </h3>
      )}
      <ul>
        {shown.map((item, at) => (
          <li key={at}>{children(item)}</li>
        ))}
      </ul>
      {shown.length < of.items.length ? (
        <button type="button" class="plain" onClick={() => setLimit(limit + 200)}>
          {hidden} more
        </button>
      ) : (
        shown.length < of.total && <p class="quiet">{hidden} more are not listed.</p>
      )}
    </div>
  );
}

/** A path whose folders give way first when there is no room. */
export function Path({ path, line }: { path: string; line?: number | null }) {
  return (
    <span class="path" title={path}>
      <span class="folder">{path.slice(0, -fileName(path).length)}</span>
      <span>
        {fileName(path)}
        {line ? `:${line}` : ""}
      </span>
    </span>
  );
}

type CodeLinkProps = {
  path: string;
  line?: number | null;
  at?: string | null;
  class?: string;
  children?: ComponentChildren;
};

/** Opens the file at that line, where the page has a way to read it. Without children it shows the path. */
export function CodeLink({ path, line, at, class: looks = "row", children }: CodeLinkProps) {
  const { hasEngine } = useContext(Scope);
  return (
    <a class={looks} href={hasEngine ? link(toCode(path, line, at)) : undefined}>
      {children ?? <Path path={path} line={line} />}
    </a>
  );
}

type UseProps = { name?: string; path: string; line?: number | null; text?: string | null; at?: string };

/** A line of code with its place. */
export function Use({ name, path, line, text, at }: UseProps) {
  return (
    <CodeLink class="use" {...{ path, line, at }}>
      <span class="row">
        {name && <b>{name}</b>}
        <Path path={path} line={line} />
      </span>
      {text && <code>{text}</code>}
    </CodeLink>
  );
}

export function DependentUse({ dependent, at }: { dependent: Dependent; at?: string }) {
  const [name, path] = "symbol" in dependent ? [dependent.symbol.name, dependent.symbol.file] : ["", dependent.file];
  return <Use {...{ name, path, at }} {...dependent.use} />;
}
