import pytest

from support import simulate


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def small():
    """Input options for sim.*, whose counts divide by nothing."""
    return simulate("sim", individuals=331, markers=1237, chromosomes=3, qtl=6,
                    missing_rate=0.01, covariates=2)
