"""Runs the real searches of examples/README.md, and checks that each gives the answer shown there.

Their probes and numbers differ from run to run. So only the answer is compared, which is the first
line of the result, up to any comma. An argument says how many times to run each.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from doc_examples import examples

# A sound search may be wrong in 1 run of 20, and so in all of these tries in 1 of 8,000.
TRIES = 3


def answer(result: str) -> str:
    return result.partition("\n")[0].partition(",")[0]


def gives_its_answer(command: str, shown: str, folder: str) -> bool:
    for attempt in range(1, TRIES + 1):
        ran = subprocess.run(
            ["bash", "-c", command], cwd=folder, capture_output=True, text=True, timeout=600
        )
        if ran.returncode == 0 and answer(ran.stdout) == answer(shown):
            print(ran.stdout, end="", flush=True)
            return True
        print(f"Try {attempt} of {TRIES}: `{command}` gave another answer:")
        print(ran.stderr + ran.stdout, flush=True)
    return False


def main(runs: str = "1") -> None:
    commands = examples(Path("examples/README.md").read_text())
    right = []
    for _ in range(int(runs)):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "examples").symlink_to(Path("examples").resolve())
            right += [gives_its_answer(command, shown, folder) for command, shown in commands]
    print(f"examples: {right.count(True)} passed, {right.count(False)} failed")
    sys.exit(not right or not all(right))


if __name__ == "__main__":
    main(*sys.argv[1:])
