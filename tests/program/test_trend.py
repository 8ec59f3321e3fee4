"""Curves and mixed models without markers."""
import numpy as np
import pytest

from curves import Curves, spline_basis
from support import (DATA, column, needs_real_data, parameter, reference, refusal, rows, winnow,
                     write_table)

OUT = "winnow-trend"


@needs_real_data
def test_table_1_of_the_thesis_as_lme4_and_nlme_have_it():
    winnow("trend", "--pheno", DATA / "bone" / "bone.csv", "--time", "age", "--by", "sex",
           "--curve", "polynomial", "--degree", 2, "--knots", "12,18", "--random", "intercept")
    expected = reference("bone", "table1")
    expected.insert(5, expected.pop(1))
    for ours, theirs, tolerance in [("mean", "estimate", 1e-5), ("sd", "se", 1e-5),
                                    ("p", "p_nlme", 0.2)]:
        assert column(f"{OUT}.parameters.tsv",
                      ours)[:10] == pytest.approx([float(row[theirs]) for row in expected],
                                                  rel=tolerance)
    found = [
        parameter(OUT, name) for name in ["level_variance", "residual_variance", "reml_criterion"]
    ]
    assert found == pytest.approx(
        list(map(float,
                 reference("bone", "table1_variance")[0].values())), rel=1e-5)


@needs_real_data
@pytest.mark.parametrize("fit", ["l0", "l1", "l100", "reml", "gcv"])
def test_lidar_as_mgcv_has_it(fit):
    winnow("trend", "--pheno", DATA / "lidar" / "lidar.csv", "--time", "range",
           *(["--lambda", fit[1:]] if fit[0] == "l" else ["--tune", fit]))
    assert column(f"{OUT}.predictions.tsv", "prediction") == pytest.approx(
        [float(row[fit]) for row in reference("lidar", "pspline_fitted")], abs=1e-6)
    expected, = [row for row in reference("lidar", "pspline_fit") if row["fit"] == fit]
    assert parameter(OUT, "edf") == pytest.approx(float(expected["edf"]), rel=1e-5)


def test_random_slopes_reach_the_dense_reml_optimum():
    curves = Curves()
    curves.fixed = np.c_[curves.over_time(np.ones(60)), curves.over_time(curves.covariate)]
    curves.words()
    winnow("trend", "--pheno", "long.csv", "--time", "day", "--by", "c", "--curve", "polynomial",
           "--degree", 1)
    covariance = curves.best_covariance(curves.y, True)
    assert parameter(OUT, "reml_criterion") == pytest.approx(
        curves.deviance(covariance, curves.y, True) + (len(curves.y) - 4) * np.log(2 * np.pi),
        abs=1e-5)
    scores = curves.projection(covariance) @ curves.y
    assert column(f"{OUT}.predictions.tsv",
                  "prediction") == pytest.approx(curves.y - covariance @ scores, abs=1e-4)
    assert column(f"{OUT}.predictions.tsv", "own_prediction") == pytest.approx(
        curves.y - parameter(OUT, "residual_variance") * scores, abs=1e-4)


@pytest.mark.parametrize("level", [3, 1e9])
def test_an_additive_model_solves_its_normal_equations(level):
    rng = np.random.default_rng(2)
    time, other, linear = rng.uniform(0, 1, (3, 200))
    y = np.sin(5 * time) + 4 * (other - 0.5) ** 2 + linear + rng.normal(0, 0.2, 200)
    write_table("rows.csv", ["t", "z", "w", "y"], np.c_[time, other, linear, y])
    winnow("trend", "--pheno", "rows.csv", "--time", "t", "--smooth", "z", "--covar-name", "w",
           "--segments", 7, "--lambda", level)
    columns = np.c_[(*(spline_basis(one, one.min(), one.max()) for one in [time, other]), linear)]
    penalty = np.c_[np.kron(np.eye(2), np.diff(np.eye(10), 2, axis=0)),
                    np.zeros(16)] * np.sqrt(level)
    if level > 100:
        columns, penalty = np.c_[np.ones(200), time, other, linear], np.zeros((16, 4))
    fitted = columns @ np.linalg.lstsq(np.r_[columns, penalty], np.r_[y, np.zeros(16)], 1e-10)[0]
    assert column(f"{OUT}.predictions.tsv", "prediction") == pytest.approx(fitted, abs=1e-5)
    assert {row["term"] for row in rows(f"{OUT}.curves.tsv")} == {"t", "z"}


def test_refusals():
    curves = Curves(common_times=True)
    curves.words()
    words = ["trend", "--pheno", "long.csv", "--time", "day", "--trait", "y"]
    assert "cannot tell" in refusal(*words, "--curve", "b-spline", "--segments", 9)
    assert "between 3 and 11" in refusal(*words, "--curve", "polynomial", "--knots", 20)
    curves.words([row for row in curves.records() if row[1] < 6])
    assert "give --random intercept" in refusal(*words, "--random", "slope")
