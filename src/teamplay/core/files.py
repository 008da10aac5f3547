"""Files that are written whole or not at all, and the versioned array files of agents and recordings."""

import hashlib
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from teamplay.core.errors import TeamplayError

MAX_TEXT_BYTES = 1_000_000


def write_whole(path: Path, content: bytes | str) -> None:
    """Replace `path` in one step, so that a crash or a full disk leaves the old file or the new one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{os.getpid()}.draft")
    try:
        with draft.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def read_text(path: Path) -> str:
    """A text file that a user wrote: settings or a layout."""
    try:
        if path.stat().st_size > MAX_TEXT_BYTES:
            raise TeamplayError(f"{path}: larger than the limit of {MAX_TEXT_BYTES:,} bytes")
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise TeamplayError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    except OSError as error:
        raise TeamplayError(f"{path}: {error.strerror}") from None


def array_file(kind: str, version: int, header: Mapping[str, Any], arrays: Mapping[str, Any]) -> bytes:
    """A safetensors file with a JSON header and a checksum of both."""
    contents = {name: np.array(array, order="C") for name, array in arrays.items()}
    stamped = {"format": kind, "format_version": version, **header}
    # One metadata key only: safetensors writes several in an order that changes from run to run.
    text = json.dumps({**stamped, "checksum": checksum(stamped, contents)})
    return safetensors.numpy.save(contents, metadata={"teamplay": text})


def read_arrays(path: Path, kind: str, version: int) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """The header and arrays of a file from `array_file`, which must hold a `kind` of at most `version`."""
    if not path.is_file():
        raise TeamplayError(f"{path}: no such file")
    try:
        with safetensors.safe_open(path, "np") as file:
            header = json.loads(file.metadata()["teamplay"])
            found, found_version = header["format"], int(header["format_version"])
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 (not a dict)
    except (safetensors.SafetensorError, ValueError, KeyError, TypeError, RecursionError):
        raise TeamplayError(f"{path}: damaged, or not a teamplay {kind} file") from None
    if found != kind:
        raise TeamplayError(f"{path}: its format is {found!r:.40}, where {kind!r} is needed")
    if found_version > version:
        raise TeamplayError(f"{path}: {kind} format version {found_version} needs a newer teamplay")
    if header.pop("checksum", None) != checksum(header, arrays):
        raise TeamplayError(f"{path}: damaged (its checksum does not match)")
    del header["format"], header["format_version"]
    return header, arrays


def checksum(header: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> str:
    digest = hashlib.sha256(json.dumps(header, sort_keys=True).encode())
    for name, array in sorted(arrays.items()):
        digest.update(f"{name}{array.dtype}{array.shape}".encode())
        digest.update(array.tobytes())
    return digest.hexdigest()[:16]
