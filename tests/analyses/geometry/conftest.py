import pytest


@pytest.fixture
def one_fold(monkeypatch):
    """Saves time in the tests that do not look at the verdict."""
    monkeypatch.setattr("daskmux.analyses.geometry.hidden_edges.ENOUGH_HIDDEN", 1)
