import os

from hypothesis import settings

# One thread, as in a training job: results then match a job's bit for bit, and parallel tests do not fight.
os.environ["PJRT_NPROC"] = "1"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")
