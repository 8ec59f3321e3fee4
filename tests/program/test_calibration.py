"""A long study: are probabilities, the FDR and intervals right over many simulated traits?"""

import numpy as np
import pytest

from support import (SHRINKAGE, column, long_study, read_calls, read_trait, rows, simulate, winnow,
                     write_columns)

pytestmark = long_study
DATA_SETS = 10
TRAITS = 40


def study(qtl, *options, data_sets=DATA_SETS):
    """Each trait's region PIPs, selections, truths and heritability interval."""
    for seed in range(data_sets):
        data = simulate("sim", individuals=600, markers=2000, qtl=qtl, traits=TRAITS, seed=seed,
                        covariates=1, missing_rate=0.01)
        winnow("fit", *data, "--trait", "all", "--fdr", 0.1, *options)
        sizes, pips, selected = (column("winnow.regions.tsv", name).reshape(TRAITS, -1)
                                 for name in ["n_markers", "pip", "selected"])
        real = np.zeros_like(pips)
        for row in rows("sim.truth.tsv"):
            trait = int(row["trait"][5:]) - 1
            real[trait, np.searchsorted(sizes[trait].cumsum(), int(row["marker"][3:]))] = 1
        intervals = [[float(row[name].replace("NA", "nan")) for name in ["lower", "upper"]]
                     for row in rows("winnow.parameters.tsv") if row["parameter"] == "heritability"]
        yield from zip(pips, selected, real, intervals)


def mean_and_error(values):
    return np.mean(values), np.std(values) / np.sqrt(len(values))


def false_discoveries(traits):
    return mean_and_error(
        [selected @ (1 - real) / max(selected.sum(), 1) for _, selected, real, _ in traits])


def test_regions_and_heritability_are_calibrated():
    traits = list(study(qtl=10))
    false_share, error = false_discoveries(traits)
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


OTHERS = {"--method=vb": DATA_SETS, "--model=bayes-r": 2}


@pytest.mark.parametrize("option", OTHERS)
def test_other_qtl_lists_hold_their_level(option):
    traits = list(study(10, option, data_sets=OTHERS[option]))
    false_share, error = false_discoveries(traits)
    found = np.mean([selected @ real for _, selected, real, _ in traits])
    print(f"{option}: false discoveries {false_share:.3f} +- {error:.3f}, {found:.1f} true ones")
    assert false_share < 0.1 + 3 * error


@pytest.mark.parametrize("option", ["--method=gibbs", *OTHERS])
def test_noise_seldom_gives_a_qtl(option):
    length = ["--iterations", 5000] * (option == "--model=bayes-r")  # it settles slowly on noise
    traits = study(0, option, *length, data_sets=OTHERS.get(option, DATA_SETS))
    share, error = mean_and_error([selected.any() for _, selected, _, _ in traits])
    print(f"{option}: traits with a false QTL {share:.3f}")
    assert share < 0.1 + 3 * error


@pytest.mark.parametrize("model", [*SHRINKAGE, "bayes-r"])
def test_candidates_have_intervals_that_cover_their_genetic_values(model):
    coverages = []
    for seed in range(12):
        data = simulate("sim", individuals=900, markers=2000, qtl=300, seed=seed)
        calls = read_calls("sim")[:, [int(row["marker"][3:]) - 1 for row in rows("sim.truth.tsv")]]
        truth = (calls - calls[:600].mean(axis=0)) @ column("sim.truth.tsv", "effect")
        write_columns("some.csv", y=read_trait("sim")[:600])
        winnow("fit", *data[:2], "--pheno", "some.csv", "--model", model)
        errors = column("winnow.predictions.tsv", "genetic_value") - truth
        coverages.append(
            np.mean((abs(errors) < 1.96 * column("winnow.predictions.tsv", "sd"))[600:]))
    coverage, error = mean_and_error(coverages)
    print(f"{model}: coverage {coverage:.3f} +- {error:.3f}")
    assert coverage == pytest.approx(0.95, abs=0.03)
