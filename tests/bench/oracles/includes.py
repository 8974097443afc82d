"""Prints a line for each C or C++ file below this folder, with the files that gcc finds for its own includes.

The arguments go to gcc. It runs in a copy whose files are empty, so that only direct includes show, and it is given
those of every branch of an `#if`.
"""

import re
import subprocess
import sys
import tempfile
from os.path import normpath
from pathlib import Path

SUFFIXES: set[str] = {".c", ".h", ".cc", ".cpp", ".hpp"}


def gcc(arguments: list[str], folder: Path) -> str:
    return subprocess.run(["gcc", "-xc", *arguments], cwd=folder, capture_output=True, text=True).stdout


def main() -> None:
    files = sorted(path for path in Path().rglob("*") if path.suffix in SUFFIXES)
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder)
        for file in files:
            (copy / file).parent.mkdir(parents=True, exist_ok=True)
            (copy / file).touch()
        for file in files:
            uncommented = gcc(["-fpreprocessed", "-dD", "-E", str(file)], Path())
            probe = file.with_name("probe")
            (copy / probe).write_text("\n".join(re.findall(r'(?m)^\s*#\s*include\s*["<].*', uncommented)) + "\n")
            rule = gcc(["-M", "-MG", "-nostdinc", *sys.argv[1:], str(probe)], copy)
            print(file, *(it for it in map(normpath, rule.split()) if Path(it) in files), sep="\t")


main()
