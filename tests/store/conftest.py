import pytest


@pytest.fixture
def store(tmp_path):
    return tmp_path / "toy.zarr"


@pytest.fixture
def log(tmp_path):
    return tmp_path / "calls.log"
