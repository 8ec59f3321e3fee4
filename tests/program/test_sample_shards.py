"""Dividing the individuals, or holding one copy for several ranks, changes no byte."""
import re
from pathlib import Path

import numpy as np
import pytest

from support import (MPIRUN, command, launch, mostly_long, read_calls, read_trait, refusal,
                     simulate, stored, table_bytes, winnow, write_columns, write_geno, write_plink)


@pytest.fixture
def data():
    """Few of the first individuals' calls are missing, and many of the last ones'. The rows and the
    candidates fill 3 and 2 tiles."""
    simulate("sim", individuals=1001, markers=403, chromosomes=2, qtl=4, covariates=1, group_size=6)
    calls, y = read_calls("sim"), read_trait("sim")
    rng = np.random.default_rng(9)
    calls[rng.random(calls.shape) < np.repeat([0, 0.01, 0.1], [400, 301, 300])[:, None]] = np.nan
    bim = [line.split() for line in Path("sim.bim").read_text().splitlines()]
    traits = {"y": y, "z": y + rng.normal(size=1001), "case": (y > 0) * 1}
    write_columns("y.csv", **{name: ["NA" if at % 10 < 3 else value for at, value in enumerate(own)]
                              for name, own in traits.items()}, cage=np.arange(1001) // 20)
    return [*write_plink("sim", calls, bim), "--pheno", "y.csv", "--covar", "sim.covar.csv"]


def assert_same(verb, words, grids):
    winnow(verb, *words, "--threads", 1, "--out", "one")
    for ranks, markers, samples in grids:
        done = winnow(verb, *words, "--shards", markers, "--sample-shards", samples, "--threads", 2,
                      "--out", "many", ranks=ranks)
        assert f"x {samples} sample shards" in done.stdout
        assert table_bytes("many") == table_bytes("one"), (ranks, markers, samples)
        assert list(stored("many", "inputs/checksum")) == list(stored("one", "inputs/checksum"))


@pytest.mark.parametrize("model", mostly_long(["spike-slab", "bayes-r"]))
def test_every_grid(data, model):
    assert_same("fit", [*data, "--trait", "y", "--model", model, "--iterations", 60, "--chains", 2],
                [(3, 1, 3), (4, 2, 2), (4, 1, 2), (6, 1, 2)][:4 if model == "spike-slab" else 2])


@pytest.mark.parametrize("options", mostly_long([
    "fit --trait y --model bayes-lasso --random cage --init vb --iterations 30",
    "fit --trait y --method vb --screen 50 --permutations 19 --assume-unrelated",
    "fit --trait y,z --joint --model sparse-group-spike-slab --groups sim.groups.csv "
    "--iterations 40",
    "fit --trait case --family binomial --iterations 30",
    "fit --trait case --model lasso --lambda 0.03", "fit --trait y --model stepwise",
    "cv --trait y --model bayes-ridge,lasso --folds 2 --iterations 20"]))
def test_every_kind_of_fit(data, options):
    verb, *options = options.split()
    assert_same(verb, [*data, *options], [(2, 1, 2)])


def test_many_individuals_markers_and_visits():
    words = simulate("sim", individuals=25_003, markers=1100, missing_rate=0.002, qtl=3, traits=2)
    for options in [["--trait", "trait1"], ["--trait", "all", "--joint"]]:
        assert_same("fit", [*words, *options, "--iterations", 12, "--chains", 1], [(2, 1, 2)])
    done = winnow("fit", *words, "--trait", "trait1", "--chains", 1, "--dry-run", ranks=2)
    assert "1 marker shard x 2 sample shards, as ranks outnumber jobs" in done.stdout
    curves = simulate("sim", individuals=531, markers=100, visits=4, qtl=2)
    assert_same("fit", [*curves, "--time", "time", "--iterations", 30], [(2, 1, 2)])


def test_what_needs_whole_columns_gets_marker_shards(data):
    words = ["scan", *data, "--trait", "y", "--sample-shards", 2]
    assert "2 marker shards x 1 sample shard" in winnow(*words, ranks=2).stdout
    assert "does not divide the 3 ranks" in refusal(*words, ranks=3)
    assert "needs 4 ranks" in refusal(*words, "--shards", 2, ranks=2)


def test_a_rank_reads_little_beyond_its_individuals():
    words = simulate("sim", individuals=4096, markers=512)
    trace = ["strace", "-ff", "-y", "-e", "trace=pread64", "-o", "trace"]
    launch([*MPIRUN, "-np", "4", *trace,
            *command("fit", *words, "--sample-shards=4", "--iterations=5", "--chains=1")])
    amounts = [sum(map(int, re.findall(r"sim\.bed>.* = (\d+)$", path.read_text(), re.M)))
               for path in Path().glob("trace.*")]
    assert 0.25 < max(amounts) / Path("sim.bed").stat().st_size < 0.5


@pytest.mark.parametrize("missing_rate, marker_bytes", [(0, 8), (0.001, 16)])
def test_the_residual_travels_once_a_sweep_and_the_result_counts_it(missing_rate, marker_bytes):
    words = simulate("sim", individuals=20_000, markers=2000, qtl=3, missing_rate=missing_rate)

    def bytes_sent(sweeps):
        winnow("fit", *words, "--chains", 1, "--sampler", "plain", "--iterations", sweeps,
               "--burn-in", 50, "--sample-shards", 2, ranks=2)
        return stored("winnow", "timing/bytes")[1]

    least = 8 * 20_000 + marker_bytes * 2000
    assert least < (bytes_sent(200) - bytes_sent(100)) / 100 < 1.1 * least
    for name in ["scoring", "deciding", "updating", "communicating", "messages"]:
        assert min(stored("winnow", f"timing/{name}")) > 0


@pytest.mark.parametrize("kind", ["calls", "dosages"])
def test_neighbours_hold_one_copy_where_two_would_not_fit(kind):
    words = simulate("sim", individuals=16_001 if kind == "calls" else 1501, missing_rate=0.01,
                     markers=6000 if kind == "calls" else 1200, qtl=3)
    if kind == "dosages":
        words[:2] = ["--geno", write_geno("dosages.csv", read_calls("sim") / 3)]
    words = ["fit", *words, "--iterations", 10, "--threads", 1]
    winnow(*words, "--out", "one")
    expected = re.search(r"memory: (\d+) MB", winnow(*words, "--dry-run", ranks=2).stdout)[1]
    done = winnow(*words, "--memory", int(expected) - 3, ranks=2)
    assert "2 teams" in done.stdout and "2 ranks of a node hold their genotypes once" in done.stdout
    assert table_bytes("winnow") == table_bytes("one")
    assert list(stored("winnow", "inputs/checksum")) == list(stored("one", "inputs/checksum"))
