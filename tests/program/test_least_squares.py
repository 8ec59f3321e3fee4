"""Least squares, stepwise selection and screening."""
import itertools

import numpy as np
import pytest
from scipy import special, stats

from support import (Study, column, least_squares, parameter, refusal, residuals, rows, stored,
                     winnow, write_geno)


def chosen():
    return list(np.flatnonzero(stored("winnow", "markers/effect")))


@pytest.mark.parametrize("weighted", [False, True])
def test_ols_with_an_aliased_marker(weighted):
    study = Study(markers=30)
    study.genotypes = ["--geno", write_geno("geno.csv", np.c_[study.calls, 2 - study.calls[:, 4]])]
    done = winnow("fit", *study.words(), "--model", "ols",
                  *(["--weights", "w"] if weighted else []))
    assert "1 marker aliased" in done.stdout and rows("winnow.markers.tsv")[30]["p"] == "NA"
    effects, errors, _ = least_squares(np.c_[study.x, study.fixed], study.y,
                                       study.weights if weighted else None)
    reach = stats.t.ppf(0.975, 179) * errors
    for name, expected in [("effect", effects), ("sd", errors), ("lower", effects - reach),
                           ("upper", effects + reach)]:
        assert stored("winnow", f"markers/{name}")[:30] == pytest.approx(expected[:30], rel=1e-9)
        covariates = stored("winnow", f"parameters/{name.replace('effect', 'mean')}")[-2:]
        assert covariates == pytest.approx(expected[30:], rel=1e-9)
    assert stored("winnow", "markers/p")[:30] == pytest.approx(
        2 * stats.t.sf(np.abs(effects / errors)[:30], 179), rel=1e-9, abs=0)

    if not weighted:
        winnow("fit", *study.words(), "--model", "lasso", "--lambda", 0, "--out", "lasso")
        assert parameter("lasso", "deviance") == pytest.approx(parameter("winnow", "deviance"))


def test_too_many_markers_are_refused():
    study = Study(individuals=60, markers=100)
    assert "at most 57" in refusal("fit", *study.words(), "--model", "ols", ranks=2)
    assert "--screen" in refusal("fit", *study.words(), "--model", "stepwise", "--direction",
                                 "backward")
    winnow("fit", *study.words(), "--model", "ols", "--screen", 10)
    assert len(chosen()) <= 10 and "p" not in rows("winnow.markers.tsv")[0]


def criterion(study, model, name):
    count, markers = study.x.shape
    squares = np.sum(residuals(study.y, np.c_[study.fixed, study.x[:, sorted(model)]]) ** 2)
    penalty = (2 + len(model)) * (2 if name == "aic" else np.log(count))
    choices = 2 * np.log(special.comb(markers, len(model))) if name == "ebic" else 0
    return count * np.log(squares / count) + penalty + choices


@pytest.mark.parametrize("direction", ["forward", "backward", "both"])
@pytest.mark.parametrize("name", ["aic", "bic", "ebic"])
def test_stepwise_takes_the_best_move_until_none_helps(direction, name):
    study = Study(markers=24)
    # The sum of two causes enters first, and leaves once both are in.
    study.calls[:, 5] = study.x[:, 10] + study.x[:, 20] + 0.3 * study.rng.normal(size=211)
    study.as_dosages()
    study.y += 6 * (study.x[:, 10] + study.x[:, 20])
    winnow("fit", *study.words(), "--model", "stepwise", "--direction", direction, "--tune", name)
    model = set(range(24)) if direction == "backward" else set()
    values = [criterion(study, model, name)]
    while True:
        moves = [model ^ {marker} for marker in range(24)
                 if direction != ("forward" if marker in model else "backward")]
        best = min(moves, key=lambda move: criterion(study, move, name))
        if criterion(study, best, name) >= values[-1]:
            break
        model = best
        values.append(criterion(study, model, name))
    assert chosen() == sorted(model)
    assert stored("winnow", f"path/{name}") == pytest.approx(values, rel=1e-9)
    assert direction != "both" or "snp6" in [row["removed"] for row in rows("winnow.path.tsv")]
    assert stored("winnow", "markers/effect")[chosen()] == pytest.approx(
        least_squares(np.c_[study.fixed, study.x[:, chosen()]], study.y)[0][2:], rel=1e-9)


def test_the_best_subset_bounds_the_search():
    study = Study(markers=10)
    winnow("fit", *study.words(), "--model", "stepwise")
    best = min(criterion(study, model, "bic")
               for size in range(11) for model in itertools.combinations(range(10), size))
    assert best - 1e-8 <= stored("winnow", "path/bic")[-1] < best + 2


@pytest.mark.parametrize("direction, markers", [("forward", 600), ("both", 600), ("backward", 40)])
def test_cross_validation_chooses_the_number_of_steps(direction, markers):
    study = Study(markers=markers, heritability=0.8)
    winnow("fit", *study.words(), "--model", "stepwise", "--tune", "cv", "--direction", direction)
    step = stored("winnow", "path/selected").argmax()
    assert step == np.nanargmin(stored("winnow", "path/cv"))
    assert 2 <= len(chosen()) == stored("winnow", "path/n_included")[step] <= 10
    assert stored("winnow", "markers/effect")[chosen()] == pytest.approx(
        least_squares(np.c_[study.fixed, study.x[:, chosen()]], study.y)[0][2:], rel=1e-8)


def test_screening_keeps_the_markers_that_explain_most():
    study = Study(markers=900)
    winnow("fit", *study.words(), "--model", "ridge", "--lambda", 1, "--screen", "auto")
    columns = residuals(study.x, study.fixed)
    gains = (columns.T @ study.y) ** 2 / np.sum(columns ** 2, axis=0)
    assert chosen() == sorted(np.argsort(-gains)[:int(211 / np.log(211))])


def test_further_rounds_find_a_marker_that_another_hides():
    study = Study(markers=300)
    study.calls[:, 200] = study.x[:, 100] + study.x[:, 100].std() * study.rng.normal(size=211)
    study.as_dosages()
    y = residuals(study.x[:, 200], np.c_[study.fixed, study.x[:, 100]])
    data = [*study.words(y=y + 0.1 * y.std() * study.rng.normal(size=211)), "--model", "ols"]
    winnow("fit", *data, "--screen", 10)
    assert 100 not in chosen()
    winnow("fit", *data, "--screen", 10, "--screen-rounds", 2)
    assert {100, 200} <= set(chosen())


@pytest.mark.parametrize("options", ["--method=gibbs", "--method=vb", "--model=bayes-r"])
def test_priors_after_screening_count_all_markers(options):
    study = Study(individuals=400, markers=3000, heritability=0.6)
    length = [] if "vb" in options else ["--iterations", 1500]
    winnow("fit", *study.words(), options, *length, "--out", "whole")
    winnow("fit", *study.words(), options, *length, "--screen", 200)
    assert np.count_nonzero(stored("winnow", "markers/pip")) <= 200
    for name in ["start", "n_markers"]:
        assert list(stored("winnow", f"regions/{name}")) == list(stored("whole", f"regions/{name}"))
    assert stored("winnow", "regions/pip")[stored("whole", "regions/pip") > 0.99].min() > 0.9
    assert np.corrcoef(*(column(f"{out}.predictions.tsv", "genetic_value")
                         for out in ["whole", "winnow"]))[0, 1] > 0.97
    if "bayes-r" not in options:
        assert parameter("winnow", "inclusion_probability") < 5 * 4 / 3000


def test_screening_is_repeated_in_each_fold():
    study = Study(individuals=200, markers=4000)
    winnow("cv", *study.words(y=study.rng.normal(size=200)), "--screen", 20, "--folds", 5,
           "--model", "ols,bayes-ridge:vb")
    for row in rows("winnow-cv.cv.tsv"):
        assert row["fold"] != "all" or float(row["marker_correlation"]) < 0.2
