"""winnow select against least squares and the sandwich; q-values of markers and groups."""
import numpy as np
import pytest
from scipy import stats

from populations import as_columns, cross, families, write_genotypes
from support import (Study, column, least_squares, long_study, refusal, residuals, rows, stored,
                     winnow, write_columns, write_table)


def select(*words):
    return winnow("select", *words, "--out", "run")


def region_of_markers(prefix="run"):
    sizes = column(f"{prefix}.regions.tsv", "n_markers").astype(int)
    return np.repeat(np.arange(len(sizes)), sizes)


def test_a_split_chooses_on_one_half_and_tests_on_the_other():
    study = Study(individuals=81, markers=60, heritability=0.8)
    options = ["--by", "split", "--folds", 3, "--assume-unrelated"]
    # A nudge moves the estimates only if its individual is in the second half.
    select(*study.words(**as_columns(study.y[:, None] + 1e-7 * np.eye(81, 82, 1))), *options)
    effects = np.nan_to_num(stored("run", "regions/neg_log10_p")).reshape(82, -1)
    second = np.any(abs(effects[1:] - effects[0]) > 1e-12, axis=1)
    assert second.sum() == 40

    select(*study.words(), *options)
    chosen = stored("run", "markers/frequency") == 1
    assert 3 <= chosen.sum() <= (40 - 2) // 2
    x = np.where(np.isnan(study.calls), np.nanmean(study.calls[second], axis=0), study.calls)
    r2 = np.corrcoef(residuals(study.x, study.fixed).T) ** 2
    beside = chosen.copy()
    for lead in np.flatnonzero(chosen):
        for side in [np.arange(lead), np.arange(lead + 1, 60)]:
            if len(side) > 0 and r2[lead, side].max() > 0.5:
                beside[side[r2[lead, side].argmax()]] = True
    assert beside.sum() > chosen.sum()
    columns = np.c_[study.fixed, x[:, beside]][second]
    inverse, df = np.linalg.pinv(columns, 1e-9), 40 - np.linalg.matrix_rank(columns)
    effects = inverse @ study.y[second]
    errors = np.linalg.norm(inverse, axis=1) * np.sqrt(
        np.sum((study.y[second] - columns @ effects)**2) / df)
    tested = np.r_[False, False, chosen[beside]]
    is_estimable = (np.diag(inverse @ columns) > 1 - 1e-9)[tested]
    assert not is_estimable.all()
    p = np.where(is_estimable, 2 * stats.t.sf(abs(effects / errors), df)[tested], 1)
    assert stored("run", "markers/effect")[chosen] == pytest.approx(
        np.where(is_estimable, effects[tested], np.nan), rel=1e-8, nan_ok=True)
    assert stored("run", "markers/p")[chosen] == pytest.approx(p, rel=1e-7)
    adjusted = stored("run", "markers/p_adjusted")
    assert adjusted[chosen] == pytest.approx(np.minimum(1, len(p) * p), rel=1e-7)
    assert np.all(adjusted[~chosen] == 1)

    columns = np.c_[study.fixed, x[:, chosen]][second]
    squares, df = least_squares(columns, study.y[second])[2], 40 - columns.shape[1]
    regions = region_of_markers()[chosen]
    assert len(set(regions)) < len(regions)
    for region in set(regions):
        without = least_squares(columns[:, np.r_[True, True, regions != region]],
                                study.y[second])[2]
        count = np.sum(regions == region)
        p = stats.f.sf((without / squares - 1) * df / count, count, df)
        assert stored("run", "regions/p_adjusted")[region] == pytest.approx(
            min(1, p * len(set(regions))), rel=1e-7)

    select(*study.words(y=np.where(second, study.rng.normal(size=81), study.y)), *options)
    assert np.array_equal(stored("run", "markers/frequency") == 1, chosen)


@pytest.mark.parametrize("method", ["split", "multi-split", "stability", "perturbation"])
def test_strong_qtl_are_found_in_any_units(method):
    rng = np.random.default_rng(1)
    calls = families(rng, 300, 1, 80, 4)
    y = calls[:, [10, 50]] @ [1.2, -1.2] + rng.normal(size=300)
    select(*write_genotypes(calls, 4), "--pheno", write_columns("two.csv", y=y, z=5 - 40 * y),
           "--trait", "all", "--by", method, *["--replicates", 40] * (method != "split"))
    for table in ["markers", "regions"]:
        for name in ["selected", "frequency"]:
            first, second = column(f"run.{table}.tsv", name).reshape(2, -1)
            assert np.array_equal(first, second)
    selected = set(np.flatnonzero(column("run.markers.tsv", "selected")[:80]))
    assert selected == {10, 50} or method in ["stability", "perturbation"] and selected > {10, 50}
    assert column("run.regions.tsv", "selected")[region_of_markers()[[10, 50]]].all()
    assert all(row["null"].startswith("conditional") and row["controls"]
               for row in rows("run.significance.tsv"))


@long_study
def test_splits_do_not_select_a_qtl_s_neighbours_in_a_dense_cross():
    rng = np.random.default_rng(7)
    calls = cross(rng, 200, 200, 2, 1)
    traits = as_columns(calls[:, [50]] + rng.normal(size=(200, 40)))
    select(*write_genotypes(calls, 2), "--pheno", write_columns("pheno.csv", **traits), "--trait",
           "all", "--replicates", 10, "--folds", 3)
    assert np.delete(column("run.markers.tsv", "selected").reshape(40, -1), 50,
                     axis=1).any(axis=1).sum() <= 4
    regions = column("run.regions.tsv", "selected").reshape(40, -1)
    assert regions[:,
                   np.searchsorted(column("run.regions.tsv", "n_markers").cumsum(), 51)].sum() >= 25


def test_stability_keeps_its_quota_and_its_bound():
    rng = np.random.default_rng(2)
    done = select(*write_genotypes(rng.binomial(2, 0.4, (100, 120)) * 1.0, 4), "--by", "stability",
                  "--pheno", write_columns("noise.csv", **as_columns(rng.normal(size=(100, 30)))),
                  "--trait", "all", "--replicates", 20)
    assert "at most 0.817; each half chose 7" in done.stdout  # floor(sqrt(60)), and 49 / 60
    assert column("run.markers.tsv", "frequency").reshape(30, -1).sum(axis=1) == pytest.approx(7)
    assert column("run.markers.tsv", "selected").sum() / 30 < 49 / 60


def test_perturbation_without_a_penalty_gives_the_sandwich():
    rng = np.random.default_rng(3)
    calls = rng.binomial(2, 0.2, (3000, 4)) * 1.0
    covariate = calls[:, 1] + rng.normal(size=3000)
    y = 0.3 * calls[:, 0] + covariate + (0.5 + calls[:, 0]) * rng.normal(size=3000)
    select(*write_genotypes(calls, 4), "--pheno", write_columns("pheno.csv", y=y, c=covariate),
           "--trait", "y", "--covar-name", "c", "--by", "perturbation", "--lambda", 0,
           "--replicates", 2000)
    columns = np.c_[calls, covariate, np.ones(3000)]
    effects, naive, _ = least_squares(columns, y)
    sandwich = np.linalg.norm(np.linalg.pinv(columns) * (y - columns @ effects), axis=1)
    assert sandwich[0] > 1.25 * naive[0]
    assert stored("run", "markers/effect") == pytest.approx(effects[:4], abs=1e-6)
    assert stored("run", "markers/sd") == pytest.approx(sandwich[:4], rel=0.06)
    assert stored("run", "markers/p") == pytest.approx(
        2 * stats.norm.sf(abs(effects / sandwich))[:4], abs=0.06)
    assert stored("run", "markers/p_adjusted")[0] == pytest.approx(4 * 2 / 2001)


def test_perturbation_starts_from_the_adaptive_lasso():
    study = Study()
    select(*study.words(), "--by", "perturbation", "--replicates", 39)
    winnow("fit", *study.words(), "--model", "adaptive-lasso")
    assert np.count_nonzero(stored("winnow", "markers/effect")) > 1
    assert stored("run", "markers/effect") == pytest.approx(stored("winnow", "markers/effect"),
                                                            abs=1e-5)


def test_what_cannot_work_is_refused():
    study = Study()
    words = ["select", *study.words()]
    assert "choose none" in refusal(*words, "--by", "stability", "--expected-false", 0.01, ranks=2)
    assert "give at least 39" in refusal(*words, "--by", "perturbation", "--replicates", 38)
    assert "--by stability" in refusal(*words, "--cutoff", 0.9)
    write_columns("pheno.csv", y=study.y[:15], c=study.weights[:15])
    assert "too few to halve" in refusal(*words)
    assert "no unique fit" in refusal(*words, "--by", "perturbation", "--lambda", 0)


@pytest.mark.parametrize("options", ["--method gibbs", "--method vb", "--screen 40"])
def test_markers_and_groups_have_q_values(options):
    study = Study()
    winnow("fit", *study.words(), *options.split())
    regions = region_of_markers("winnow")
    write_table("groups.csv", ["marker", "group"],
                [[f"snp{at + 1}", f"g{region}"] for at, region in enumerate(regions)])
    winnow("fit", *study.words(), *options.split(), "--groups", "groups.csv")
    assert stored("winnow", "groups/pip") == pytest.approx(stored("winnow", "regions/pip"),
                                                           abs=1e-12)
    for table in ["markers", "regions", "groups"]:
        pips = stored("winnow", f"{table}/pip")
        q_values = np.array([np.mean(1 - pips[pips >= pip]) for pip in pips])
        assert stored("winnow", f"{table}/q_value") == pytest.approx(q_values)
        assert np.array_equal(stored("winnow", f"{table}/selected"), q_values <= 0.05)
    assert all(("uncalibrated" in row["method"]) == ("vb" in options)
               for row in rows("winnow.significance.tsv"))
