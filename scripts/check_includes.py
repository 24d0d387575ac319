"""Checks that includes point down the layers, and that costly libraries stay where they belong.

Takes C++ files by their path from the project's root. tests/<layer> is held to the rules of that layer.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

LAYERS = ["base", "segment", "query", "storage", "ingest", "messages", "actors", "apps"]

# The start of a header's name, and the start of the paths that may include it.
CONFINED = {
    "caf/": "actors/",
    "boost/beast": "apps/",
    "spdlog/": "base/log",
}

INCLUDE = re.compile(r'\s*#\s*include\s*([<"])([^>"]+)')


def problem_with(source: str, header: str, is_quoted: bool) -> str | None:
    """Why `source` may not include `header`, if it may not."""
    own_path = source.removeprefix("tests/")
    for library, home in CONFINED.items():
        if header.startswith(library) and not own_path.startswith(home):
            return f"only {home} may include it"

    if header.startswith("tests/") and not source.startswith("tests/"):
        return "only tests may include it"
    own_layer = own_path.split("/")[0]
    layer = header.removeprefix("tests/").split("/")[0]
    if own_layer in LAYERS and layer in LAYERS and LAYERS.index(layer) > LAYERS.index(own_layer):
        return f"{layer}/ is above {own_layer}/"
    if is_quoted and (".." in Path(header).parts or not Path(header).is_file()):
        return "a quoted include names a file from the project's root"
    return None


def problems_in(source: str) -> Iterator[str]:
    for number, line in enumerate(Path(source).read_text(encoding="utf-8").splitlines(), start=1):
        include = INCLUDE.match(line)
        if include and (problem := problem_with(source, include[2], include[1] == '"')):
            yield f"{source}:{number}: {include[2]}: {problem}"


def main() -> int:
    problems = [problem for source in sys.argv[1:] for problem in problems_in(source)]
    for problem in problems:
        print(problem, file=sys.stderr)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
