"""Every cell of the table of models works with all else, and every empty one is refused."""
import signal
from pathlib import Path

import pytest

from support import (SHRINKAGE, VARIATIONAL, column, mostly_long, refusal, rows, simulate,
                     simulated_studies, start, table_bytes, wait_for, winnow)

OF_GROUPS = ["group-lasso", "sparse-group-lasso", "group-spike-slab", "sparse-group-spike-slab"]
TABLE = {
    "one": ["ols", "stepwise", "ridge", "elastic-net", "adaptive-lasso", "lasso", *OF_GROUPS,
            *SHRINKAGE, "spike-slab", "bayes-r"],
    "vb": VARIATIONAL,
    "joint": ["lasso", "spike-slab", *OF_GROUPS],
    "study": ["lasso", *OF_GROUPS],
    "time": ["lasso", "spike-slab", "varying-coefficient"]}
MODELS = [*TABLE["one"], "varying-coefficient"]
CELLS = [f"{design} {model}" for design, models in TABLE.items() for model in models]


def inputs(design):
    """With covariates, missing calls and missing records."""
    shape = dict(individuals=301, markers=61, chromosomes=3, qtl=4, covariates=2, group_size=5,
                 missing_rate=0.03, missing_traits=0.1, heritability=0.6)
    if design == "study":
        return simulated_studies(2, **{**shape, "individuals": 602})
    more, options = {"one": ({}, ""), "vb": ({}, "--method vb"),
                     "joint": ({"traits": 2, "shared_qtl": "true"}, "--trait all --joint"),
                     "time": ({"visits": 5}, "--time time")}[design]
    return [*simulate("sim", **shape, **more), *options.split()]


def chosen(model):
    return ["--model", model, *(["--groups", "sim.groups.csv"] if model in OF_GROUPS else [])]


def interrupt(words):
    """Doubles the permutations until the run outlasts the signal's way to it."""
    for count in (19 << power for power in range(12)):
        Path("broken.log").unlink(missing_ok=True)
        process = start([*words, "--permutations", count, "--restart", "--out", "broken"])
        wait_for("broken.log", process)
        process.send_signal(signal.SIGUSR1)
        if process.wait() == 75:
            return [*words, "--permutations", count]
    pytest.fail("no run was interrupted")


@pytest.mark.parametrize("cell", mostly_long(CELLS, 6))
def test_a_model_fits_predicts_validates_permutes_and_resumes(cell):
    design, model = cell.split()
    is_sampled = design != "vb" and (model in SHRINKAGE or model.endswith(("slab", "bayes-r")))
    words = [*inputs(design), *chosen(model), *(["--iterations", 200] if is_sampled else [])]
    winnow("fit", *words, "--out", "fit")
    winnow("fit", *words, "--shards", 2, "--out", "sharded", ranks=2)
    assert table_bytes("sharded") == table_bytes("fit")

    prefix = "sim.study1" if design == "study" else "sim"
    winnow("predict", "--fit", "fit.h5", "--bfile", prefix, "--covar", f"{prefix}.covar.csv",
           *(["--trait", "study1"] if design == "study" else []), "--out", "new")
    new = column("new.predictions.tsv", "prediction")
    old = column("fit.predictions.tsv", "prediction")[:len(new)]
    # A study's own missing calls count as its mean, and new ones as that of all studies.
    is_alike = (column("new.predictions.tsv", "call_rate") == 1) | (design != "study")
    assert is_alike.sum() > 20 and new[is_alike] == pytest.approx(old[is_alike], abs=1e-6)

    winnow("cv", *words, "--folds", 3, "--out", "cv")
    assert all(float(row["marker_correlation"]) > 0.2 for row in rows("cv.cv.tsv")
               if row["fold"] == "all")

    permuted = interrupt([*words, "--assume-unrelated"])
    assert "Resuming" in winnow("fit", *permuted, "--out", "broken", ranks=2).stdout
    winnow("fit", *permuted, "--out", "unbroken")
    assert table_bytes("broken") == table_bytes("unbroken")
    assert any(int(row["selected"]) > 0 for row in rows("unbroken.significance.tsv")
               if row["replicates"] != "NA")


@pytest.mark.parametrize("design", TABLE)
def test_other_models_are_refused_with_the_names_of_those_that_exist(design):
    words = inputs(design)
    for model in set(MODELS) - set(TABLE[design]):
        error = refusal("fit", *words, *chosen(model))
        remedies = ["--time"] if model == "varying-coefficient" else TABLE[design]
        assert all(remedy in error for remedy in remedies), error
