"""The source that a job runs, found by reading imports and never by running them."""

import ast
import functools
import importlib.util
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from teamplay.core.errors import TeamplayError
from teamplay.core.seeds import digest

PACKAGE = "teamplay"
LIBRARY_FOLDERS = (sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages())


class Source(NamedTuple):
    file: Path
    fingerprint: str
    """Of the code alone: comments, docstrings and layout do not count."""
    imports: frozenset[str]


def top_package(module: str) -> str:
    return module.partition(".")[0]


def is_installed(file: Path) -> bool:
    return any(file.is_relative_to(folder) for folder in LIBRARY_FOLDERS)


def sources_of(modules: Iterable[str]) -> dict[str, Source]:
    """`modules` and all that they import from teamplay, from their own packages and from files not installed."""
    waiting = set(modules)
    packages = {PACKAGE, *map(top_package, waiting)}
    found: dict[str, Source] = {}
    seen: set[str] = set()
    while waiting:
        seen.add(module := waiting.pop())
        file = module_file(module)
        if file and (top_package(module) in packages or not is_installed(file)):
            found[module] = read_source(module, file)
            waiting |= found[module].imports - seen
        # A module runs its packages first. Ours only offer names, and following those would tie every job to all.
        if top_package(module) != PACKAGE:
            waiting |= {module.rpartition(".")[0]} - seen - {""}
    return found


def module_file(module: str) -> Path | None:
    """None for what has no Python source of its own, such as a class in a module or a compiled library."""
    top, *parts = module.split(".")
    if module in sys.modules or top == "__main__":
        candidates = [Path(getattr(sys.modules.get(module), "__file__", None) or "")]
    elif spec := importlib.util.find_spec(top):
        stems = [Path(folder, *parts) for folder in spec.submodule_search_locations or ()]
        candidates = [file for stem in stems for file in (stem / "__init__.py", stem.with_suffix(".py"))]
        candidates += [] if parts else [Path(spec.origin or "")]
    else:
        return None
    return next((file for file in candidates if file.suffix == ".py" and file.is_file()), None)


def read_source(module: str, file: Path) -> Source:
    package = module if file.name == "__init__.py" else module.rpartition(".")[0]
    try:
        return Source(file, *_parse(file.read_bytes(), package))
    except SyntaxError as error:
        raise TeamplayError(f"{file}, line {error.lineno}: {error.msg}") from None


@functools.cache
def _parse(text: bytes, package: str) -> tuple[str, frozenset[str]]:
    tree = ast.parse(text)
    imports: set[str] = set()
    for node in ast.walk(tree):
        imports.update(_imported(node, package))
        if isinstance(body := getattr(node, "body", None), list):
            body[:] = [line for line in body if not (isinstance(line, ast.Expr) and type(line.value) is ast.Constant)]
    return digest(ast.dump(tree)), frozenset(imports)


def _imported(node: ast.AST, package: str) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        start = package.rsplit(".", node.level - 1)[0] if node.level else ""
        if module := ".".join(filter(None, (start, node.module))):
            yield module
            yield from (f"{module}.{alias.name}" for alias in node.names)
