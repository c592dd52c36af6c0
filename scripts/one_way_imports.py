"""Fails if a module of src/ imports from a layer above its own, or if modules import in a cycle.

A cycle is looked for among the children of each folder, where a child stands for all that is in it.
A folder's own mod.rs is left out, since it both names its children and holds what they share.
"""

import graphlib
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

# From the top down. A module may import only from later rows, and from itself.
LAYERS = [
    ["cli"],
    ["server"],
    ["wire"],
    ["search"],
    ["formats", "render"],
    ["solver", "v1"],
    ["words"],
]
RANKS = {name: rank for rank, names in enumerate(LAYERS) for name in names}

Module = tuple[str, ...]


def paths(tree: str) -> Iterator[list[str]]:
    """The paths of a use tree: `a::{b, c::d}` has a::b and a::c::d."""
    while "{" in tree:
        tree = re.sub(
            r"([\w:]*)\{([^{}]*)\}",
            lambda group: ",".join(group[1] + leaf.strip() for leaf in group[2].split(",")),
            tree,
        )
    return (leaf.strip().split(" ")[0].split("::") for leaf in tree.split(","))


def imports(module: Module, code: str) -> Iterator[Module]:
    code = re.sub(r"//.*", "", code.split("#[cfg(test)]\nmod tests {")[0])
    code = re.sub(r"pub\(in [\w:]+\)", "", code)
    trees = re.findall(r"\buse ((?:crate|super)::[^;]*);", code)
    for tree in trees + re.findall(r"\b(?:crate|super)(?:::\w+)+", code):
        for path in paths(tree):
            base = () if path[0] == "crate" else module[: len(module) - path.count("super")]
            yield base + tuple(name for name in path if name not in ("crate", "super"))


def faults(sources: dict[Module, str]) -> Iterator[str]:
    siblings: dict[Module, set[Module]] = defaultdict(set)
    for module, code in sources.items():
        for target in imports(module, code):
            if target and target[0] != module[0] and RANKS[target[0]] <= RANKS[module[0]]:
                yield f"{'::'.join(module)} imports {'::'.join(target)}, which is not below it"
            pairs = enumerate(zip(module, target, strict=False), start=1)
            depth = next((depth for depth, (ours, theirs) in pairs if ours != theirs), None)
            if depth and target[:depth] in sources:
                siblings[module[:depth]].add(target[:depth])
    try:
        graphlib.TopologicalSorter(siblings).prepare()
    except graphlib.CycleError as error:
        yield "a cycle: " + " <- ".join("::".join(module) for module in error.args[1])


def main() -> None:
    assert any(faults({("solver",): "use crate::{words::a, wire::b};"}))
    assert any(faults({("cli", "a"): "use super::b::B;", ("cli", "b"): "crate::cli::a::f()"}))
    sources = {}
    for file in Path("src").rglob("*.rs"):
        module = file.relative_to("src").with_suffix("").parts
        if module not in [("lib",), ("main",)]:
            sources[module[:-1] if module[-1] == "mod" else module] = file.read_text()
    if found := sorted(set(faults(sources))):
        sys.exit("\n".join(found))
    print(f"the imports of {len(sources)} modules run one way")


if __name__ == "__main__":
    main()
