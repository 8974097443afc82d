#!/usr/bin/env python3
"""Seeds faults into a project one at a time, and holds `shadowlens tests` against the project's own suite.

    SHADOWLENS=path/to/binary seeded_faults.py pytest|vitest CLONE FAULTS [SKIPPED]

CLONE is a scratch clone with its test dependencies installed, and is edited. Run this with the Python that has pytest.
A fault negates a condition or makes a `return` throw, at a line under `src` that the map has no say in choosing.

One run of the suite with a probe at every such line tells which test files execute it. Only those can fail, so only
those are run for a fault: the picked ones first, and no further than the verdict needs. Lines are taken in a fixed
random order from those that some test executes: FAULTS of them, after the first SKIPPED.
Outcomes are kept in CLONE.faults.json, so a second run only asks Shadowlens again.
"""
import ast
import json
import os
import random
import re
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import mean, median
from typing import Any

SECONDS_FOR_A_FILE = 30  # longer is an endless loop, and counts as a failure


@dataclass(frozen=True)
class Site:
    file: str
    line: int
    faulty: str
    probed: str

    @property
    def key(self) -> str:
        return f"{self.file}:{self.line}"


def succeeds(command: list[str], root: Path, seconds: float, **environment: str) -> bool:
    process = subprocess.Popen(
        command, cwd=root, env=os.environ | environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, start_new_session=True
    )
    try:
        return process.wait(seconds) == 0
    except subprocess.TimeoutExpired:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        return False


class Pytest:
    PLUGIN = """import atexit, builtins, json, os
builtins.executed = set()
atexit.register(lambda path=os.environ["EXECUTED"]: json.dump(list(executed), open(path, "w")))
"""

    def __init__(self, root: Path, scratch: Path) -> None:
        self.root, self.scratch = root, scratch
        self.tests = sorted(str(path.relative_to(root)) for path in root.glob("tests/test_*.py"))

    def sites(self) -> Iterator[Site]:
        for path in sorted(self.root.glob("src/**/*.py")):
            file, source = str(path.relative_to(self.root)), path.read_text()
            lines = source.split("\n")
            for number in sorted({node.lineno for node in ast.walk(ast.parse(source)) if isinstance(node, (ast.If, ast.Return))}):
                probe = f'executed.add("{file}:{number}")'
                if found := re.fullmatch(r"( +(?:el)?if) (?!t\.TYPE_CHECKING)([^#]+):", lines[number - 1]):
                    yield Site(file, number, f"{found[1]} not ({found[2]}):", f"{found[1]} {probe} or ({found[2]}):")
                elif found := re.fullmatch(r"( +)(return\b.*)", lines[number - 1]):
                    yield Site(file, number, f'{found[1]}raise SystemError("seeded"); {found[2]}', f"{found[1]}{probe}; {found[2]}")

    def passes(self, *tests: str, **environment: str) -> bool:
        command = [sys.executable, "-B", "-m", "pytest", "-xq", "-p", "no:cacheprovider", *tests]
        return succeeds(command, self.root, SECONDS_FOR_A_FILE * len(tests), **environment)

    def executed_by(self, test: str) -> list[str] | None:
        (self.scratch / "probe.py").write_text(self.PLUGIN)
        output = self.scratch / "executed.json"
        passed = self.passes(test, PYTEST_PLUGINS="probe", PYTHONPATH=str(self.scratch), EXECUTED=str(output))
        return json.loads(output.read_text()) if passed else None

    def related(self, files: list[str]) -> dict[str, list[str]]:
        """Each test loads conftest.py, which imports the package, whose __init__.py imports its modules."""

        def imported(path: Path) -> Iterator[Path]:
            for node in ast.walk(ast.parse(path.read_text())):
                if isinstance(node, (ast.Import, ast.ImportFrom)):
                    level = getattr(node, "level", 0)
                    start = path.parents[level - 1] if level else self.root / "src"
                    for alias in node.names:
                        parts = [part for part in f"{getattr(node, 'module', None) or ''}.{alias.name}".split(".") if part]
                        for folder in (start.joinpath(*parts[: length + 1]) for length in range(len(parts))):
                            yield from (module for module in (folder / "__init__.py", folder.with_suffix(".py")) if module.is_file())

        imports: dict[Path, set[Path]] = {}

        def loaded(test: str) -> set[Path]:
            seen, pending = set(), [self.root / test, self.root / "tests/conftest.py"]
            while pending:
                if (path := pending.pop()) not in seen:
                    seen.add(path)
                    pending += imports[path] if path in imports else imports.setdefault(path, set(imported(path)))
            return seen

        each = {test: loaded(test) for test in self.tests}
        return {file: [test for test in self.tests if self.root / file in each[test]] for file in files}


class Vitest:
    """Hono's project `main`, without coverage. Its other projects need other runtimes, or run the same files again."""

    CONFIG = """export default {
  oxc: { jsx: { runtime: 'automatic', importSource: './src/jsx' } },
  test: { globals: true, include: ['src/**/*.test.{ts,tsx}'], exclude: ['**/*.case.test.*'], setupFiles: process.env.PROBE ? [process.env.PROBE] : [] },
}"""
    PROBE = """import { writeFileSync } from 'node:fs'
globalThis.executed = new Set()
afterAll(() => writeFileSync(process.env.EXECUTED, JSON.stringify([...globalThis.executed])))"""
    RELATED = """import { writeFileSync } from 'node:fs'
import { createVitest } from 'vitest/node'
const [config, output, ...files] = process.argv.slice(2)
const vitest = await createVitest('test', { config, watch: false })
// No file changes meanwhile, so each test's imports are followed once.
const [known, follow] = [{}, vitest.specifications.getTestDependencies.bind(vitest.specifications)]
vitest.specifications.getTestDependencies = (test) => (known[test.moduleId] ??= follow(test))
const found = {}
for (const file of files) {
  vitest.config.related = [`${process.cwd()}/${file}`]
  found[file] = (await vitest.getRelevantTestSpecifications()).map((test) => test.moduleId.slice(process.cwd().length + 1))
}
writeFileSync(output, JSON.stringify(found))
await vitest.close()"""

    def __init__(self, root: Path, scratch: Path) -> None:
        self.root, self.scratch = root, scratch
        found = (path for path in root.glob("src/**/*.test.ts*") if ".case." not in path.name)
        self.tests = sorted(str(path.relative_to(root)) for path in found)
        # Here they can import vitest, and are in no snapshot.
        self.own = root / "node_modules/.seeded"
        self.own.mkdir(exist_ok=True)
        for name, text in [("config.mjs", self.CONFIG), ("probe.mjs", self.PROBE), ("related.mjs", self.RELATED)]:
            (self.own / name).write_text(text)

    def sites(self) -> Iterator[Site]:
        for path in sorted(path for path in self.root.glob("src/**/*.ts*") if ".test." not in path.name):
            file, is_in_template = str(path.relative_to(self.root)), False
            for number, line in enumerate(path.read_text().split("\n"), 1):
                probe = f"globalThis.executed.add('{file}:{number}')"
                if not is_in_template and (found := re.fullmatch(r"( +(?:\} else )?if) \((.+)\) \{", line)):
                    yield Site(file, number, f"{found[1]} (!({found[2]})) {{", f"{found[1]} ({probe} && ({found[2]})) {{")
                elif not is_in_template and (found := re.fullmatch(r"( +)(return\b.*)", line)):
                    yield Site(file, number, f"{found[1]}throw new Error('seeded'); {found[2]}", f"{found[1]}{probe}; {found[2]}")
                is_in_template ^= line.count("`") % 2 == 1 and not line.lstrip().startswith(("*", "//"))

    def passes(self, *tests: str, **environment: str) -> bool:
        options = ["--root", ".", "--config", str(self.own / "config.mjs"), "--bail=1", "--pool=threads", "--reporter=dot"]
        # A filter is any part of a path, so the whole path keeps other files out.
        command = ["node", "node_modules/vitest/vitest.mjs", "run", *options, *(str(self.root / test) for test in tests)]
        return succeeds(command, self.root, SECONDS_FOR_A_FILE * len(tests), **environment)

    def executed_by(self, test: str) -> list[str] | None:
        output = self.scratch / "executed.json"
        output.write_text("[]")
        passed = self.passes(test, PROBE=str(self.own / "probe.mjs"), EXECUTED=str(output))
        return json.loads(output.read_text()) if passed else None

    def related(self, files: list[str]) -> dict[str, list[str]]:
        """As `vitest related FILE` picks them."""
        output = self.scratch / "related.json"
        subprocess.run(["node", self.own / "related.mjs", self.own / "config.mjs", output, *files], cwd=self.root, check=True)
        return json.loads(output.read_text())


class Trial:
    def __init__(self, runner: Pytest | Vitest) -> None:
        self.runner, self.root = runner, runner.root
        self.file = Path(f"{self.root}.faults.json")
        empty: dict[str, Any] = {"executed": {}, "related": {}, "passes": {}}
        self.known = json.loads(self.file.read_text()) if self.file.exists() else empty

    def save(self) -> None:
        self.file.write_text(json.dumps(self.known))

    def edit(self, lines: list[tuple[Site, str]]) -> None:
        """These lines differ from the commit afterwards, and no others."""
        subprocess.run(["git", "checkout", "-q", "--", "src"], cwd=self.root, check=True)
        for site, text in lines:
            source = (self.root / site.file).read_text().split("\n")
            source[site.line - 1] = text
            (self.root / site.file).write_text("\n".join(source))

    def probe(self, sites: list[Site]) -> dict[str, list[str]]:
        """The test files that execute each site. One that fails with no fault is left out."""
        if waiting := [test for test in self.runner.tests if test not in self.known["executed"]]:
            self.edit([(site, site.probed) for site in sites])
            for test in waiting:
                self.known["executed"][test] = self.runner.executed_by(test)
                self.save()
            self.edit([])
        executing: dict[str, list[str]] = {}
        for test, keys in self.known["executed"].items():
            for key in keys or []:
                executing.setdefault(key, []).append(test)
        return executing

    def fails_among(self, site: Site, tests: list[str]) -> bool:
        passes = self.known["passes"].setdefault(site.key, {})
        # What is known comes first, then the tests that are named like the file.
        ordered = sorted(tests, key=lambda test: (passes.get(test, True), -len(os.path.commonprefix([test, site.file]))))
        for at, test in enumerate(ordered):
            # If two files pass, the rest likely do, and one start of the runner is cheaper than many.
            if at == 2 and (rest := [test for test in ordered[at:] if test not in passes]) and self.runner.passes(*rest):
                passes |= dict.fromkeys(rest, True)
                self.save()
            if test not in passes:
                passes[test] = self.runner.passes(test)
                self.save()
            if not passes[test]:
                return True
        return False

    def shadowlens(self, *arguments: str) -> str:
        return subprocess.run([os.environ["SHADOWLENS"], *arguments], cwd=self.root, check=True, capture_output=True, text=True).stdout

    def run(self, count: int, skipped: int) -> None:
        self.edit([])
        sites = list(self.runner.sites())
        executing = self.probe(sites)
        tests = {test for test, keys in self.known["executed"].items() if keys is not None}
        executed = [site for site in sites if site.key in executing]
        print(f"{len(tests)} of {len(self.runner.tests)} test files pass, and execute {len(executed)} of {len(sites)} sites")
        random.Random(1).shuffle(executed)
        sample = executed[skipped : skipped + count]
        if files := sorted({site.file for site in sample} - self.known["related"].keys()):
            self.known["related"] |= self.runner.related(files)
            self.save()

        self.shadowlens("track")
        rows = []
        for site in sample:
            self.edit([(site, site.faulty)])
            ours = tests & set(json.loads(self.shadowlens("tests", "--json"))["files"]["items"])
            picks = [ours, tests & set(self.known["related"][site.file])]
            running = executing[site.key]
            found = [self.fails_among(site, [test for test in running if test in picked]) for picked in picks]
            if any(found) or self.fails_among(site, running):
                rows.append([(is_found, len(picked) / len(tests), set(running) <= picked) for is_found, picked in zip(found, picks)])
                if not found[0]:
                    print(f"missed {site.key}, which {' '.join(running)} execute")
            if left_out := set(running) - ours:
                print(f"{site.key} is executed by {len(left_out)} files that were not picked, such as {min(left_out)}")
        print(f"{len(rows)} of {len(sample)} faults fail a test")
        for name, column in zip(["Shadowlens", "By imports"], zip(*rows)):
            found, shares, complete = zip(*column)
            print(
                f"{name}: a failing file picked for {sum(found)} ({mean(found):.1%}), every executing file for {sum(complete)}; "
                f"files picked: mean {mean(shares):.1%}, median {median(shares):.1%}"
            )


def end_tidily(*_: object) -> None:
    """So that the clone is put back and the engine stopped, even if the signal comes twice."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    sys.exit(1)


def main() -> None:
    if len(sys.argv) not in (4, 5) or sys.argv[1] not in ("pytest", "vitest"):
        sys.exit(__doc__)
    signal.signal(signal.SIGTERM, end_tidily)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ |= {
            "SHADOWLENS_HOME": f"{scratch}/state",
            "SHADOWGIT_STORAGE_DIR": scratch,
            "SHADOWGIT_SESSION_API": "http://127.0.0.1:0/api",
        }
        runner = Pytest if sys.argv[1] == "pytest" else Vitest
        trial = Trial(runner(Path(sys.argv[2]).resolve(), Path(scratch)))
        try:
            trial.run(int(sys.argv[3]), int(sys.argv[4]) if sys.argv[4:] else 0)
        finally:
            trial.edit([])
            trial.shadowlens("stop")
            (trial.root / ".shadowgit.git").unlink(missing_ok=True)


if __name__ == "__main__":
    main()
