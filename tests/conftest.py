import os
import signal
from collections.abc import Iterator
from pathlib import Path

import pytest
from hypothesis import settings

from ocrfast import _core

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.register_profile("fuzz", derandomize=False, deadline=None, max_examples=5000)
settings.load_profile("seeded")

# A shell starts a background job with SIGINT ignored, which would disable the Ctrl-C tests.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(params=_core.get_supported_isas())
def isa(request: pytest.FixtureRequest) -> Iterator[str]:
    """Repeats a test on every ISA that the CPU supports."""
    initial_isa = _core.isa()
    _core.set_active_isa(request.param)
    yield request.param
    _core.set_active_isa(initial_isa)


@pytest.fixture(scope="session")
def data_directory() -> Path:
    """The directory of the benchmark data sets, which are not part of the repository."""
    if "OCRFAST_DATA" not in os.environ:
        pytest.skip("OCRFAST_DATA is not set")
    return Path(os.environ["OCRFAST_DATA"])


@pytest.fixture(scope="session")
def repository_root() -> Path:
    return Path(__file__).resolve().parents[1]
