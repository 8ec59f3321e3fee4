"""A long study: are probabilities, the FDR and intervals right over many simulated traits?"""
import os

import numpy as np
import pytest

from support import column, rows, simulate, winnow

pytestmark = pytest.mark.skipif("WINNOW_LONG_TESTS" not in os.environ,
                                reason="run scripts/test --long")
DATA_SETS = 10
TRAITS = 40


def study(qtl):
    """Each trait's region PIPs, selections, truths and heritability interval."""
    for seed in range(DATA_SETS):
        data = simulate("sim", individuals=600, markers=2000, qtl=qtl, traits=TRAITS, seed=seed,
                        covariates=1, missing_rate=0.01)
        winnow("fit", *data, "--trait", "all", "--fdr", 0.1)
        sizes, pips, selected = (column("winnow.regions.tsv", name).reshape(TRAITS, -1)
                                 for name in ["n_markers", "pip", "selected"])
        real = np.zeros_like(pips)
        for row in rows("sim.truth.tsv"):
            trait = int(row["trait"][5:]) - 1
            real[trait, np.searchsorted(sizes[trait].cumsum(), int(row["marker"][3:]))] = 1
        intervals = [(float(row["lower"]), float(row["upper"]))
                     for row in rows("winnow.parameters.tsv") if row["parameter"] == "heritability"]
        yield from zip(pips, selected, real, intervals)


def mean_and_error(values):
    return np.mean(values), np.std(values) / np.sqrt(len(values))


def test_regions_and_heritability_are_calibrated():
    traits = list(study(qtl=10))
    false_share, error = mean_and_error(
        [selected @ (1 - real) / max(selected.sum(), 1) for _, selected, real, _ in traits])
    pips, _, real, bounds = map(np.concatenate, zip(*traits))
    intervals = bounds.reshape(-1, 2)
    coverage, coverage_error = mean_and_error((intervals[:, 0] < 0.5) & (0.5 < intervals[:, 1]))
    print(f"false discoveries {false_share:.3f} +- {error:.3f}, coverage {coverage:.3f}")
    assert false_share < 0.1 + 3 * error
    assert coverage > 0.95 - 3 * coverage_error
    for low, high in [(0.1, 0.5), (0.5, 0.9), (0.9, 1)]:
        band = (low < pips) & (pips <= high)
        print(f"PIP {low} to {high}: mean {pips[band].mean():.3f}, real {real[band].mean():.3f}")
        assert real[band].mean() == pytest.approx(pips[band].mean(), abs=0.05)


def test_noise_seldom_gives_a_qtl():
    share, error = mean_and_error([selected.any() for _, selected, _, _ in study(qtl=0)])
    print(f"traits with a false QTL {share:.3f}")
    assert share < 0.1 + 3 * error
