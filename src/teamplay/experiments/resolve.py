"""From a preset or a file, a budget and changes to checked settings, and back to a file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import tomlkit

from teamplay.core.errors import TeamplayError, unknown
from teamplay.experiments.documents import PRESETS, Document, merged, nested, preset_path, read_document, table_in
from teamplay.experiments.settings import Experiment
from teamplay.games.registry import make_game, name_of

DEFAULT_BUDGET = "quick"


class Resolved(NamedTuple):
    title: str
    budget: str
    experiment: Experiment

    def as_toml(self) -> str:
        """A file that gives the same experiment again, whatever the presets have become."""
        game = self.experiment.game
        values = self.experiment.model_dump(mode="json", exclude={"game"})
        tables = {"game": {"name": name_of(game), **game.model_dump(mode="json", exclude_none=True)}}
        return tomlkit.dumps({"budget": self.budget, **values, **tables, "budgets": {self.budget: {}}})


def resolve(source: str | Path, budget: str | None = None, settings: Mapping[str, Any] | None = None) -> Resolved:
    """Later layers win: the game's preset, its budget, the user's file, that file's budget, then `settings`."""
    changes, path = nested((settings or {}).items()), Path(source).expanduser()
    is_file = path.is_file() or path.suffix or len(path.parts) > 1
    own = _beside(path.parent, read_document(path)) if is_file else {}
    if is_file:
        game_name = str(table_in(merged(own, changes), "game").get("name", "")).lower()
        preset = read_document(PRESETS[game_name]) if game_name in PRESETS else {}
    else:
        preset = read_document(preset_path(str(source)))

    default = str(own.pop("budget", DEFAULT_BUDGET)).lower()
    budget = (budget or default).lower()
    offered = {
        default if "budgets" in own else DEFAULT_BUDGET,
        *(table_in(own, "budgets") or table_in(preset, "budgets")),
    }
    if budget not in offered:
        raise unknown(f"budget for {path.name}", budget, sorted(offered))
    values = merged(*(layer for each in (preset, own) for layer in (each, table_in(table_in(each, "budgets"), budget))))
    values.pop("budgets", None)
    values = merged(values, changes)

    game = dict(table_in(values, "game"))
    if "name" not in game:
        # A misspelt table is the likelier cause, so it is looked for first.
        for name in values.keys() - Experiment.model_fields.keys():
            raise unknown("setting", name, Experiment.setting_names())
        raise TeamplayError(f"{path}: setting game.name is missing")
    values["game"] = make_game(str(game.pop("name")), **game)
    return Resolved(path.stem if is_file else str(source).lower(), budget, Experiment.parse(values))


def _beside(folder: Path, value: Any) -> Any:
    """Paths in a file count from that file's folder, if they exist there."""
    if isinstance(value, dict):
        document: Document = {}
        for key, item in value.items():
            holds_paths = (
                isinstance(item, dict) or key.endswith("_from") or (key == "layout" and not str(item).isidentifier())
            )
            document[key] = _beside(folder, item) if holds_paths else item
        return document
    if isinstance(value, list):
        return [_beside(folder, item) for item in value]
    return str(folder / value) if isinstance(value, str) and "\n" not in value and (folder / value).exists() else value
