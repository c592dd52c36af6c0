"""Fails if a released message, enum or oneof has gained a member.

Protobuf allows that, but the generated Rust types are exhaustive, so it breaks their users.
The arguments are two descriptor sets as JSON: the released one, and today's.
"""

import json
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


def main(released: str, current: str) -> None:
    now = types(current)
    gained = [
        f"{name}.{member} is new, but its type is released; embed that type in a new one"
        for name, members in types(released).items()
        for member in sorted(now.get(name, set()) - members)
    ]
    if gained:
        sys.exit("\n".join(gained))


if __name__ == "__main__":
    main(*sys.argv[1:])
