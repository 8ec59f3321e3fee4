"""Markers that act on curves."""
import itertools

import numpy as np
import pytest
from scipy import special, stats

from curves import Curves, spline_basis
from support import (DATA, IS_LONG, centred, column, long_study, needs_real_data, parameter,
                     read_calls, refusal, rows, simulate, stored, table_bytes, winnow, write_geno,
                     write_table)

MODELS = ["spike-slab", "lasso", "varying-coefficient"]


def by_term(name, prefix="winnow", markers=8):
    return stored(prefix, f"markers/{name}").reshape(-1, markers).T


@pytest.mark.parametrize("common_times", [False, True])
def test_the_scan_is_generalised_least_squares_at_the_null_fit(common_times):
    curves = Curves(common_times=common_times)
    winnow("scan", *curves.words(), "--out", "winnow")
    projection = curves.projection(curves.best_covariance(curves.y, True))
    for marker, values in enumerate(curves.x.T):
        own = curves.over_time(values)
        covariance = np.linalg.inv(own.T @ projection @ own)
        effects = covariance @ own.T @ projection @ curves.y
        assert by_term("effect")[marker, :2] == pytest.approx(effects, abs=1e-4)
        assert by_term("sd")[marker, :2] == pytest.approx(np.sqrt(np.diag(covariance)), rel=1e-4)
        assert by_term("neg_log10_p")[marker, 2] == pytest.approx(
            -stats.chi2.logsf(effects @ own.T @ projection @ curves.y, 2) / np.log(10), rel=1e-3)
    if common_times:
        winnow("scan", *curves.words(), "--two-step", "--out", "steps")
        assert by_term("effect", "steps") == pytest.approx(by_term("effect")[:, :2], abs=1e-8)


@pytest.mark.parametrize("visits", [4, 8] if IS_LONG else [4])
def test_the_scan_holds_its_level_where_carriers_drop_out(visits):
    """Individuals have their own parabolas, and 90 of 400 carry an allele that ends visits."""
    rng, count = np.random.default_rng(1), 1000 if IS_LONG else 400
    times, calls = np.linspace(-1, 1, 12), 1 * (np.arange(400)[:, None] < [[80, 90]])
    values = np.einsum("ijk,tk->itj", rng.normal(size=(400, count, 3)),
                       np.vander(times, 3) * [2, 1, 1]) + rng.normal(0, 0.5, (400, 12, count))
    write_table("long.csv", ["id", "time", *(f"y{at}" for at in range(count))],
                [[f"ind{at + 1}", times[visit], *values[at, visit].round(3)] for at in range(400)
                 for visit in range(visits + at % 2 if at < 90 else 12)])
    winnow("scan", "--geno", write_geno("geno.csv", calls), "--pheno", "long.csv", "--time", "time",
           "--trait", "all", "--out", "winnow")
    shares = (stored("winnow", "markers/p").reshape(count, 3, 2)[:, :, 1] < 0.05).mean(axis=0)
    print("shares of p below 0.05:", shares)
    assert shares == pytest.approx([0.05] * 3, abs=3 * np.sqrt(0.05 * 0.95 / count))


def test_two_steps_weigh_by_the_visits():
    curves = Curves(300, effects=(0.4, 0.15))
    winnow("scan", *curves.words(), "--out", "winnow")
    done = winnow("fit", *curves.words(), "--two-step", "--model", "ols", "--out", "steps")
    once = (np.bincount(curves.owner) == 1).sum()
    assert f"{once} individuals seen at only one time" in done.stdout
    assert np.all(by_term("sd", "steps")[[2, 5], [0, 1]] < 2 * by_term("sd")[[2, 5], [0, 1]])
    assert np.all(
        np.abs(by_term("effect", "steps")[[2, 5], [0, 1]] - [0.4, 0.15]) < 3 *
        by_term("sd", "steps")[[2, 5], [0, 1]])
    winnow("fit", *curves.words(), "--two-step", "--joint")
    assert {row["term"] for row in rows("winnow.markers.tsv")} == {"level", "slope"}


def test_the_sampler_matches_all_models():
    curves = Curves(40, 6, effects=(0.5, 0.12))
    curves.calls[:30, 3] = curves.calls[:30, 2]
    curves.x = curves.calls - curves.calls.mean(axis=0)
    winnow("fit", *curves.words(), "--iterations", 20_000, "--fix", "residual_variance=0.3",
           "--fix", "individual_covariance=0.7", "--fix", "slab_variance=0.2", "--fix",
           "inclusion_probability=0.25")
    units = np.outer(1 / curves.x.std(axis=0), [1, 1 / curves.times.std()])
    columns = np.hstack([curves.over_time(values) for values in curves.x.T]) * units.ravel()
    projection = curves.projection(curves.covariance(0.3, np.diag([0.7, 0.7 / curves.times.var()])))
    gram, scores = columns.T @ projection @ columns, columns.T @ projection @ curves.y
    models = np.array(list(itertools.product([False, True], repeat=12)))
    weights, means = np.zeros(len(models)), np.zeros(models.shape)
    for at, model in enumerate(models):
        precision = gram[np.ix_(model, model)] + np.eye(model.sum()) / 0.2
        means[at, model] = np.linalg.solve(precision, scores[model])
        weights[at] = (means[at] @ scores -
                       np.linalg.slogdet(0.2 * precision)[1]) / 2 - model.sum() * np.log(3)
    weights = special.softmax(weights)
    assert by_term("pip", markers=6).ravel() == pytest.approx(weights @ models, abs=0.01)
    assert by_term("pip_either",
                   markers=6)[:, 0] == pytest.approx(weights @ models.reshape(-1, 6, 2).any(axis=2),
                                                     abs=0.01)
    assert by_term("effect", markers=6).ravel() == pytest.approx(weights @ means * units.ravel(),
                                                                 abs=0.01)


def test_the_lasso_meets_its_conditions_at_the_best_variances():
    curves = Curves()
    winnow("fit", *curves.words(), "--model", "lasso", "--lambda", 0.08)
    effects = by_term("effect")
    left = curves.y - sum(
        curves.over_time(values) @ own for values, own in zip(curves.x.T, effects))
    scores = curves.projection(curves.best_covariance(left, False)) @ left
    null = np.linalg.inv(curves.best_covariance(curves.y, False))
    own = curves.over_time(np.ones(60))
    limits = 60 * 0.08 * np.sqrt(np.diag(own.T @ null @ own) / 60)
    shares = np.array([curves.over_time(values / values.std()).T @ scores
                       for values in curves.x.T]) / limits
    assert 2 < np.count_nonzero(effects) < 14 and np.abs(shares).max() < 1.001
    assert shares[effects != 0] == pytest.approx(np.sign(effects[effects != 0]), abs=1e-3)


def test_the_bound_the_curves_and_the_tests_are_exact_at_fixed_variances():
    curves = Curves(effects=(2, 0.6))
    winnow("fit", *curves.words(), "--model", "varying-coefficient", "--basis", 6, "--individual",
           "none", "--fix", "residual_variance=3", "--fix", "autocorrelation=0.7", "--fix",
           "curve_variance=0.1")
    selected = np.flatnonzero(stored("winnow", "markers/selected"))
    assert {2, 5} <= set(selected)
    times, count = curves.times, len(curves.times)
    splines = spline_basis(times, times.min(), times.max(), 6)
    y = curves.y - splines @ np.linalg.lstsq(splines, curves.y, None)[0]
    smooth = np.linalg.qr(np.c_[np.ones(count), times])[0]
    rough = splines @ np.linalg.pinv(np.diff(np.eye(6), 2, axis=0))
    rough -= smooth @ smooth.T @ rough
    smooth, rough = (y.std() * np.sqrt(count / np.sum(block**2)) * block
                     for block in [smooth, rough])
    step = np.median(np.diff(times)[np.diff(curves.owner) == 0])
    covariance = 3 * 0.7**(np.abs(times[:, None] - times) / step) * (curves.owner[:, None]
                                                                     == curves.owner)
    for values in [np.ones(60), stats.zscore(curves.covariate)]:
        covariance += np.outer(values[curves.owner], values[curves.owner]) * (
            100 * smooth @ smooth.T + 0.1 * rough @ rough.T)
    basis = np.c_[smooth, rough]
    columns = [stats.zscore(curves.x[:, marker])[curves.owner, None] * basis for marker in selected]
    covariance += sum(0.1 * own @ own.T for own in columns)
    assert parameter("winnow", "lower_bound") == pytest.approx(
        stats.multivariate_normal.logpdf(y, cov=covariance), abs=1e-3)

    own = columns[0]
    without = np.linalg.inv(covariance - 0.1 * own @ own.T)
    statistic = y @ without @ own @ np.linalg.solve(own.T @ without @ own, own.T @ without @ y)
    assert stored("winnow", "markers/neg_log10_p")[selected[0]] == pytest.approx(
        -stats.chi2.logsf(statistic, 6) / np.log(10), rel=1e-4)
    band = [row for row in rows("winnow.curves.tsv") if row["marker"] == f"snp{selected[0] + 1}"][0]
    first = basis[times.argmin()] / curves.x[:, selected[0]].std()
    precision = own.T @ without @ own + 10 * np.eye(6)
    assert float(band["effect"]) == pytest.approx(
        first @ np.linalg.solve(precision, own.T @ without @ y), rel=1e-4)
    assert float(band["upper"]) - float(band["effect"]) == pytest.approx(
        1.96 * np.sqrt(first @ np.linalg.solve(precision, first)), rel=1e-4)


def wide_table(values):
    write_table("wide.csv", ["id", *(f"week_{at}" for at in range(values.shape[1]))],
                [[f"ind{at + 1}", *row] for at, row in enumerate(values)])
    return [
        "--geno", "geno.csv", "--pheno", "wide.csv", "--time", "week", "--model",
        "varying-coefficient"
    ]


def autoregressive(rng, count):
    values = rng.multivariate_normal(np.zeros(12),
                                     0.6**np.abs(np.subtract.outer(range(12), range(12))), count)
    return np.where(rng.random(values.shape) < 0.25, np.nan, values)


def test_planted_curves_and_the_autocorrelation_are_found():
    rng = np.random.default_rng(3)
    calls = rng.binomial(2, 0.5, (300, 100))
    time = np.linspace(0, 1, 12)
    write_geno("geno.csv", calls)
    words = wide_table(
        autoregressive(rng, 300) +
        calls[:, [10, 40, 70]] @ np.array([0.5 + 0 * time, time - 0.3, 0.7 * np.sin(6 * time)]))
    for options in [[], ["--individual", "none"]]:
        winnow("fit", *words, *options)
        assert list(np.flatnonzero(stored("winnow", "markers/selected"))) == [10, 40, 70]
        assert np.diff(stored("winnow", "lower_bound/lower_bound")).min() > -1e-8
    assert parameter("winnow", "autocorrelation") == pytest.approx(0.6, abs=0.04)


@pytest.mark.parametrize("options, least, most",
                         [("", 0, 1), ("--individual none --residual diagonal", 18, 20)])
@long_study
def test_only_a_wrong_residual_model_gives_false_qtl(options, least, most):
    runs = 0
    for seed in range(20):
        rng = np.random.default_rng(seed)
        write_geno("geno.csv", rng.binomial(2, 0.5, (100, 100)))
        own = rng.normal(size=(100, 3)) @ np.vander(np.linspace(-1, 1, 12), 3).T
        winnow("fit", *wide_table(autoregressive(rng, 100) + own), *options.split())
        runs += stored("winnow", "markers/selected").any()
    assert least <= runs <= most


@pytest.mark.parametrize("times, mean", [
    ([0, 0.25, 0.5, 1, 2, 4, 8, 12, 24, 48, 72, 168], lambda t: 30 * np.exp(-t / 6) - 30 / 7**t),
    (range(0, 145, 4), lambda t: 5 * np.sin(t * np.pi / 12))])
def test_a_sharp_mean_curve_and_large_levels_hide_no_slope(times, mean):
    rng = np.random.default_rng(1)
    times, calls = np.array(times, float), rng.binomial(2, 0.5, (100, 20))
    slopes = 0.05 * rng.normal(size=(100, 1)) + 0.1 * calls[:, [5]]
    values = rng.normal(mean(times), 0.2, (100, len(times)))
    values += rng.normal(0, 10, (100, 1)) + slopes * stats.zscore(times)
    write_table("wide.csv", ["id", *(f"hour-{time}" for time in times)],
                [[f"ind{at + 1}", *row] for at, row in enumerate(values)])
    winnow("fit", "--geno", write_geno("geno.csv", calls), "--pheno", "wide.csv", "--time", "hour",
           "--iterations", 500)
    assert parameter("winnow", "residual_variance") == pytest.approx(0.04, rel=0.15)
    assert by_term("effect", markers=20)[5, 1] * times.std() == pytest.approx(0.1, abs=0.03)


@pytest.mark.parametrize("model", MODELS)
def test_units_origin_row_order_and_empty_rows_change_nothing(model):
    curves = Curves(effects=(1.5, 0.5))
    options = ["--model", model, "--iterations", 3000]
    winnow("fit", *curves.words(), *options, "--times", "4,9", "--out", "clean")
    winnow("fit", *curves.words([*curves.records()[::-1], ["ind3", 50, "NA", curves.covariate[2]]]),
           *options, "--times", "4,9")
    assert table_bytes("winnow") == table_bytes("clean")
    winnow(
        "fit",
        *curves.words([[name, 2000 + 7 * time, 1e4 + 50 * y, c]
                       for name, time, y, c in curves.records()]), *options, "--times", "2028,2063")
    assert (column("winnow.predictions.tsv", "prediction") - 1e4) / 50 == pytest.approx(
        column("clean.predictions.tsv", "prediction"), abs=0.1 if model == "spike-slab" else 1e-3)


@pytest.mark.parametrize("model", MODELS)
def test_predict_cv_and_permutations(model):
    curves = Curves(150, effects=(1.5, 0.5))
    words = [*curves.words(), "--model", model, "--iterations", 300, "--chains", 1]
    winnow("fit", *words, "--permutations", 19, "--assume-unrelated")
    assert {"snp3", "snp6"
            } <= {row["marker"]
                  for row in rows("winnow.markers.tsv") if row["significant"] == "1"}
    winnow("predict", "--fit", "winnow.h5", "--geno", "geno.csv", "--covar", "long.csv")
    assert column("winnow-predict.predictions.tsv",
                  "prediction") == pytest.approx(column("winnow.predictions.tsv", "prediction"),
                                                 abs=1e-6)
    assert "not extrapolated" in refusal("predict", "--fit", "winnow.h5", "--geno", "geno.csv",
                                         "--times", 12)
    winnow("cv", *words, "--folds", 5)
    assert np.array_equal(
        column("winnow-cv.predictions.tsv", "time").round(8), curves.times.round(8))
    assert 1.2 < float(rows("winnow-cv.cv.tsv")[-1]["mse"]) < 2  # what no marker explains is 1.5


@long_study
def test_a_permuted_scan_holds_its_level_with_irregular_visits():
    found = []
    for seed in range(60):
        winnow("scan",
               *Curves(seed=seed, effects=(0, 0)).words(), "--permutations", 99,
               "--assume-unrelated", "--level", 0.2, "--out", "winnow")
        found.append(by_term("significant").any(axis=0))
    assert 0.1 < np.mean(found) < 0.3


def test_simulated_qtl_are_found_on_their_terms():
    words = simulate("sim", individuals=800, markers=500, visits=6, irregular="true", qtl=1,
                     missing_traits=0.2, covariates=1)
    winnow("fit", *words, "--time", "time", "--iterations", 1000)
    x = centred(read_calls("sim"))
    for fitted, row in zip(by_term("effect", markers=500).T, rows("sim.truth.tsv"), strict=True):
        truth = x[:, int(row["marker"][3:]) - 1] * float(row["effect"])
        assert np.std(x @ fitted - truth) < 0.2 * np.std(truth)


@needs_real_data
def test_root_has_its_qtl_on_chromosomes_3_and_4_in_either_layout():
    words = ["--geno", DATA / "root" / "geno.csv", "--map", DATA / "root" / "map.csv", "--pheno"]
    wide = [*words, DATA / "root" / "pheno.csv", "--time", "header"]

    def chromosomes(table, name):
        return {
            row["chr"]
            for row in rows(f"winnow.{table}.tsv")
            if row[name] == "1" and row.get("term") != "slope"
        }

    winnow("fit", *wide)
    assert {"3", "4"} <= chromosomes("regions", "selected")
    winnow("fit", *wide, "--model", "varying-coefficient", "--basis", 6)
    assert {"3", "4"} <= chromosomes("markers", "selected")
    winnow("scan", *wide, "--out", "wide")
    winnow("scan", *words[:4], "--out", "long", "--pheno", DATA / "root" / "pheno_long.csv",
           "--time", "time", "--permutations", 200)
    assert stored("long", "markers/lod") == pytest.approx(stored("wide", "markers/lod"))
    assert {
        row["chr"]
        for row in rows("long.markers.tsv") if row["significant"] == "1" and row["term"] == "level"
    } == {"3", "4"}


def test_refusals():
    curves = Curves()
    records = curves.records()

    def fault(changed, *options):
        return refusal("fit", *curves.words(changed), *options)

    assert "long.csv:" in (message := fault([*records, [*records[0][:3], 9]
                                             ])) and "constant over time" in message
    assert "--residual diagonal" in fault([*records, records[0]], "--model", "varying-coefficient")
    winnow("fit", *curves.words([*records, records[0]]), "--iterations", 10)
    assert "seen at two times" in fault(list({row[0]: row for row in records}.values()))
    assert "at one time" in fault([[name, 1, *rest] for name, _, *rest in records])
    assert "not extrapolated" in fault(records, "--times", 0)
    assert "add --two-step" in fault(records, "--model", "bayes-r")
    assert "add --two-step" in fault(records, "--epistasis")


def test_distant_copies_share_a_level_and_a_slope():
    rng = np.random.default_rng(3)
    calls = rng.binomial(2, 0.5, (300, 1200))
    copies = [100, 101, 1100]
    calls[:, copies] = calls[:, [100]]
    write_geno("geno.csv", calls)
    curves = autoregressive(rng, 300) + calls[:, [100]] * np.linspace(0, 2, 12)
    winnow("fit", *wide_table(curves)[:-2], "--iterations", 3000)
    for pips in stored("winnow", "markers/pip").reshape(2, -1)[:, copies]:
        assert pips / pips.sum() == pytest.approx([1 / 3] * 3, abs=0.06)
