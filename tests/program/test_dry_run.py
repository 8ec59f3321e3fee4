"""What a dry run foresees, and the refusal of a job that cannot fit."""
import re
from pathlib import Path

import pytest

from support import IS_SANITIZED, command, launch, refusal, simulate, winnow, write_columns


def expected_megabytes(done):
    return float(re.search(r"Expected peak memory: (\d+) MB", done.stdout)[1])


def test_it_says_who_is_dropped_and_how_teams_form_and_writes_nothing(small):
    write_columns("few.csv", y=["NA", *range(299)])
    before = set(Path().iterdir())
    done = winnow("fit", *small[:2], "--pheno", "few.csv", "--dry-run", "--shards", 2, ranks=2)
    assert "299 individuals" in done.stdout and "31 " in done.stdout
    assert "1 team for 4 jobs; the first has 2 marker shards" in done.stdout
    assert set(Path().iterdir()) == before


@pytest.mark.skipif(IS_SANITIZED, reason="the sanitizers take memory")
@pytest.mark.parametrize("job", ["scan", "fit --iterations 100", "fit --model lasso --tune bic",
                                 "fit --model bayes-ridge --iterations 20"])
def test_the_peak_memory_is_within_a_fifth_of_what_it_expects(job):
    words = [*job.split(), *simulate("sim", individuals=3001, markers=40_000, qtl=5)]
    peak = int(launch(["time", "-f", "%M", *command(*words)]).stderr.split()[-1]) * 1024 / 1e6
    assert expected_megabytes(winnow(*words, "--dry-run")) == pytest.approx(peak, rel=0.2)


def test_a_job_that_cannot_fit_is_told_how_many_ranks_it_needs():
    words = ["fit", *simulate("sim", individuals=20_000, markers=20_000, qtl=5), "--iterations", 10]
    granted = ["--memory", int(expected_megabytes(winnow(*words, "--dry-run"))) - 30]
    assert "it needs 2 ranks" in refusal(*words, *granted)
    winnow(*words, *granted, "--dry-run", ranks=2)
    assert "more ranks would not help" in refusal(*words, "--memory", 5)


def test_slurm_s_grant_is_the_memory_and_the_cores_that_there_are(small, monkeypatch):
    monkeypatch.setenv("SLURM_MEM_PER_CPU", "1000")
    monkeypatch.setenv("SLURM_CPUS_ON_NODE", "1")
    said = winnow("fit", *small, "--dry-run").stdout
    assert "of 1,049 MB that it may take" in said and "1 rank x 1 thread;" in said
