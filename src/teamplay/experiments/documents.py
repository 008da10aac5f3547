"""Settings as nested tables: presets, users' TOML files and single changes. Nothing here needs JAX."""

import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from teamplay.core.errors import TeamplayError, unknown
from teamplay.core.files import read_text

Document = dict[str, Any]
PRESETS = {path.stem: path for path in sorted((Path(__file__).parent / "presets").glob("*.toml"))}
MAX_DEPTH = 8


def preset_path(name: str) -> Path:
    if name.lower() not in PRESETS:
        raise unknown("preset", name, PRESETS)
    return PRESETS[name.lower()]


def read_document(path: Path) -> Document:
    try:
        return nested(tomllib.loads(read_text(path)).items())
    except tomllib.TOMLDecodeError as error:
        raise TeamplayError(f"{path}: not valid TOML: {error}") from None
    except RecursionError:
        raise TeamplayError(f"{path}: nested too deeply") from None


def nested(pairs: Iterable[tuple[str, Any]], depth: int = 0) -> Document:
    """Tables from keys that may be dotted and in any letter case. A later key wins."""
    document: Document = {}
    for key, value in pairs:
        if depth + key.count(".") >= MAX_DEPTH:
            raise TeamplayError(f"the setting {key:.60} is nested more than {MAX_DEPTH} deep")
        *tables, name = key.strip().lower().replace("-", "_").split(".")
        change = {name: nested(value.items(), depth + 1) if isinstance(value, Mapping) else value}
        for table in reversed(tables):
            change = {table: change}
        _merge_into(document, change)
    return document


def merged(*layers: Mapping[str, Any]) -> Document:
    document: Document = {}
    for layer in layers:
        _merge_into(document, layer)
    return document


def _merge_into(document: Document, layer: Mapping[str, Any]) -> None:
    for key, value in layer.items():
        if isinstance(value, Mapping):
            if not isinstance(document.get(key), dict):
                document[key] = {}
            _merge_into(document[key], value)
        else:
            document[key] = value


def parse_changes(assignments: Iterable[str]) -> Document:
    """From `KEY=VALUE` texts. A value is read as TOML, or else taken as text."""
    pairs = []
    for assignment in assignments:
        key, equals, text = assignment.partition("=")
        if not equals:
            raise TeamplayError(f"--set needs KEY=VALUE, not {assignment!r:.60}")
        try:
            pairs.append((key, tomllib.loads(f"value = {text}")["value"]))
        except (tomllib.TOMLDecodeError, RecursionError):
            pairs.append((key, text.strip()))
    return nested(pairs)


def table_in(document: Mapping[str, Any], name: str) -> Document:
    table = document.get(name, {})
    if not isinstance(table, dict):
        raise TeamplayError(f"setting {name} = {table!r:.60}: must be a table, as in {name}.KEY = VALUE")
    return table
