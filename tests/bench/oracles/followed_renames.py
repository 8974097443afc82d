#!/usr/bin/env python3
"""Renames declarations, edits only the lines that `breaks` lists, and asks the project's compiler what is left.

    SHADOWLENS=path/to/binary followed_renames.py typescript|go|rust|java FOLDER [SEEDS]

FOLDER is a scratch copy, and is edited. Mentions are not followed, since they are no code. A long list is cut, so it is
asked for again until it has nothing new. The seeds are those of seeded_breaks.py.
"""
import json
import re
import sys
from collections import Counter
from pathlib import Path

from seeded_breaks import SUFFIX, Language, among, checkpoint, errors, in_scratch_state, seed, shadowlens

MENTION = "this text still names it"


def follow(base: str, names: list[str], originals: dict[Path, str]) -> int:
    """Returns how many lines it edited, and adds what their files held to `originals`."""
    saved = checkpoint()
    asked = json.dumps({"base": base, "head": saved["commit"] or saved["saved_in"]})
    edited = 0
    for found in json.loads(shadowlens("call", "get_lens", asked, "--json"))["breaks"]:
        name = found["symbol"]["name"].split(".")[-1]
        for use in found["uses"]["items"]:
            if name in names and MENTION not in use["reason"]:
                path, at = Path(use["file"]), use["line"] - 1
                lines = path.read_text().split("\n")
                originals.setdefault(path, "\n".join(lines))
                lines[at], count = re.subn(rf"(?<![/-])\b{name}\b(?![/-])", name + SUFFIX, lines[at])
                path.write_text("\n".join(lines))
                edited += bool(count)
    return edited


def measure(language: Language, count: int) -> Counter:
    tally, known = Counter(), {(file, line) for file, line, _ in errors(language)}
    shadowlens("track")
    for kind in ["rename a function", "rename a type"]:
        saved = checkpoint()
        names, originals = seed(language, kind, count)
        while edited := follow(saved["commit"] or saved["saved_in"], names, originals):
            tally.update(lines=edited, lists=1)
        unfinished = set()
        for file, line, message in sorted(errors(language)):
            if (file, line) not in known:
                print(f"{kind}: {file}:{line}: {message}", file=sys.stderr)
                unfinished.update(among(names + [name + SUFFIX for name in names], message))
                tally["errors left"] += 1
        tally.update(renames=len(names), unfinished=len({name.removesuffix(SUFFIX) for name in unfinished}))
        for path, text in originals.items():
            path.write_text(text)
    return tally


if __name__ == "__main__":
    in_scratch_state(measure)
