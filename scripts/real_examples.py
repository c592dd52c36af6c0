"""Runs the real searches of examples/README.md, and checks that each gives the answer shown there.

Their probes and numbers differ from run to run. So only the answer is compared, which is the first
line of the result, up to any comma. An argument says how many times to run each.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from doc_examples import examples


def answer(result: str) -> str:
    return result.partition("\n")[0].partition(",")[0]


def main(runs: str = "1") -> None:
    commands = examples(Path("examples/README.md").read_text())
    wrong = 0
    for _ in range(int(runs)):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "examples").symlink_to(Path("examples").resolve())
            for command, shown in commands:
                ran = subprocess.run(
                    ["bash", "-c", command], cwd=folder, capture_output=True, text=True, timeout=600
                )
                if ran.returncode == 0 and answer(ran.stdout) == answer(shown):
                    print(ran.stdout, end="", flush=True)
                else:
                    wrong += 1
                    print(f"`{command}` gave another answer:\n{ran.stderr}{ran.stdout}")
    print(f"examples: {wrong} of {int(runs) * len(commands)} commands went wrong")
    sys.exit(wrong > 0 or not commands)


if __name__ == "__main__":
    main(*sys.argv[1:])
