import os
import tempfile

from hypothesis import settings

# One thread, as in a training job: results then match a job's bit for bit, and parallel tests do not fight.
os.environ["PJRT_NPROC"] = "1"

# Compiling is most of the tests' time. These flags halve it, and the code that they give is only slower.
os.environ["XLA_FLAGS"] = "--xla_cpu_use_fusion_emitters=false --xla_cpu_parallel_codegen_split_count=1"
# Every process that the tests start shares this cache, which ends with them.
if "JAX_COMPILATION_CACHE_DIR" not in os.environ:
    cache = tempfile.TemporaryDirectory(prefix="teamplay-tests")
    os.environ |= {"JAX_COMPILATION_CACHE_DIR": cache.name, "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS": "0.2"}

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")
