"""Prints a line for each C or C++ source below this folder that gcc compiles, with the sources that the linker would
take its undefined symbols from. Only those count that it names itself, since headers add more. The arguments go to gcc.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path


def symbols(source: Path) -> list[tuple[str, str]] | None:
    """Each one's name, and the letter that nm gives it."""
    with tempfile.NamedTemporaryFile() as built:
        if subprocess.run(["gcc", "-c",  *sys.argv[1:], source, "-o", built.name], capture_output=True).returncode:
            return None
        listed = subprocess.check_output(["nm", "-C", built.name], text=True)
    return [(name, letter) for letter, name in re.findall(r"(?m)^\w* +(\w) (.*)", listed)]


def main() -> None:
    sources = sorted(path for path in Path().rglob("*") if path.suffix in {".c", ".cc", ".cpp"})
    tables = {it: table for it in sources if "test" not in str(it) and (table := symbols(it)) is not None}
    for source, table in tables.items():
        words = set(re.findall(r"~?\w+", source.read_text()))
        needed = {it for it, letter in table if letter == "U" and re.split(r"[(\[]", it)[0].split("::")[-1] in words}
        homes = (home for home, own in tables.items() if any(it in needed and letter in "TDBR" for it, letter in own))
        print(source, *homes, sep="\t")


main()
