"""`jax.jit` with the compiler settings that suit long loops of small kernels."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar

import jax

Result = TypeVar("Result")

# Level 1 compiles a third faster and runs as fast; full-width vectors gain a tenth where the processor has them.
CPU_OPTIONS = {"xla_backend_optimization_level": 1, "xla_cpu_prefer_vector_width": 512}


def compiled(*static: str) -> Callable[[Callable[..., Result]], Callable[..., Result]]:
    """For functions that the host calls, with NumPy or JAX arrays. `static` names the hashable arguments."""

    def decorate(function: Callable[..., Result]) -> Callable[..., Result]:
        # Put off until the first call, since asking for the backend starts it.
        @functools.cache
        def jitted() -> Any:
            options = CPU_OPTIONS if jax.default_backend() == "cpu" else None
            return jax.jit(function, static_argnames=static, compiler_options=options)

        @functools.wraps(function)
        def call(*arguments: Any, **keywords: Any) -> Result:
            return jitted()(*arguments, **keywords)

        return call

    return decorate
