"""Permutation tests against enumeration, and the guard against related individuals."""
import itertools
import shutil

import h5py
import numpy as np
import pytest
from scipy import optimize, stats

from populations import as_columns, cross, families, family_traits, write_genotypes
from support import (DATA, Study, centred, column, long_study, mostly_long, needs_real_data,
                     read_trait, real_data, refusal, residuals, rows, stored, table_bytes, winnow,
                     write_columns, write_geno, write_table)

FREELY = ["--assume-unrelated", "--out", "run"]


def maxima(prefix, units="markers", trait=None):
    chosen = stored(prefix, "permutations/units") == units.encode()
    if trait:
        chosen &= stored(prefix, "permutations/trait") == trait.encode()
    return stored(prefix, "permutations/maximum")[chosen]


def claim(prefix, trait, units="markers", level=0.05):
    found, = [row for row in rows(f"{prefix}.significance.tsv")
              if (row["trait"], row["units"], float(row["level"])) == (trait, units, level)
              and row["method"].startswith("permutation")]
    return found


def orders(strata):
    return [list(order) for order in itertools.permutations(range(len(strata)))
            if np.array_equal(strata[list(order)], strata)]


def lods(x, traits, fixed):
    """By refitting: markers by traits."""
    def squares(columns):
        return np.sum(residuals(traits, columns) ** 2, axis=0)
    return np.array([len(x) / 2 * np.log10(squares(fixed) / squares(np.c_[fixed, marker]))
                     for marker in x.T])


def assert_drawn_from(found, possible, tolerance=1e-8):
    nearest = np.array([possible[np.argmin(abs(possible - one))] for one in found])
    assert found == pytest.approx(nearest, rel=tolerance)
    assert abs(found.mean() - possible.mean()) <= 4 * possible.std() / np.sqrt(len(found)) + 1e-9


def assert_exact(observed, possible, count):
    assert stored("run", "markers/permutation_statistic") == pytest.approx(observed, rel=1e-6)
    assert_drawn_from(maxima("run")[:300], possible, 1e-5)
    exact = np.mean(possible >= observed[:, None] * (1 - 1e-9), axis=1)
    errors = abs(stored("run", "markers/p_adjusted") - exact)
    assert np.all(errors <= 4 * np.sqrt(exact * (1 - exact) / count) + 1 / count)


SEVEN = np.array([[0, 1, 2, 1, 0, 2, 2], [1, 1, 0, 2, np.nan, 0, 1], [2, 0, 0, 1, 1, 0, 2],
                  [0, 0, 1, 2, 2, 1, 0]]).T
Y = np.array([0.1, 1.3, 2.9, 0.8, -0.7, 1.9, 2.2])


@pytest.mark.parametrize("case", ["plain", "binary", "covariate", "weights", "strata", "dosages"])
def test_a_scan_converges_to_the_enumeration(case):
    calls = SEVEN + (case == "dosages") * np.arange(28).reshape(7, 4) / 100
    y = 1.0 * (Y > 1) if case == "binary" else Y
    covariate = np.array([3, 1, 4, 1, 5, 9, 2.0])
    weights = covariate if case == "weights" else np.ones(7)
    strata = np.array([0, 1, 0, 0, 1, 0, 1]) * (case == "strata")
    options = {"covariate": ["--covar-name", "c"], "weights": ["--weights", "c"],
               "strata": ["--within", "s"]}.get(case, [])
    winnow("scan", "--geno", write_geno("geno.csv", calls), "--trait", "y", *options, *FREELY,
           "--pheno", write_columns("pheno.csv", y=y, c=covariate, s=strata),
           "--permutations", 20000)
    roots = np.sqrt(weights)[:, None]
    fixed = roots * np.c_[np.ones(7), strata, covariate * (case == "covariate")]
    left = residuals(roots[:, 0] * y, fixed)
    x = roots * centred(calls)
    assert_exact(lods(x, left[:, None], fixed)[:, 0],
                 lods(x, left[orders(strata)].T, fixed).max(axis=0), 20000)


def inverse_root(kinship, y):
    """Of the null's covariance, by REML; both are centred."""
    values, vectors = np.linalg.eigh(kinship / np.mean(np.diag(kinship)))

    def deviance(exponent):
        variances = 1 + 10 ** exponent * values
        return np.log(variances).sum() + (len(y) - 1) * np.log((vectors.T @ y)**2 @ (1 / variances))
    best = optimize.minimize_scalar(deviance, bounds=(-5.25, 5.25), options={"xatol": 1e-9}).x
    assert abs(best) < 4
    return vectors / np.sqrt(1 + 10 ** best * values) @ vectors.T


def test_a_mixed_scan_permutes_whitened_residuals():
    x, y = centred(SEVEN), Y + SEVEN[:, [2, 3]] @ [-1, 0]
    winnow("scan", *write_genotypes(SEVEN, 2), "--pheno", write_columns("pheno.csv", y=y),
           "--kinship", "--permutations", 20000, "--out", "run")
    root = inverse_root(x @ x.T, y - y.mean())
    every = lods(root @ x, (root @ y)[orders(np.zeros(7))].T, np.ones((7, 1)))
    assert_exact(every[:, 0], every.max(axis=0), 20000)


FITS = ["--method vb", "--method vb --model bayes-lasso", "--method vb --epistasis --screen 5",
        "--iterations 60 --chains 1", "--model bayes-ridge --iterations 60 --chains 1",
        "--model lasso --tune bic", "--model adaptive-lasso --tune bic", "--model ridge --tune bic",
        "--model sparse-group-lasso --groups groups.csv --tune bic", "--model ols --screen 2",
        "--model stepwise --tune aic", "--model lasso --family binomial --tune bic"]


@pytest.mark.parametrize("options", FITS)
def test_a_replicate_is_the_fit_of_a_permuted_trait(options):
    rng = np.random.default_rng(4)
    calls = rng.uniform(0, 2, (30, 12)).round(3)
    # Only the first stratum has values that differ, so there are 24 permuted traits.
    strata = np.r_[[0] * 4, [1] * 13, [2] * 13]
    y = np.r_[0.3, -1.2, 2.5, 0.9, [1] * 13, [0] * 13]
    if "binomial" in options:
        strata, y = np.r_[[0] * 8, [1] * 22], np.r_[0, 1, 1, 0, 0, 0, 0, 0, [0] * 22]
        calls, strata, y = calls[:8], strata[:8], y[:8]
    write_table("groups.csv", ["marker", "group"], [[f"snp{at + 1}", at % 5] for at in range(12)])
    moving = np.count_nonzero(strata == 0)
    traits = np.array([[*order, *y[moving:]]
                       for order in set(itertools.permutations(y[:moving]))]).T
    words = ["fit", "--geno", write_geno("geno.csv", calls), *options.split(), "--assume-unrelated",
             *["--within", "s"] * (strata.max() > 0), "--pheno"]
    winnow(*words, write_columns("all.csv", **as_columns(traits), s=strata), "--out", "all",
           "--trait", ",".join(as_columns(traits)), "--permutations", 1, "--level", 0.5)
    winnow(*words, write_columns("one.csv", y=y, s=strata), "--trait", "y", "--out", "run",
           "--permutations", 60)
    possible = np.nanmax(stored("all", "markers/permutation_statistic").reshape(-1, 12), axis=1)
    if "epistasis" in options:
        for trait, statistic in zip(stored("all", "pairs/trait"),
                                    stored("all", "pairs/permutation_statistic")):
            possible[int(trait[1:])] = max(possible[int(trait[1:])], statistic)
    assert len(set(possible.round(6))) > 5
    assert_drawn_from(maxima("run"), possible, 1e-4)


def test_the_lasso_s_statistic_is_where_a_marker_enters():
    study = Study()
    for options in [[], ["--lambda", 0.01]]:
        winnow("fit", *study.words(), "--model", "lasso", "--permutations", 19, *FREELY, *options)
        entries = stored("run", "markers/permutation_statistic")
        left = residuals(study.y, study.fixed)
        sd = np.sqrt(left @ left / (len(left) - 2))
        assert entries.max() == pytest.approx(
            abs(study.x.T @ left / study.x.std(axis=0)).max() / len(left) / sd, rel=1e-9)
        fifth = np.argsort(-entries)[4]
        for factor, is_in in [(0.999, True), (1.06, False)]:
            winnow("fit", *study.words(), "--model", "lasso", "--lambda",
                   factor * sd * entries[fifth])
            assert (column("winnow.markers.tsv", "effect")[fifth] != 0) == is_in


def test_the_pair_scan_s_replicates_are_pair_scans():
    calls = np.random.default_rng(1).integers(0, 3, (7, 3)) * 1.0
    winnow("scan", *write_genotypes(calls, 1), "--pheno", write_columns("pheno.csv", y=Y),
           "--epistasis", "--permutations", 200, *FREELY)
    x, traits = centred(calls), Y[orders(np.zeros(7))].T
    pairs = np.vstack([lods(x[:, [i]] * x[:, [j]], traits, np.c_[np.ones(7), x[:, [i, j]]])
                       for i, j in [(0, 1), (0, 2), (1, 2)]])
    assert_drawn_from(maxima("run", "pairs"), pairs.max(axis=0), 1e-6)
    assert stored("run", "pairs/permutation_statistic") == pytest.approx(-np.sort(-pairs[:, 0]))


def threshold_as_p(calls, y):
    winnow("scan", *write_genotypes(calls, 1), "--pheno", write_columns("pheno.csv", y=y),
           "--permutations", 20000, *FREELY)
    share = 1 - 10 ** (-2 * float(claim("run", "y")["threshold"]) / len(y))
    return stats.beta.sf(share, 0.5, (len(y) - 2) / 2)


def test_thresholds_lie_where_theory_puts_them():
    rng = np.random.default_rng(2)
    y, independent = rng.normal(size=400), rng.binomial(2, 0.4, (400, 200)) * 1.0
    alone = threshold_as_p(independent, y)
    assert alone == pytest.approx(1 - 0.95 ** (1 / 200), rel=0.12)
    assert threshold_as_p(np.repeat(independent, 2, axis=1), y) == alone
    assert threshold_as_p(cross(rng, 400, 200, 4), y) > 2 * 0.05 / 200


@pytest.mark.parametrize("verb", ["scan", "scan --kinship", "fit --method vb", "fit --model lasso",
                                  "fit --method vb --kinship"])
def test_the_trait_s_units_change_nothing_and_qtl_are_found(verb):
    study = Study(heritability=0.6)
    winnow(*verb.split(), *study.words(y=study.y, z=1e4 - 37 * study.y), "--permutations", 99,
           "--out", "run")
    first, second = column("run.markers.tsv", "p_adjusted").reshape(2, -1)
    assert np.array_equal(first, second)
    assert maxima("run", trait="y") == pytest.approx(maxima("run", trait="z"), rel=1e-4)
    assert np.array_equal(column("run.markers.tsv", "significant")[:150], first <= 0.05)
    strongest = max(rows("sim.truth.tsv"), key=lambda row: abs(float(row["effect"])))
    assert first[int(strongest["marker"][3:]) - 1] == 0.01
    # An individual's traits move together, so two copies of one cost nothing.
    assert float(claim("run", "all")["threshold"]) == pytest.approx(
        float(claim("run", "y")["threshold"]), rel=1e-4)


def test_a_joint_fit_permutes_whole_rows():
    study = Study()
    options = ["--model", "lasso", "--permutations", 30, "--tune", "bic"]
    winnow("fit", *study.words(y=study.y, z=study.y + 1), "--joint", *options, "--out", "two")
    winnow("fit", *study.words(), *options, "--out", "one")
    assert {row["trait"] for row in rows("two.significance.tsv")} == {"y+z"}
    assert maxima("two") == pytest.approx(np.sqrt(2) * maxima("one"))


@long_study
def test_families_inflate_free_permutation_and_are_refused():
    rng = np.random.default_rng(3)
    words = [
        "scan", *write_genotypes(families(rng, 10, 10, 100, 5), 5), "--trait",
        ",".join(traits := as_columns(family_traits(rng, 10, 10, 300))), "--pheno",
        write_columns("pheno.csv", **traits, family=np.arange(100) // 10,
                      sex=np.arange(100) % 2), "--permutations", 99, "--out", "run"
    ]

    def error_rate(*options):
        winnow(*words, *options)
        return stored("run", "markers/significant").reshape(300, -1).any(axis=1).mean()
    assert error_rate("--assume-unrelated") > 0.4
    assert 0.015 < error_rate("--within", "family") < 0.095
    assert error_rate("--kinship") < 0.095
    for options in [[], ["--within", "sex"]]:
        error = refusal(*words, *options)
        assert all(flag in error for flag in ["--kinship", "--within", "--assume-unrelated"])
    assert "families" in refusal("fit", *words[1:], ranks=2)
    assert "--kinship" not in refusal("select", *words[1:-4])


def passes_the_guard(*words):
    done = winnow("scan", *words, "--permutations", 19, status=None)
    assert done.returncode == 0 or "families or subpopulations" in done.stderr
    return done.returncode == 0


@pytest.mark.parametrize("chromosomes", mostly_long([1, 2, 5, 20]))
def test_the_guard_tells_crosses_from_families(chromosomes):
    rng = np.random.default_rng(chromosomes)
    for individuals, markers, meioses in [(60, 40, 1), (200, 200, 2), (1500, 1000, 1),
                                          (300, 100, 2)]:
        pheno = ["--pheno", write_columns("pheno.csv", y=rng.normal(size=individuals))]
        calls = cross(rng, individuals, markers, chromosomes, meioses)
        if individuals == 300:  # selective genotyping
            calls[:150, np.arange(markers) % 10 > 0] = np.nan
        assert passes_the_guard(*write_genotypes(calls, chromosomes), *pheno)
        assert passes_the_guard("--geno", write_geno("no-map.csv", calls), *pheno)
    assert passes_the_guard(*write_genotypes(families(rng, 300, 1, 200, chromosomes), chromosomes),
                            *pheno)
    assert not passes_the_guard(
        *write_genotypes(families(rng, 30, 10, 200, chromosomes), chromosomes), *pheno)


def test_the_guard_forgives_a_wrong_map_and_accepts_principal_components():
    rng = np.random.default_rng(5)
    calls = cross(rng, 400, 150, 5)
    calls[:, [3, 70, 140]] = calls[:, [70, 140, 3]]
    pheno = ["--pheno", write_columns("pheno.csv", y=rng.normal(size=400))]
    assert passes_the_guard(*write_genotypes(calls, 5), *pheno)
    calls = np.vstack([families(rng, 200, 1, 1000, 5) for _ in range(2)])
    assert not passes_the_guard(*write_genotypes(calls, 5), *pheno)
    components = np.linalg.svd(centred(calls), full_matrices=False)[0][:, :5]
    assert passes_the_guard("--bfile", "pop", *pheno, "--covar",
                            write_columns("pcs.csv", **as_columns(components)))


@pytest.mark.parametrize("model", [
    "bayes-ridge --method vb", "bayes-lasso --method vb", "ridge --tune bic",
    "spike-slab --method vb"
])
@long_study
def test_a_strong_qtl_seldom_carries_other_chromosomes_along(model):
    rng = np.random.default_rng(6)
    calls = cross(rng, 150, 140, 7, 1)
    traits = as_columns(1.5 * calls[:, [10]] + rng.normal(size=(150, 20)))
    winnow("fit", *write_genotypes(calls, 7), "--pheno", write_columns("pheno.csv", **traits),
           "--trait", "all", "--model", *model.split(), "--permutations", 19, "--out", "run")
    significant = stored("run", "markers/significant").reshape(20, -1)
    assert significant[:, :20].any(axis=1).sum() >= 15 and significant[:,
                                                                       20:].any(axis=1).sum() <= 4


def test_a_faint_subdivision_that_the_trait_follows_is_refused():
    rng = np.random.default_rng(8)
    side = np.arange(2000)[:, None] % 2 * 2 - 1
    genotypes = write_genotypes(rng.binomial(2, 0.5 + side * rng.normal(0, 0.02, 500)) * 1.0, 5)
    noise = rng.normal(size=2000)
    assert passes_the_guard(*genotypes, "--pheno", write_columns("pheno.csv", y=noise))
    write_columns("pheno.csv", y=noise + side[:, 0] / 3, side=side[:, 0])
    words = [*genotypes, "--pheno", "pheno.csv", "--trait", "y"]
    assert not passes_the_guard(*words) and passes_the_guard(*words, "--covar-name", "side")


def test_selective_genotyping_needs_its_strata():
    rng = np.random.default_rng(9)
    calls, y = cross(rng, 250, 100, 5), rng.normal(size=250)
    is_middling = abs(y) < np.quantile(abs(y), 0.63)
    calls[np.ix_(is_middling, np.arange(100) % 5 > 0)] = np.nan
    words = [
        *write_genotypes(calls, 5), "--trait", "y", "--pheno",
        write_columns("pheno.csv", y=y, typed=1 - is_middling)
    ]
    assert "selective genotyping" in refusal("scan", *words, "--permutations", 19)
    assert passes_the_guard(*words, "--within", "typed")


def test_cases_and_controls_move_among_those_of_like_risk():
    rng = np.random.default_rng(10)
    calls, group = rng.binomial(2, 0.4, (120, 50)) * 1.0, np.arange(120) % 2
    words = ["scan", *write_genotypes(calls, 5), "--trait", "y", "--permutations", 19, "--pheno",
             write_columns("pheno.csv", y=1 * (rng.random(120) < 0.1 + 0.4 * group), group=group)]
    winnow(*words, "--covar-name", "group", "--out", "run")
    winnow(*words, "--within", "group", "--out", "strata")
    assert maxima("run") == pytest.approx(maxima("strata"))


def test_strata_take_the_place_of_covariates_that_they_determine():
    study = Study()
    family = np.arange(211) // 20
    words = [
        "scan", *study.genotypes, "--trait", "y", "--within", "family", "--permutations", 19,
        "--pheno",
        write_columns("pheno.csv", y=study.y, family=family, farm=family % 3)
    ]
    assert "'farm' is constant within" in winnow(*words, "--covar-name", "farm,family", "--out",
                                                 "run").stdout
    winnow(*words, "--out", "plain")
    assert table_bytes("run") == table_bytes("plain")


@needs_real_data
def test_real_crosses_pass_and_real_families_do_not():
    for name in ["barley", "root", "activity"]:
        assert passes_the_guard(*real_data(name), "--map", DATA / name / "map.csv", "--trait",
                                "all")
    assert passes_the_guard("--geno", DATA / "parp2/thyroid_geno.csv", "--pheno",
                            DATA / "parp2/thyroid_pheno.csv")
    assert not passes_the_guard(*real_data("mice"), "--trait", "HDL")
    assert not passes_the_guard(*real_data("wheat"), "--trait", "env1")


def test_a_cross_is_not_sent_to_kinship_and_is_warned_off_it():
    rng = np.random.default_rng(2)
    calls = cross(rng, 200, 200, 5)
    words = ["scan", *write_genotypes(calls, 5), "--pheno",
             write_columns("y.csv", y=calls[:, 20::40].sum(axis=1) + rng.normal(size=200))]
    assert "need --kinship" in winnow(*words).stdout
    words += ["--permutations", 19]
    assert "--kinship" not in winnow(*words).stdout + winnow(*words[:-2], "--cross", "f2").stdout
    assert "show no families" in winnow(*words, "--kinship").stdout


@pytest.mark.parametrize("verb", ["scan", "scan --kinship", "fit --method vb"])
def test_a_run_is_extended_without_redoing_it(small, verb):
    words = [*verb.split(), *small, "--permutations"]
    winnow(*words, 150, "--out", "whole")
    winnow(*words, 40, "--out", "run")
    shutil.copy("run.h5", "marked.h5")
    assert "Taking over" in winnow(*words, 150, "--out", "run", ranks=2).stdout
    assert table_bytes("run") == table_bytes("whole")

    with h5py.File("marked.h5", "r+") as file:
        file["replicates/trait1-permutations/outcomes"][2] = 1234
    winnow(*words, 150, "--out", "marked")
    assert maxima("marked")[0] == 1234
    assert "Taking over" not in winnow(*words, 150, "--out", "marked", "--restart").stdout
    assert table_bytes("marked") == table_bytes("whole")

    write_columns("sim.pheno.csv", trait1=read_trait("sim")[::-1])
    assert "Taking over" not in winnow(*words, 150, "--out", "run").stdout


@pytest.mark.parametrize("verb", ["scan", "fit --model lasso --tune bic"])
def test_a_failed_replicate_is_reported_and_counts_against_significance(verb):
    # One in 45 permutations of these residuals is the covariate itself.
    write_columns("pheno.csv", y=[3, 3, -3, -3, 0, 0], c=[1, -1, 1, -1, 0, 0])
    done = winnow(*verb.split(), "--geno", write_geno("geno.csv", SEVEN[:6]), "--pheno",
                  "pheno.csv", "--trait", "y", "--covar-name", "c", "--permutations", 999, *FREELY)
    failed = np.isinf(maxima("run")).sum()
    assert 5 < failed == int(claim("run", "y")["failed"])
    assert f"{failed} of them could not be fitted" in done.stdout
    assert column("run.markers.tsv", "p_adjusted").min() >= (1 + failed) / 1000


def test_too_few_permutations_or_tiny_strata_get_a_message():
    study = Study()
    words = ["scan", *study.words(), "--permutations"]
    assert "give at least 19" in refusal(*words, 18)
    assert "give at least 999" in refusal(*words, 500, "--level", 0.001)
    assert "--permutations" in refusal(*words[:-1], "--within", "c")
    assert "--within" in refusal("fit", *study.words(y=study.cases), "--model", "lasso",
                                 "--permutations", 99, "--kinship")
    write_columns("pheno.csv", y=study.y[:24], pairs=np.arange(24) // 2,
                  none=np.arange(24))
    words = [
        "scan", *study.genotypes, "--pheno", "pheno.csv", "--trait", "y", "--permutations", 999
    ]
    assert "only 4096 ways" in winnow(*words, "--within", "pairs").stdout
    assert "only 4096 ways" in refusal(*words[:-1], 9999, "--within", "pairs", "--level", 0.0002)
    assert "strata" in refusal(*words, "--within", "none")
