"""Pairs of markers: their scan, and their place in every kind of fit."""
import itertools
from pathlib import Path

import numpy as np
import pytest
from scipy import special, stats

from support import (Study, centred, column, least_squares, long_study, parameter, read_calls,
                     refusal, residuals, rows, simulate, stored, winnow, write_columns, write_plink)
from test_scan import logistic


def listed(prefix):
    return list(zip(stored(prefix, "pairs/index_1") - 1, stored(prefix, "pairs/index_2") - 1))


def with_product(study, pair):
    return np.c_[study.fixed, study.x[:, pair], study.x[:, pair].prod(axis=1)]


@pytest.mark.parametrize("variant", ["complete", "missing", "weights", "dosages"])
def test_the_pair_scan_is_least_squares(variant):
    study = Study(markers=30, missing_rate=0 if variant == "complete" else 0.05, pairs=1)
    if variant == "dosages":
        study.as_dosages()
    weights = study.weights if variant == "weights" else None
    words = [
        "scan", *study.words(), "--epistasis", *(["--weights", "w"] if variant == "weights" else [])
    ]
    winnow(*words)
    testable = [pair for pair in itertools.combinations(range(30), 2)
                if np.linalg.matrix_rank(with_product(study, pair), 1e-6) == 5]
    assert sorted(listed("winnow-scan")) == testable and len(testable) > 400
    ours = np.c_[tuple(stored("winnow-scan", f"pairs/{name}") for name in ["effect", "sd", "p"])]
    for pair, own in zip(listed("winnow-scan"), ours):
        effects, errors, _ = least_squares(with_product(study, pair), study.y, weights)
        p = 2 * stats.t.sf(abs(effects[-1] / errors[-1]), 211 - 5)
        assert own == pytest.approx([effects[-1], errors[-1], p], rel=1e-8, abs=1e-11)
    winnow(*words, "--pairs", 7, "--out", "best")
    assert rows("best.pairs.tsv") == rows("winnow-scan.pairs.tsv")[:7]


def test_a_binary_trait_s_pairs_are_tested_by_logistic_regression():
    study = Study(individuals=400, markers=30, missing_rate=0, pairs=1)
    winnow("scan", *study.words(status=study.cases), "--epistasis", "--pairs", 20)
    ours = [
        row for row in zip(listed("winnow-scan"), rows("winnow-scan.pairs.tsv"))
        if row[1]["firth"] == "0"
    ]
    assert len(ours) > 5
    for pair, row in ours:
        assert (float(row["effect"]), float(row["sd"])) == pytest.approx(
            logistic(with_product(study, pair), study.cases)[:2], rel=1e-6)


def planted(markers):
    """Options for the simulated files, and for a copy in which half the alleles are swapped."""
    data = simulate("sim", individuals=700, markers=markers, qtl=3, pairs=2, heritability=0.25,
                    pair_heritability=0.35, missing_rate=0.005, seed=4)
    calls = read_calls("sim")
    calls[:, ::2] = 2 - calls[:, ::2]
    bim = [line.split() for line in Path("sim.bim").read_text().splitlines()]
    for words in bim[::2]:
        words[4:] = words[:3:-1]
    return data, [*write_plink("swapped", calls, bim), *data[2:]]


def true_pairs():
    return [(int(row["marker_1"][3:]) - 1, int(row["marker_2"][3:]) - 1)
            for row in rows("sim.truth_pairs.tsv")]


def assert_found(prefix, among):
    """Up to markers in tight linkage."""
    x = centred(read_calls("sim"))
    for pair in true_pairs():
        likeness = [abs(np.corrcoef(x[:, pair].prod(axis=1), x[:, other].prod(axis=1))[0, 1])
                    for other in listed(prefix)[:among]]
        assert max(likeness) > 0.9


def test_simulated_pairs_have_their_stated_effects():
    simulate("sim", individuals=20_000, markers=40, qtl=2, pairs=3, heritability=0.3)
    x = centred(read_calls("sim"))
    y = np.loadtxt("sim.pheno.csv", delimiter=",", skiprows=1, usecols=1)
    products = np.array([x[:, pair].prod(axis=1) for pair in true_pairs()]).T
    effects, errors, squares = least_squares(np.c_[products, np.ones(len(y)), x[:, [
        int(row["marker"][3:]) - 1 for row in rows("sim.truth.tsv")]]], y)
    assert np.all(np.abs(effects[:3] - column("sim.truth_pairs.tsv", "effect")) < 4 * errors[:3])
    assert squares / len(y) == pytest.approx(0.5, abs=0.02)


def test_the_scan_finds_planted_pairs_whichever_allele_is_counted():
    data, swapped = planted(700)
    winnow("scan", *data, "--epistasis")
    winnow("scan", *swapped, "--epistasis", "--out", "other")
    assert_found("winnow-scan", np.sum(stored("winnow-scan", "pairs/p_bonferroni") < 0.05))
    assert stored("other", "pairs/lod") == pytest.approx(stored("winnow-scan", "pairs/lod"))
    assert stored("other", "traits/pairs_tested") > 0.99 * 700 * 699 / 2


@pytest.mark.parametrize("markers", [60, 400])
@pytest.mark.parametrize("options", [
    "--iterations 600", "--method vb", "--model lasso --tune ebic", "--model stepwise",
    "--model extended-lasso --method vb", "--model bayes-r --iterations 150 --chains 1 --init zero"
])
def test_fits_find_planted_pairs_and_predict_from_them(options, markers):
    data, swapped = planted(markers)
    winnow("fit", *swapped, "--epistasis", *options.split())
    assert_found("winnow", 12)
    fitted = column("winnow.predictions.tsv", "genetic_value")
    x = centred(read_calls("swapped"))
    products = x[:, np.array(listed("winnow"))].prod(axis=2) - stored("winnow", "pairs/mean")
    assert fitted == pytest.approx(x @ stored("winnow", "markers/effect")
                                   + products @ stored("winnow", "pairs/effect"), abs=1e-6)
    winnow("predict", "--fit", "winnow.h5", *data[:2])
    assert column("winnow-predict.predictions.tsv",
                  "genetic_value") == pytest.approx(fitted, abs=1e-6)
    assert not Path("winnow.score.tsv").exists()


def test_the_lasso_is_optimal_over_markers_and_pairs():
    study = Study(markers=25, pairs=2)
    winnow("fit", *study.words(), "--epistasis", "--model", "lasso", "--lambda", 0.1)
    pairs = list(itertools.combinations(range(25), 2))
    columns = centred(np.c_[study.x, study.x[:, pairs].prod(axis=2)])
    effects = np.r_[stored("winnow", "markers/effect"), np.zeros(len(pairs))]
    effects[[25 + pairs.index(pair)
             for pair in listed("winnow")]] = stored("winnow", "pairs/effect")
    scores = (columns / columns.std(axis=0)).T @ residuals(study.y - columns @ effects,
                                                           study.fixed) / 211
    assert len(listed("winnow")) > 5 and np.abs(scores).max() < 0.1 + 1e-7
    assert scores[effects != 0] == pytest.approx(0.1 * np.sign(effects[effects != 0]), abs=1e-7)


class Exact:
    """Four markers and their six pairs, on the scale of the priors."""

    def __init__(self):
        self.study = Study(individuals=60, markers=4, qtl=1, pairs=1, heritability=0.15,
                           pair_heritability=0.3)
        self.pairs = list(itertools.combinations(range(4), 2))
        columns = centred(np.c_[self.study.x, self.study.x[:, self.pairs].prod(axis=2)])
        self.x = residuals(columns / columns.std(axis=0), self.study.fixed)
        self.y = residuals(self.study.y, self.study.fixed)
        self.units = np.sqrt(self.y @ self.y / 58) / columns.std(axis=0)
        self.y /= np.sqrt(self.y @ self.y / 58)

    def evidence_and_means(self, ratios):
        covariance = np.eye(60) + self.x * ratios @ self.x.T
        solved = np.linalg.solve(covariance, self.y)
        return (-np.linalg.slogdet(covariance)[1] / 2 - 29.01 * np.log(0.01 + self.y @ solved / 2),
                ratios * (self.x.T @ solved) * self.units)

    def found(self, name):
        order = np.argsort([self.pairs.index(pair) for pair in listed("winnow")])
        return np.r_[stored("winnow", f"markers/{name}"), stored("winnow", f"pairs/{name}")[order]]


def test_spike_and_slab_matches_all_models_of_markers_and_pairs():
    exact = Exact()
    winnow("fit", *exact.study.words(), "--epistasis", "--iterations", 20_000,
           "--fix", "slab_variance_ratio=0.3,pair_slab_variance_ratio=0.1",
           "--prior", "inclusion_probability=1,1,pair_inclusion_probability=1,4")
    models = np.array(list(itertools.product([0, 1], repeat=10)))
    logs, means = zip(*(exact.evidence_and_means(model * np.repeat([0.3, 0.1], [4, 6]))
                        for model in models))
    mains, pairs = models[:, :4].sum(axis=1), models[:, 4:].sum(axis=1)
    masses = special.softmax(logs + special.betaln(1 + mains, 5 - mains) +
                             special.betaln(1 + pairs, 10 - pairs))
    assert exact.found("pip") == pytest.approx(masses @ models, abs=0.01)
    assert exact.found("effect") / exact.units == pytest.approx(masses @ means / exact.units,
                                                                abs=0.005)


def test_ridge_learns_one_ratio_for_markers_and_one_for_pairs():
    exact = Exact()
    winnow("fit", *exact.study.words(), "--epistasis", "--model", "bayes-ridge", "--iterations",
           40_000, "--prior", "variance_ratio=3,0.2,pair_variance_ratio=3,0.6")
    grid = np.array(list(itertools.product(np.logspace(-2.5, 1.5, 41), repeat=2)))
    logs, means = zip(*(exact.evidence_and_means(np.repeat(ratios, [4, 6])) for ratios in grid))
    masses = special.softmax(logs - np.sum(3 * np.log(grid) + [0.2, 0.6] / grid, axis=1))
    draws = [
        stored("winnow", f"posterior/{name}") for name in ["variance_ratio", "pair_variance_ratio"]
    ]
    assert [np.log(one).mean() for one in draws] == pytest.approx(masses @ np.log(grid), abs=0.012)
    assert exact.found("effect") / exact.units == pytest.approx(masses @ means / exact.units,
                                                                abs=0.005)


@long_study
def test_pairs_help_held_out_predictions_only_where_they_exist():
    data, _ = planted(400)
    words = ["cv", *data[:2], "--model", "spike-slab:vb,lasso", "--tune", "ebic", "--folds", 4]

    def correlations(*options):
        winnow(*words, *options)
        return np.array(
            [float(row["correlation"]) for row in rows("winnow-cv.cv.tsv") if row["fold"] == "all"])
    assert np.all(correlations(*data[2:], "--epistasis") > correlations(*data[2:]) + 0.1)
    write_columns("noise.csv", y=np.random.default_rng(1).normal(size=700))
    assert np.all(correlations("--pheno", "noise.csv", "--epistasis") < 0.1)


@pytest.mark.parametrize("markers", [100, 400])
@long_study
def test_models_that_keep_every_pair_do_not_drown_the_markers(markers):
    data = simulate("sim", individuals=300, markers=markers, qtl=10)
    words = ["cv", *data, "--model", "ridge,bayes-ridge:vb,adaptive-shrinkage:vb", "--tune", "aic",
             "--lambda-count", 20, "--folds", 3]
    winnow(*words, "--out", "without")
    winnow(*words, "--epistasis")
    assert np.all(
        column("winnow-cv.cv.tsv", "mse")[3::4] < 1.05 * column("without.cv.tsv", "mse")[3::4])


def test_candidates_get_the_values_that_predict_gives_them():
    data, _ = planted(40)
    values = [row["trait1"] for row in rows("sim.pheno.csv", ",")]
    write_columns("some.csv", y=[*values[:600], *["NA"] * 100])
    winnow("fit", *data[:2], "--pheno", "some.csv", "--epistasis", "--screen", 20, "--iterations",
           200)
    winnow("predict", "--fit", "winnow.h5", *data[:2])
    assert column("winnow-predict.predictions.tsv", "genetic_value") == pytest.approx(
        column("winnow.predictions.tsv", "genetic_value"), abs=1e-6)
    assert parameter("winnow", "pair_n_included") >= 0


def test_more_pairs_than_can_be_held_are_refused():
    wide = simulate("wide", individuals=300, markers=4000)
    assert "at most 5000000" in refusal("fit", *wide, "--epistasis", "--pairs", "all", ranks=2)
    vast = simulate("vast", individuals=400, markers=400_000)
    assert "--screen" in refusal("fit", *vast, "--epistasis", "--model", "lasso")
    one = simulate("one", individuals=50, markers=1, qtl=1)
    for verb in ["fit", "scan"]:
        assert "--epistasis" in refusal(verb, *one, "--epistasis")
