"""What an experiment's file may say."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from teamplay.methods.plan import MAX_POOL, Plan, PoolSizes
from teamplay.methods.registry import method_for

MAX_EPISODES = 100_000


def _listed(names: Any) -> Any:
    return [name for name in names.split(",") if name.strip()] if isinstance(names, str) else names


def _tidy(name: Any) -> Any:
    return name.strip().lower() if isinstance(name, str) else name


Methods = Annotated[tuple[Annotated[str, BeforeValidator(_tidy)], ...], BeforeValidator(_listed)]
Places = Annotated[tuple[str, ...], BeforeValidator(lambda places: [places] if isinstance(places, str) else places)]


class Pools(PoolSizes):
    test: Annotated[int, Field(ge=0, le=MAX_POOL)] = 0
    """Unseen partners in each test pool."""
    test_methods: Methods = ()
    """The methods that each give a test pool. By default, those that are trained."""
    test_from: Places = ()
    """Files, folders or shipped names of test partners, in place of new ones."""
    training_from: Places = ()
    """The same for the training pool, which every method then shares."""


class Experiment(Plan):
    methods: Annotated[Methods, Field(min_length=1)] = ("selfplay",)
    replicates: Annotated[int, Field(ge=1, le=MAX_POOL)] = 1
    episodes: Annotated[int, Field(ge=1, le=MAX_EPISODES)] = 20
    """Fixed seeds on which each teammate meets each test partner."""
    solo_pilots: Annotated[int, Field(ge=0, le=MAX_POOL)] = 0
    """How many pilots with human limits, and how many without, are compared with people."""
    pools: Pools = Pools()

    @model_validator(mode="after")
    def _check_methods(self) -> Self:
        for names in (self.methods, self.pools.test_methods):
            if len(set(names)) < len(names):
                raise ValueError(f"a method is named twice in {', '.join(names)}")
        for name in (*self.methods, *self.pools.test_methods, *["ccp"] * bool(self.solo_pilots)):
            method_for(name, self.game)
        return self
