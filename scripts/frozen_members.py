"""Fails if a released message, enum or oneof whose Rust type is exhaustive has gained a member.

Protobuf allows that, but it breaks the users of such a type. The arguments are the released
build.rs, which lists them, and two descriptor sets as JSON: the released one, and today's.
"""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any


def types_in(scope: str, parent: dict[str, Any]) -> Iterator[tuple[str, set[str]]]:
    """Each type's full name, with its members' names. A oneof's members are fields too."""
    for key in ["messageType", "nestedType", "enumType"]:
        for declared in parent.get(key, []):
            name = f"{scope}.{declared['name']}"
            members = declared.get("field", []) + declared.get("value", [])
            yield name, {member["name"] for member in members}
            yield from types_in(name, declared)


def types(path: str) -> dict[str, set[str]]:
    files = json.loads(Path(path).read_text())["file"]
    return dict(found for file in files for found in types_in(file["package"], file))


def exhaustive(build_script: str) -> list[str]:
    listed = re.search(r'const EXHAUSTIVE: &str = "([^"]*)"', Path(build_script).read_text())
    if listed is None:
        sys.exit(f"{build_script} has no list of exhaustive types")
    return [f"eggladder.v1.{name}" for name in re.findall(r"\w+", listed[1])]


def main(build_script: str, released: str, current: str) -> None:
    before = types(released)
    now = types(current)
    gained = [
        f"{name}.{member} is new, but its type is exhaustive; embed that type in a new one"
        for name in exhaustive(build_script)
        for member in sorted(now.get(name, set()) - before[name])
    ]
    if gained:
        sys.exit("\n".join(gained))


if __name__ == "__main__":
    main(*sys.argv[1:])
