"""Runs each `$ command` in the `console` blocks of some pages, and compares its output.

A line of `...` stands for any number of lines.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path


def examples(page: str) -> list[tuple[str, str]]:
    blocks = re.findall(r"^```console\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    pattern = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
    return [example for block in blocks for example in pattern.findall(block)]


def matches(expected: str, printed: str) -> bool:
    lines = [" ".join(line.split()) for line in expected.strip().splitlines()]
    pattern = "".join(r"(?:.*\n)*" if line == "..." else re.escape(line + "\n") for line in lines)
    actual = "".join(" ".join(line.split()) + "\n" for line in printed.strip().splitlines())
    return re.fullmatch(pattern, actual) is not None


def main(address: str, *pages: str) -> None:
    passed = failed = 0
    for page in pages:
        with tempfile.TemporaryDirectory() as folder:
            for command, expected in examples(Path(page).read_text()):
                printed = subprocess.run(
                    ["bash", "-c", command.replace("localhost:50051", address)],
                    cwd=folder,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.STDOUT,
                    text=True,
                    timeout=60,
                ).stdout
                if matches(expected, printed):
                    passed += 1
                else:
                    failed += 1
                    print(f"{page}: `{command}` printed something else:\n{printed}")
    print(f"docs: {passed} passed, {failed} failed")
    sys.exit(failed > 0 or passed == 0)


if __name__ == "__main__":
    main(*sys.argv[1:])
