import gc

from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# As the command does. A long run holds millions of nodes, which every full collection would walk.
gc.set_threshold(500_000, 20, 100)
