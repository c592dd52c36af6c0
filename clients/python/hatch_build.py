"""Generates the package from the repository's protos as its wheel is built."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

PROTOS = Path(__file__).resolve().parents[2] / "proto"
FILES = ["eggladder/v1/egg_drop.proto", "eggladder/v1/snakes_ladders.proto"]
OUTPUTS = ["python", "pyi", "grpc_python", "mypy_grpc"]


class Stubs(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.folder = TemporaryDirectory()
        outputs = [f"--{output}_out={self.folder.name}" for output in OUTPUTS]
        protoc = [sys.executable, "-m", "grpc_tools.protoc"]
        subprocess.run([*protoc, "-I.", *outputs, *FILES], cwd=PROTOS, check=True)

        package = Path(self.folder.name, "eggladder")
        for marker in ["__init__.py", "v1/__init__.py", "py.typed"]:
            (package / marker).touch()
        build_data["force_include"][str(package)] = "eggladder"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.folder.cleanup()
