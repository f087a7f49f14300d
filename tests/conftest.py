import signal

import pytest


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty folder, which is the working directory."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture(autouse=True, scope="session")
def interruptible():
    """A shell starts its background jobs with Ctrl-C ignored, and some tests wait for it."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
