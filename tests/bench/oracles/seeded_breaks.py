#!/usr/bin/env python3
"""Seeds breaking edits into a project, and holds `breaks` against the project's compiler.

    SHADOWLENS=path/to/binary seeded_breaks.py typescript|go|rust|java FOLDER [SEEDS]

FOLDER is a scratch copy, and is edited. Each round makes SEEDS (default 25) edits of one kind, to declarations that a
regular expression finds, so that the map has no say in the choice. A case is a seed with a file that the compiler
rejects for that seed's name or arity. It is found if a break of that name lists a line of that file.
"""
import json
import os
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Language:
    sources: str
    tests: str  # in the path of a file that gets no seed
    function: str  # up to the bracket that opens its parameters
    type: str
    parameter: str
    judges: list[str]
    error: str
    counted: str  # the errors for a missing name or a wrong arity


LANGUAGES = {
    "typescript": Language(
        "src/**/*.ts",
        r"\.test\.|\.d\.ts",
        r"^(?:export (?:async )?function |export const |  (?:async |static )?)(?P<name>[a-z]\w{4,})(?: = (?:async )?)?\((?=[^;{]*?\)(?::[^;{=]*)? (?:=>|\{))",
        r"^export (?:class|interface|type) (?P<name>\w+)",
        "seeded: symbol",
        ["tsc --noEmit --pretty false"],
        r"^(?P<file>[^(\n]+)\((?P<line>\d+),\d+\): error (?P<message>.*)",
        r"TS(2304|2305|2339|2551|2552|2554|2555|2614|2694|2724|2459|2460)",
    ),
    "go": Language(
        "**/*.go",
        r"_test\.go",
        r"^func (?:\([^)]*\) )?(?P<name>\w{5,})\(",
        r"^type (?P<name>\w+)",
        "seeded chan bool",
        # `go vet` skips the packages that import a broken one. gopls runs the same type checker, and goes on.
        ["go vet ./...", "gopls check $(find . -name '*.go' -not -path './_*') | sed \"s#^$PWD/##\""],
        r"^(?:vet: )?(?:\./)?(?P<file>\S+\.go):(?P<line>\d+):[\d:-]+: (?P<message>.*)",
        r"undefined|not enough arguments|too many arguments|missing method",
    ),
    "rust": Language(
        "src/**/*.rs",
        r"tests\.rs",
        r"^ *pub(?:\(\w+\))? (?:const |unsafe )*fn (?P<name>\w{4,})(?:<[^>]*>)?\((?:&?(?:mut )?self,? ?)?",
        r"^pub(?:\(\w+\))? (?:struct|enum|trait) (?P<name>\w+)",
        "seeded: ((), ())",
        ["cargo check --all-targets --keep-going --message-format short"],
        r"^(?P<file>\S+\.rs):(?P<line>\d+):\d+: error(?P<message>.*)",
        r"E0(061|405|412|422|425|432|433|531|599)",
    ),
    "java": Language(
        "src/main/**/*.java",
        r"package-info",
        r"^    (?:public |protected |static )*[\w<>\[\]]+ (?P<name>[a-z]\w{4,})\((?=.*\{)",
        r"^(?:public |final |abstract )*(?:class|interface) (?P<name>\w+)",
        "Thread seeded",
        ["javac -Xmaxerrs 9999 -XDshould-stop.ifError=FLOW -d ../classes $(find src/main -name '*.java')"],
        r"^(?P<file>\S+\.java):(?P<line>\d+): error: (?P<message>.*)",
        r"cannot find symbol|cannot be applied|no suitable|does not exist",
    ),
}
SUFFIX = "Seeded"
KINDS = ["rename a function", "rename a type", "add a parameter"]


def seed(language: Language, kind: str, count: int) -> tuple[list[str], dict[Path, str]]:
    """Returns the names, and what the edited files held."""
    pattern = re.compile(language.type if kind == "rename a type" else language.function, re.M)
    paths = sorted(path for path in Path().glob(language.sources) if not re.search(language.tests, str(path)))
    found = [(path, match) for path in paths for match in pattern.finditer(path.read_text())]
    # An error has to point to one seed.
    declared = Counter(match["name"] for _, match in found)
    found = [(path, match) for path, match in found if declared[match["name"]] == 1]
    chosen = random.Random(kind).sample(found, min(count, len(found)))
    originals = {path: path.read_text() for path, _ in chosen}
    for path, match in sorted(chosen, key=lambda choice: -choice[1].start()):
        text = path.read_text()
        if kind == "add a parameter":
            at, added = match.end(), ", " * match[0].endswith("self") + language.parameter
            added += ", " * (text[at] != ")")
        else:
            at, added = match.end("name"), SUFFIX
        path.write_text(text[:at] + added + text[at:])
    return [match["name"] for _, match in chosen], originals


def errors(language: Language) -> set[tuple[str, int, str]]:
    runs = [subprocess.run(judge, shell=True, capture_output=True, text=True) for judge in language.judges]
    found = re.finditer(language.error, "\n".join(run.stdout + run.stderr for run in runs), re.M)
    return {(error["file"], int(error["line"]), error["message"]) for error in found}


def among(names: list[str], text: str) -> list[str]:
    return [name for name in names if re.search(rf"\b{name}\b", text)]


def shadowlens(*arguments: str) -> str:
    return subprocess.run([os.environ["SHADOWLENS"], *arguments], check=True, capture_output=True, text=True).stdout


def checkpoint() -> dict:
    return json.loads(shadowlens("call", "checkpoint", '{"title": "Seed"}', "--json"))


def measure(language: Language, count: int) -> Counter:
    tally, known = Counter(), errors(language)
    shadowlens("track")
    for kind in KINDS:
        checkpoint()
        names, originals = seed(language, kind, count)
        breaks = checkpoint()["breaks"]
        uses = [(found["symbol"]["name"].split(".")[-1], use) for found in breaks for use in found["uses"]["items"]]
        rejected, cases = errors(language) - known, {}
        for file, line, message in rejected:
            if re.search(language.counted, message):
                written = Path(file).read_text().split("\n")[line - 1]
                blamed = among(names, message) or among(names, written)
                if len(blamed) == 1:
                    cases[blamed[0], file] = line
        named = {(name, use["file"]) for name, use in uses}
        sure = {(name, use["file"]) for name, use in uses if use["certain"]}
        for name, file in sorted(cases.keys() - named):
            print(f"{kind}: missed {name} at {file}:{cases[name, file]}", file=sys.stderr)
        # The compiler may not read every file, and may stop before it gets there.
        for name, file in sorted(sure):
            if file not in {error[0] for error in rejected}:
                tally["certain, not rejected"] += 1
                print(f"{kind}: not rejected: {name} in {file}", file=sys.stderr)
        tally.update(seeds=len(names), cases=len(cases), found=len(named & cases.keys()), certain=len(sure & cases.keys()))
        for path, text in originals.items():
            path.write_text(text)
    return tally


def in_scratch_state(job: Callable[[Language, int], Counter]) -> None:
    """Runs it as the command line says, with an engine of its own."""
    os.chdir(sys.argv[2])
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(SHADOWLENS_HOME=f"{scratch}/state", SHADOWGIT_STORAGE_DIR=f"{scratch}/none")
        try:
            print(json.dumps(job(LANGUAGES[sys.argv[1]], int(sys.argv[3]) if sys.argv[3:] else 25)))
        finally:
            shadowlens("stop")


if __name__ == "__main__":
    in_scratch_state(measure)
