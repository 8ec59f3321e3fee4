"""The lasso family: glmnet's numbers, the optimality conditions, tuning and prediction."""
from pathlib import Path

import numpy as np
import pytest
from scipy import linalg, special

from optimality import MIXTURES, violation, write_groups
from support import (DATA, Study, column, needs_real_data, parameter, real_data, reference, refusal,
                     residuals, rows, stored, winnow, write_columns, write_geno)


def effects_of(traits=1):
    return stored("winnow", "markers/effect").reshape(traits, -1).T


@needs_real_data
@pytest.mark.parametrize("name", ["wheat", "mice", "arthritis"])
def test_glmnet_s_objectives(name):
    for row in reference(name, "glmnet_fit"):
        options = [*(["--trait", row["trait"]] if "trait" in row else []),
                   *(["--no-standardize"] if row.get("standardize") == "0" else [])]
        winnow("fit", *real_data(name), "--model", "elastic-net", "--alpha", row.get("alpha", 1),
               "--lambda", row["lambda"], *options)
        assert parameter("winnow", "objective") == pytest.approx(float(row["objective"]), rel=1e-8)
        assert parameter("winnow", "deviance") == pytest.approx(
            float(row.get("rss") or row["deviance"]), rel=1e-5)


@needs_real_data
def test_glmnet_s_multi_response_objectives_and_effects():
    references = reference("wheat", "mgaussian_fit")
    joint = [*real_data("wheat"), "--trait", "all", "--joint", "--model", "lasso"]
    winnow("fit", *joint, "--lambda", ",".join(row["lambda"] for row in references), "--tune",
           "aic")
    assert column("winnow.path.tsv", "objective")[:3] == pytest.approx(
        [float(row["objective"]) for row in references], rel=1e-9)
    winnow("fit", *joint, "--lambda", 0.2)
    ours = {(row["marker"], row["trait"]): float(row["effect"])
            for row in rows("winnow.markers.tsv")}
    for row in reference("wheat", "mgaussian_coef")[1:41]:
        assert ours[row["marker"], "env4"] == pytest.approx(float(row["env4"]), abs=1e-5)


@needs_real_data
def test_glmnet_s_predictions_on_wheat_s_folds():
    winnow("cv", *real_data("wheat"), "--trait", "all", "--model", "lasso", "--lambda", 0.04,
           "--folds", DATA / "wheat/folds.csv")
    pooled = [float(row["mse"]) for row in rows("winnow-cv.cv.tsv") if row["fold"] == "all"]
    expected = [float(row["lasso_cv_mse"]) for row in reference("wheat", "prediction")]
    assert pooled == pytest.approx(expected, rel=1e-4)


def assert_optimal(study, model, response, groups, *options):
    traits = {"y": study.y, "status": study.cases}
    if response == "joint":
        traits = {"y": study.y, "z": 10 * study.x[:, 7] + np.roll(study.y, 1), "v": study.y ** 2}
    else:
        traits.pop("status" if response != "binary" else "y")
    extra = {"joint": ["--joint"], "weights": ["--weights", "w"]}.get(response, [])
    winnow("fit", *study.words(**traits), "--model", model, "--groups", write_groups(groups),
           *extra, *options)
    weights = study.weights / study.weights.mean() if response == "weights" else np.ones(
        len(study.y))
    count = len(weights)
    sds = np.sqrt(weights @ residuals(study.x, study.fixed[:, :1], weights) ** 2 / count)
    observed = np.array(list(traits.values())).T
    predicted = stored("winnow", "predictions/prediction").reshape(len(traits), -1).T
    left = weights[:, None] * (observed - predicted)
    assert np.abs(study.fixed.T @ left).max() < 1e-6 * np.abs(observed).sum()
    # Predictions are rounded to 30 bits, so the residuals are formed again.
    genetic = study.x @ effects_of(len(traits))
    if response == "binary":
        covariates = study.fixed @ stored("winnow", "parameters/mean")[-2:]
        left = observed - special.expit(genetic + covariates[:, None])
    else:
        left = weights[:, None] * residuals(observed - genetic, study.fixed, weights)

    level = stored("winnow", "parameters/mean")[0]
    if response != "binary":
        assert parameter("winnow", "deviance") == pytest.approx(left[:, 0] ** 2 @ (1 / weights))
    rows_part, group_part, ridge_part = level * np.array(MIXTURES[model])
    spread = np.sqrt(weights @ residuals(study.y, study.fixed[:, :1], weights) ** 2 / count)
    assert np.count_nonzero(effects_of(len(traits))) > 2
    assert violation((study.x / sds).T @ left / count, effects_of(len(traits)) * sds[:, None],
                     groups if group_part else np.arange(len(sds)), rows_part, group_part,
                     ridge_part / (1 if response == "binary" else spread)) < 1e-6 * level


@pytest.mark.parametrize("model, response", [
    (model, response) for model in MIXTURES for response in ["one", "weights", "binary", "joint"]
    if response != "joint" or "lasso" in model])
def test_the_optimality_conditions(model, response):
    study = Study(markers=400)
    groups = study.rng.integers(0, 60, 400)
    assert_optimal(study, model, response, groups, "--tune", "aic", "--lambda-min-ratio", 0.1)


@pytest.mark.parametrize("model, response, level", [
    ("ridge", "one", 5), ("elastic-net", "binary", 0.002), ("group-lasso", "one", 0.05),
    ("group-lasso", "binary", 0.005), ("sparse-group-lasso", "joint", 0.3),
    ("sparse-group-lasso", "weights", 0.05)])
def test_panels_of_many_windows_with_wide_groups(model, response, level):
    study = Study(individuals=400, markers=2400, qtl=40)
    study.as_dosages() if response == "weights" else None
    groups = np.where(np.arange(2400) < 1500, np.arange(2400) % 4, np.arange(2400) // 7)
    assert_optimal(study, model, response, groups, "--lambda", level)


def test_every_point_of_a_path_is_optimal():
    study = Study(individuals=300, markers=3000, qtl=30)
    path = [*study.words(), "--model", "lasso", "--tune", "bic"]
    winnow("fit", *path, "--lambda-min-ratio", 0.05, "--out", "path")
    lambdas = stored("path", "path/lambda")
    scores = (study.x / study.x.std(axis=0)).T @ residuals(study.y, study.fixed) / 300
    assert lambdas[[0, -1]] == pytest.approx(np.abs(scores).max() * np.array([1, 0.05]))
    assert list(stored("path", "path/df")[:2] > 2) == [False, True]
    winnow("fit", *path, "--lambda", ",".join(map(repr, lambdas)))
    assert stored("path", "path/objective") == pytest.approx(stored("winnow", "path/objective"),
                                                             1e-7)
    bic, df = (stored("path", f"path/{name}") for name in ["bic", "df"])
    assert bic == pytest.approx(300 * np.log(stored("path", "path/deviance") / 300) +
                                df * np.log(300))
    assert stored("path", "path/selected").argmax() == bic[df <= 150].argmin()


@pytest.mark.parametrize("markers, tolerance", [(300, 1e-7), (2600, 0.03)])
def test_ridge_s_closed_form(markers, tolerance):
    study = Study(markers=markers)
    winnow("fit", *study.words(), "--model", "ridge", "--lambda", 4)
    sds = study.x.std(axis=0)
    columns = residuals(study.x / sds, study.fixed)
    kinship = columns @ columns.T
    inverse = np.linalg.inv(kinship + 211 * 4 / study.y.std() * np.eye(211))
    assert effects_of()[:, 0] == pytest.approx(columns.T @ inverse @ study.y / sds, abs=1e-6)
    assert parameter("winnow", "df") == pytest.approx(2 + np.sum(kinship * inverse), tolerance)


def test_a_group_s_degrees_of_freedom_allow_for_linkage():
    study = Study(markers=240)
    winnow("fit", *study.words(), "--model", "group-lasso", "--groups", "chr", "--lambda", 0.15)
    effects = effects_of()[:, 0] * study.x.std(axis=0)
    columns = residuals(study.x / study.x.std(axis=0), study.fixed)[:, effects != 0]
    blocks = [
        211 * 0.15 * np.sqrt(80) / np.linalg.norm(own) *
        (np.eye(80) - np.outer(own, own) / (own @ own)) for own in effects.reshape(3, 80)
        if own.any()
    ]
    gram = columns.T @ columns
    exact = 2 + np.trace(np.linalg.solve(gram + linalg.block_diag(*blocks), gram))
    assert parameter("winnow", "df") == pytest.approx(exact, rel=0.05)


def test_tied_scores_are_not_taken_for_identical_markers():
    study = Study(individuals=400, markers=10)
    study.genotypes = ["--geno", write_geno("singletons.csv", np.eye(400)[:, :300])]
    done = winnow("fit",
                  *study.words(y=np.arange(400) % 2)[:-2], "--model", "lasso", "--lambda", 0.02)
    assert "WARNING" not in done.stdout and np.count_nonzero(effects_of()) == 300


@pytest.mark.parametrize(
    "options", ["lasso", "lasso --weights w", "ridge --lambda 0.001", "adaptive-lasso --tune bic"])
def test_paths_converge_on_noise_down_to_the_smallest_lambda(options):
    study = Study(individuals=300, markers=30)
    noise = study.rng.normal(size=(6, 300))
    traits = {f"y{at}": values if at % 2 else (values > 0) * 1 for at, values in enumerate(noise)}
    assert "WARNING" not in winnow("fit", *study.words(**traits), "--model",
                                   *options.split()).stdout
    assert stored("winnow", "path/lambda").min() > 1e-9


@needs_real_data
def test_ridge_s_default_path_reaches_its_best_fit():
    done = winnow("fit", *real_data("wheat"), "--trait", "env5", "--model", "ridge")
    assert "last lambda" not in done.stdout and len(rows("winnow.path.tsv")) == 100


def test_identical_markers_count_once():
    study = Study(markers=60)
    study.as_dosages()
    winnow("fit", *study.words(), "--model", "lasso", "--lambda", 0.1, "--out", "once")
    study.calls = np.c_[study.calls, 2 - study.calls]
    write_columns("dosages.csv", **{f"snp{at}": calls for at, calls in enumerate(study.calls.T)})
    winnow("fit", *study.words(), "--model", "lasso", "--lambda", 0.1)
    for name in ["df", "objective"]:
        assert parameter("winnow", name) == pytest.approx(parameter("once", name))


def test_the_adaptive_lasso_weighs_by_a_tuned_lasso():
    study = Study(markers=400)
    winnow("fit", *study.words(), "--model", "lasso", "--out", "first")
    winnow("fit", *study.words(), "--model", "adaptive-lasso")
    sds = study.x.std(axis=0)
    first = stored("first", "markers/effect") * sds
    kept = first != 0
    weights = 1 / np.abs(first[kept]) / np.mean(1 / np.abs(first[kept]))
    assert stored("winnow", "markers/penalty_weight")[kept] == pytest.approx(weights, rel=1e-4)
    weights = stored("winnow", "markers/penalty_weight")[kept]
    assert not effects_of()[~kept].any() and 0 < np.count_nonzero(effects_of()) <= kept.sum()
    level = parameter("winnow", "lambda")
    scores = (study.x / sds).T @ residuals(study.y[:, None] - study.x @ effects_of(),
                                           study.fixed) / 211
    assert violation(scores[kept] / weights[:, None], effects_of()[kept], np.arange(kept.sum()),
                     level, 0, 0) < 1e-6 * level


@pytest.mark.parametrize("options, binary", [
    (["--model", "lasso"], False), (["--model", "elastic-net", "--screen", 20], False),
    (["--model", "lasso", "--weights", "w"], False), (["--model", "lasso"], True)])
def test_tuning_repeats_everything_in_each_fold(options, binary):
    study = Study()
    data = [*study.words(y=study.cases if binary else study.y), *options,
            "--folds", write_columns("folds.csv", fold=np.arange(211) % 4)]
    winnow("fit", *data, "--lambda-min-ratio", 0.1, "--lambda-count", 12)
    lambdas, means, errors = (stored("winnow", f"path/{name}")
                              for name in ["lambda", "cv", "cv_se"])
    assert stored("winnow", "path/selected").argmax() == means.argmin()
    winnow("cv", *data, "--lambda", lambdas[6])
    observed, predicted = (stored("winnow-cv", f"predictions/{name}")
                           for name in ["observed", "prediction"])
    losses = -2 * np.log(np.abs(1 - observed - predicted)) if binary else (observed - predicted)**2
    weights = study.weights if "--weights" in options else np.ones(211)
    shares, totals = (np.bincount(np.arange(211) % 4, values)
                      for values in [weights, weights * losses])
    assert means[6] == pytest.approx(totals.sum() / shares.sum(), rel=1e-3)
    assert errors[6] == pytest.approx(
        np.sqrt(np.average((totals / shares - means[6]) ** 2, weights=shares) / 3), rel=1e-2)

    winnow("fit", *data, "--lambda-min-ratio", 0.1, "--lambda-count", 12, "--tune", "cv-1se")
    within = means <= means.min() + errors[means.argmin()]
    assert stored("winnow", "path/selected").argmax() == within.argmax()


def test_screening_and_adaptive_weights_do_not_leak_into_tuning():
    study = Study(individuals=150, markers=3000)
    noise = study.words(y=study.rng.normal(size=150))
    for options in [["--model", "ridge", "--screen", 30], ["--model", "adaptive-lasso"]]:
        winnow("fit", *noise, *options)
        errors = stored("winnow", "path/cv")
        assert errors.min() > 0.9 * errors[0]


def test_a_level_that_one_fold_holds_alone():
    study = Study()
    write_columns("herds.csv", y=study.y, herd=["rare", *(f"h{at % 3}" for at in range(210))])
    winnow("fit", *study.genotypes, "--pheno", "herds.csv", "--covar-name", "herd", "--model",
           "lasso")
    assert 0 < stored("winnow", "path/cv").min() < study.y.var()


@pytest.mark.parametrize("options", ["lasso", "ridge", "stepwise", "group-lasso --groups chr",
                                     "lasso --lambda 100", "lasso --screen 30 --joint"])
@pytest.mark.parametrize("binary", [False, True])
def test_predict_gives_the_fit_s_predictions(options, binary):
    study = Study()
    traits = {"y": study.cases if binary else study.y, "z": np.roll(study.y, 1)}
    winnow("fit", *study.words(**traits), "--model", *options.split(), "--tune", "bic")
    winnow("predict", "--fit", "winnow.h5", *study.genotypes, "--covar", "pheno.csv")
    assert column("winnow-predict.predictions.tsv", "prediction") == pytest.approx(
        column("winnow.predictions.tsv", "prediction"), abs=1e-6)


def test_cv_compares_all_kinds_of_model():
    study = Study(individuals=400, heritability=0.7)
    winnow("cv", *study.words(status=study.cases), "--folds", 3, "--tune-folds", 3, "--groups",
           "chr", "--lambda-min-ratio", 0.03, "--model",
           "lasso,adaptive-lasso,sparse-group-lasso,stepwise,spike-slab:vb")
    pooled = [row for row in rows("winnow-cv.cv.tsv") if row["fold"] == "all"]
    assert len(pooled) == 5 and all(float(row["auc"]) > 0.75 for row in pooled)
    chances = stored("winnow-cv", "predictions/prediction")[:400]
    wins = chances[study.cases == 1, None] > chances[study.cases == 0]
    assert float(pooled[0]["auc"]) == pytest.approx(wins.mean())

    joint = [
        *study.words(y=study.y, z=["NA", *study.y[1:] + study.rng.normal(size=399)]), "--joint"
    ]
    winnow("cv", *joint, "--model", "lasso", "--folds", 3, "--tune", "bic")
    pooled = [row for row in rows("winnow-cv.cv.tsv") if row["fold"] == "all"]
    assert [(row["n"], float(row["correlation"]) > 0.7) for row in pooled] == [("399", True)] * 2


def test_units():
    study = Study()
    winnow("fit", *study.words(), "--model", "elastic-net", "--out", "plain")
    winnow("fit", *study.words(y=1e6 * study.y + 7), "--model", "elastic-net")
    assert effects_of()[:, 0] == pytest.approx(1e6 * stored("plain", "markers/effect"), abs=10)
    other = np.roll(study.y, 1)
    scaled = ["--model", "lasso", "--joint", "--scale-traits"]
    winnow("fit", *study.words(y=study.y, z=other), *scaled, "--out", "plain")
    winnow("fit", *study.words(y=study.y, z=1000 * other), *scaled)
    assert (effects_of(2) / [1, 1000]).T.ravel() == pytest.approx(stored("plain", "markers/effect"),
                                                                  abs=1e-5)


def test_a_separated_binary_trait():
    study = Study(markers=30, missing_rate=0)
    common = np.argmax(study.x.std(axis=0))
    data = [*study.words(status=(study.calls[:, common] > 0) * 1), "--model", "lasso"]
    assert "WARNING" not in winnow("fit", *data).stdout
    assert effects_of().argmax() == common and np.isfinite(effects_of()).all()
    assert "separate" in refusal("fit", *data, "--lambda", 0)


def test_a_rare_allele_whose_carriers_are_all_cases():
    study = Study(markers=10)
    study.genotypes = [
        "--geno", write_geno("rare.csv", np.c_[np.arange(211) < 2, study.calls[:, 0]])
    ]
    done = winnow("fit", *study.words(status=np.r_[1, 1, study.cases[2:]]), "--model", "lasso",
                  "--lambda", 1e-5)
    assert "WARNING" not in done.stdout and parameter("winnow", "kkt_violation") < 1e-5


def test_refusals():
    study = Study(markers=300)
    for options, cause in [
            ("--model group-lasso", "needs groups"), ("--lambda 1", "does not apply to spike-slab"),
            ("--model lasso --alpha 0.5", "elastic-net"), ("--model ridge --joint", "group-lasso"),
            ("--model lasso --lambda -1", "from 0"), ("--model lasso --lambda 0", "no unique fit"),
            ("--model lasso --screen 0", "whole number"), ("--model lasso:vb", "does not exist")]:
        assert cause in refusal("fit", *study.words(), *options.split())
    assert "lasso" in refusal("fit", *study.words(s=study.cases), "--family", "binomial",
                              "--model", "bayes-r")
    one_case = study.words(s=np.arange(211) // 210)
    assert "--tune bic" in refusal("fit", *one_case, "--model", "lasso", ranks=2)
    assert not list(Path().glob("winnow.*.tsv"))
