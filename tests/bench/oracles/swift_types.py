"""Prints a line for each Swift file below this folder, with the files that declare the top-level types that it names.

This is a search, not a compiler. A file that declares anything else with a name that is used is marked `?`.
"""

import re
from pathlib import Path

NOT_CODE: str = r'(?s)//[^\n]*|/\*.*?\*/|""".*?"""|"(?:\\.|[^"\\\n])*"'
TYPE: str = r"(?m)^(?:(?:public|open|internal|final|indirect|@\S+) )*(?:class|struct|enum|protocol|actor|typealias) (\w+)"
OTHER: str = r"\b(?:class|struct|enum|protocol|actor|typealias|associatedtype|extension|func|var|let|case) (\w+)"


def interpolations(text: re.Match[str]) -> str:
    return " ".join(re.findall(r"\\\((.*?)\)", text[0])) if text[0].startswith('"') else " "


def main() -> None:
    sources = {path: re.sub(NOT_CODE, interpolations, path.read_text()) for path in sorted(Path().rglob("*.swift"))}
    types = {path: set(re.findall(TYPE, code)) for path, code in sources.items()}
    others = {path: set(re.findall(OTHER, code)) for path, code in sources.items()}
    for path, code in sources.items():
        words = set(re.findall(r"\w+", code))
        bare = set(re.findall(r"(?<![.\w])\w+", code)) - set(re.findall(OTHER.replace("extension|", ""), code))
        named = (str(home) for home in sources if types[home] & bare)
        print(path, *named, *(f"?{home}" for home in sources if others[home] & words), sep="\t")


main()
