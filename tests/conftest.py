import os
from pathlib import Path

import matplotlib
import pytest
from hypothesis import HealthCheck, settings

matplotlib.use("Agg")

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    max_examples=40,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def outside_data():
    """A directory of other people's data, which the course may be checked on but does not ship."""
    directory = Path(os.environ.get("MLCOURSE_TEST_DATA", ""))
    if not (directory / "points").is_dir():
        pytest.skip("needs outside data: set MLCOURSE_TEST_DATA (see docs/authoring.md)")
    return directory
