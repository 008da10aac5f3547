"""Where a job's results belong: a folder named by a hash of all that they depend on."""

import functools
import hashlib
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from teamplay.core.errors import TeamplayError
from teamplay.core.seeds import digest
from teamplay.jobs.job import Job, Output, replace_leaves
from teamplay.jobs.sources import Source, module_file, sources_of
from teamplay.jobs.task import Task, files_in


class Keys:
    """Turns jobs into tasks. It reads each input and source once, so it serves one invocation only."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        self.jax_version = version("jax")
        self._contents = functools.cache(_hash_contents)
        self._sources = functools.cache(sources_of)

    def sources(self, job: Job) -> dict[str, Source]:
        """The modules that `job` runs."""
        definitions: list[Any] = [job.function]
        _describe(job.arguments, definitions)
        for module, name in {each.__module__: each.__qualname__ for each in definitions}.items():
            if module_file(module) is None:
                raise TeamplayError(f"{name} has no source file; move it to a .py file and import it from there")
        return self._sources(frozenset(each.__module__ for each in definitions))

    def task(self, job: Job, results: Mapping[Job, Path]) -> Task:
        """`results` has the folder of each job that `job` needs."""
        arguments = replace_leaves(job.arguments, Output, lambda output: results[output.job] / output.file)
        arguments = replace_leaves(arguments, Path, Path.absolute)
        key = digest(
            _full_name(job.function),
            _describe(sorted(replace_leaves(arguments, Path, self._contents).items()), []),
            sorted((module, source.fingerprint) for module, source in self.sources(job).items()),
            self.jax_version,
        )
        return Task(job.function, arguments, self.folder / f"{job.name}-{key}")


def _full_name(definition: Any) -> str:
    return f"{definition.__module__}:{definition.__qualname__}"


def _describe(value: Any, classes: list[Any]) -> Any:
    """`value` as JSON. Models go by their actual class, not by their field's, and that is added to `classes`."""
    if isinstance(value, BaseModel):
        classes.append(type(value))
        fields = {name: getattr(value, name) for name in type(value).model_fields} | (value.model_extra or {})
        return {_full_name(type(value)): _describe(fields, classes)}
    if isinstance(value, Mapping):
        return {"dict": _describe(list(value.items()), classes)}
    if isinstance(value, tuple | list):
        return [_describe(item, classes) for item in value]
    if isinstance(value, set | frozenset):
        return sorted((_describe(item, classes) for item in value), key=repr)
    return value.file if isinstance(value, Output) else to_jsonable_python(value)


def _hash_contents(path: Path) -> dict[str, str]:
    hashes = {}
    try:
        for file in files_in(path):
            with file.open("rb") as stream:
                hashes[file.relative_to(path).as_posix()] = hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError as error:
        raise TeamplayError(f"cannot read its input {path}: {error.strerror}") from None
    return hashes
