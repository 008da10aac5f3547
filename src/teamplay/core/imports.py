"""Users' own classes, named as `package.module:Class`."""

import pkgutil
import sys
from pathlib import Path
from typing import Any

from teamplay.core.errors import TeamplayError


def import_object(name: str) -> Any:
    """Import what the user named, looking in the working folder too, as `python -m` would."""
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.append(here)
    try:
        return pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise TeamplayError(f"cannot import {name}: {error}") from None
