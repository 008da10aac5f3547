"""Frozen, checked settings whose mistakes are reported in one line."""

from collections.abc import Iterator, Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from teamplay.core.errors import TeamplayError, unknown


class Settings(BaseModel):
    """Hashable by value, so an instance can be a static argument of a compiled function."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)

    @classmethod
    def parse(cls, values: Mapping[str, Any], prefix: str = "") -> Self:
        """Check `values`. `prefix` is the table that they stand in, such as `game.`."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            first = error.errors()[0]
            name = prefix + ".".join(part for part in first["loc"] if isinstance(part, str))
            if first["type"] == "extra_forbidden":
                raise unknown("setting", name, cls.setting_names(prefix)) from None
            if first["type"] == "missing":
                raise TeamplayError(f"setting {name} is missing") from None
            cause = first["msg"].removeprefix("Value error, ")
            value = "" if isinstance(first["input"], Mapping) else f" = {first['input']!r:.60}"
            where = f"setting {name.rstrip('.')}{value}: " if name else ""
            raise TeamplayError(f"{where}{cause[0].lower()}{cause[1:]}") from None

    @classmethod
    def setting_names(cls, prefix: str = "") -> Iterator[str]:
        """Every dotted name that can be set, tables included."""
        for name, field in cls.model_fields.items():
            yield prefix + name
            if isinstance(field.annotation, type) and issubclass(field.annotation, Settings):
                yield from field.annotation.setting_names(f"{prefix}{name}.")

    def replace(self, **changes: Any) -> Self:
        """A checked copy with some values changed."""
        return self.parse({name: getattr(self, name) for name in type(self).model_fields} | changes)
