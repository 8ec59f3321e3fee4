"""Cross-validation: its folds, its measures, and that nothing leaks into them."""
from pathlib import Path

import numpy as np
import pytest

from support import (DATA, column, long_study, needs_real_data, read_trait, rows, simulate,
                     the_one_error, winnow, write_columns)

HELD_OUT = "winnow-cv.predictions.tsv"
QUICK = ["--model", "bayes-ridge:vb"]
INDEX = np.arange(331)


def pooled(name="correlation"):
    return [float(row[name]) for row in rows("winnow-cv.cv.tsv") if row["fold"] == "all"]


@pytest.mark.parametrize("model", ["spike-slab", "bayes-r", "bayes-lasso:vb"])
def test_a_fold_is_predicted_as_by_a_fit_that_never_had_its_records(small, model):
    trait, held_out = read_trait("sim"), INDEX % 5 == 1
    options = [*small[:2], *small[4:], "--iterations", 60, "--chains", 2, "--maf", 0.1]
    winnow("cv", *options, "--pheno", write_columns("y.csv", y=trait), "--model", model,
           "--folds", write_columns("folds.csv", fold=np.where(held_out, "test", "train")))
    first = column(HELD_OUT, "prediction")
    winnow("cv", *options, "--pheno", write_columns("y.csv", y=trait + 100 * held_out * INDEX),
           "--model", model, "--folds", "folds.csv")
    assert list(column(HELD_OUT, "prediction")) == list(first)

    name, _, method = model.partition(":")
    winnow("fit", *options, "--pheno", write_columns("y.csv", y=np.where(held_out, np.nan, trait)),
           "--model", name, "--method", method or "gibbs")
    assert first == pytest.approx(
        column("winnow.predictions.tsv", "prediction")[held_out], abs=1e-3)


def test_the_measures_follow_from_the_predictions(small):
    winnow("cv", *small, *QUICK, "--folds", 12)
    table = rows("winnow-cv.cv.tsv")
    assert [row["fold"] for row in table] == [*map(str, range(1, 13)), "all"]
    observed, predicted, genetic, folds = (
        column(HELD_OUT, name) for name in ["observed", "prediction", "genetic_value", "fold"])
    assert list(observed) == list(read_trait("sim"))
    for row in table:
        own = (folds > 0) if row["fold"] == "all" else folds == int(row["fold"])
        y, x, g = observed[own], predicted[own], genetic[own]
        assert [float(row[name]) for name in list(row)[3:-1]] == pytest.approx(
            [own.sum(), np.corrcoef(x, y)[0, 1], np.mean((x - y)**2), np.polyfit(x, y, 1)[0],
             np.corrcoef(g, y - x + g)[0, 1]], abs=1e-6)


@pytest.mark.parametrize("families, folds", [(4, 4), (37, 10)])
def test_families_are_left_out_whole(small, families, folds):
    write_columns("y.csv", y=read_trait("sim"),
                  family=[f"f{at % families}" if at < 300 else "NA" for at in INDEX])
    winnow("cv", *small[:2], "--pheno", "y.csv", *QUICK, "--leave-out", "family")
    labels = [row["fold"] for row in rows(HELD_OUT)]
    assert len(labels) == 300
    assert len(set(labels)) == folds and len(set(zip(labels, INDEX % families))) == families


def test_a_level_that_only_the_fold_has_counts_as_average(small):
    write_columns("y.csv", y=read_trait("sim") + 10 * (INDEX % 4),
                  herd=[f"h{at % 4}" for at in INDEX])
    winnow("cv", *small[:2], "--pheno", "y.csv", *QUICK, "--covar-name", "herd", "--leave-out",
           "herd")
    assert column(HELD_OUT, "prediction")[::4].mean() == pytest.approx(20, abs=0.5)


@long_study
def test_noise_is_not_predicted():
    data = simulate("sim", individuals=300, markers=600, qtl=0, traits=4)
    winnow("cv", *data, "--trait", "all", "--folds", 5, "--iterations", 300, "--model",
           "spike-slab,bayes-ridge,bayes-lasso,extended-lasso,adaptive-shrinkage,bayes-r,"
           "spike-slab:vb,bayes-ridge:vb,bayes-lasso:vb,extended-lasso:vb,adaptive-shrinkage:vb")
    assert max(pooled()) < 3 / np.sqrt(300) and np.mean(pooled()) < 2 / np.sqrt(1200)


WHEAT = ["--geno", DATA / "wheat/geno.csv", "--pheno", DATA / "wheat/pheno.csv", "--trait", "all",
         "--folds", DATA / "wheat/folds.csv"]


def gblup(name):
    return np.array(
        [float(row[name]) for row in rows(DATA / "wheat/reference/prediction.csv", ",")])


@needs_real_data
@pytest.mark.parametrize("method", [pytest.param("gibbs", marks=long_study), "vb"])
def test_ridge_predicts_wheat_as_gblup_does(method):
    winnow("cv", *WHEAT, "--model", "bayes-ridge", "--method", method)
    assert pooled() == pytest.approx(gblup("gblup_cv_cor"), abs=0.01)
    assert pooled("mse") == pytest.approx(gblup("gblup_cv_mse"), abs=0.01)


@needs_real_data
@long_study
def test_adaptive_shrinkage_overfits_wheat_as_a_cauchy_prior_of_fixed_scale():
    winnow("cv", *WHEAT, "--model", "adaptive-shrinkage")
    assert pooled("mse") == pytest.approx(gblup("gblup_cv_mse"), abs=0.015)
    winnow("cv", *WHEAT, "--model", "adaptive-shrinkage",
           "--fix", f"degrees_of_freedom=1,ratio_scale={0.1 / 1279}")
    assert min(pooled("mse") - gblup("gblup_cv_mse")) > 0.04 and max(pooled("slope")) < 0.8


FAULTS = {
    "one fold": (None, ["--folds", 1], "from 2 to"),
    "absent file": (None, ["--folds", "ten"], "cannot read ten"),
    "all in one": ({"fold": [1] * 331}, ["--folds", "table.csv"], "none to learn from"),
    "nobody": ({"fold": ["NA"] * 331}, ["--folds", "table.csv"], "has a fold"),
    "no column": ({"a": INDEX % 2, "b": INDEX % 3}, ["--folds", "table.csv"], "'fold'"),
    "rare covariate": ({"sick": 1 * (INDEX == 5)}, ["--covar", "table.csv"], "without fold"),
    "no families": (None, ["--leave-out", "FID"], "names no families"),
    "both": ({"fold": INDEX % 2}, ["--folds", "table.csv", "--leave-out", "FID"], "its own folds"),
    "mistyped model": (None, ["--model", "bayes-ridge,bayes-laso"], "did you mean 'bayes-lasso'"),
    "over a fit": (None, ["--out", "winnow"], "would replace"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_gets_one_clear_message(small, fault):
    winnow("fit", *small, "--iterations", 10)
    table, options, words = FAULTS[fault]
    if table:
        write_columns("table.csv", **table)
    assert words in the_one_error(winnow("cv", *small[:4], *options, status=2))
    assert not list(Path().glob("winnow-cv.*"))
