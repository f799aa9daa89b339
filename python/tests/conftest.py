import os
from collections.abc import Iterator
from pathlib import Path

import pytest

import processes


@pytest.fixture(scope="session", autouse=True)
def _settings(tmp_path_factory: pytest.TempPathFactory) -> Iterator[None]:
    """Keeps the daemons small, and away from the user's own cache and settings."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("SLIDED_")]:
            patch.delenv(name)
        patch.setenv("SLIDED_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("SLIDED_THREADS", "2")
        patch.setenv("SLIDED_MEMORY", "512MiB")
        yield


@pytest.fixture
def daemon(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Iterator[processes.Daemon]:
    """An ordinary daemon, whose jobs a test can count."""
    with processes.serve(tmp_path) as daemon:
        monkeypatch.setenv("SLIDED_TOKEN", processes.TOKEN)
        yield daemon
