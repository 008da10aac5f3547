"""Finds the agents that a user names: a file, a folder of them, or a shipped name such as `lander/ccp`."""

import re
from pathlib import Path

from teamplay.agents.files import SUFFIX, load_agent
from teamplay.agents.named import NamedAgent
from teamplay.core.errors import TeamplayError, unknown

SHIPPED = Path(__file__).parents[1] / "shipped"


def shipped_agents() -> dict[str, list[Path]]:
    """Each shipped name with its instances."""
    folders = sorted({path.parent for path in SHIPPED.rglob(f"*{SUFFIX}")})
    return {folder.relative_to(SHIPPED).as_posix(): _files_in(folder) for folder in folders}


def _files_in(folder: Path) -> list[Path]:
    def naturally(path: Path) -> list[str]:
        return [part.zfill(12) if part.isdigit() else part for part in re.split(r"(\d+)", path.name)]

    # Hidden files are copies' leftovers, such as macOS's `._ccp-0.safetensors`.
    return sorted((path for path in folder.glob(f"*{SUFFIX}") if not path.name.startswith(".")), key=naturally)


def agent_paths(name: str | Path) -> list[Path]:
    path, shipped = Path(name).expanduser(), shipped_agents()
    if path.is_file():
        return [path]
    if path.is_dir() and (files := _files_in(path) or _files_in(path / "agents")):
        return files
    if str(name) in shipped:
        return shipped[str(name)]
    if path.is_dir():
        raise TeamplayError(f"{name}: holds no agent files (*{SUFFIX})")
    if path.suffix or path.is_absolute() or not shipped:
        raise TeamplayError(f"{name}: no such file or folder")
    raise unknown("file, folder or shipped agent", str(name), shipped)


def load_all(name: str | Path) -> list[NamedAgent]:
    return [load_agent(path) for path in agent_paths(name)]


def load(name: str | Path) -> NamedAgent:
    """An agent from a file; of a folder or a shipped name, the first."""
    return load_agent(agent_paths(name)[0])
