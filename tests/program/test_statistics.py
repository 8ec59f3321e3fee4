"""The command's numbers, against oracles that share no code with it."""
import itertools
import math

import numpy as np
import pytest

from support import (DATA, column, needs_real_data, parameter, read_calls, rows, simulate, stored,
                     winnow, write_columns, write_geno, write_table)


def enumerate_models(calls, trait, fixed):
    """Under the documented prior: PIPs, mean effects per allele, and four interleaved groups."""
    centred = np.nan_to_num(calls - np.nanmean(calls, axis=0))
    spread = centred.std(axis=0)
    projection = np.eye(len(trait)) - fixed @ np.linalg.pinv(fixed)
    freedom = len(trait) - fixed.shape[1]
    x = projection @ centred / spread
    scale = np.sqrt(trait @ projection @ trait / freedom)
    scores, gram, count = x.T @ trait / scale, x.T @ x, x.shape[1]
    markers_per_qtl = count / min(10, count / 2)
    slabs = np.logspace(-3, 3, 60)
    slab_prior = -2 * np.log(slabs) - markers_per_qtl * freedom / np.trace(gram) / slabs
    total, pips, effects, of_groups = 0, np.zeros(count), np.zeros(count), np.zeros(4)
    for model in map(np.array, itertools.product([False, True], repeat=count)):
        values, axes = np.linalg.eigh(gram[np.ix_(model, model)])
        means = (axes.T @ scores[model] / (values + 1 / slabs[:, None])) @ axes.T
        weights = np.exp(
            slab_prior - np.log1p(np.outer(slabs, values)).sum(axis=1) / 2
            - (0.01 + freedom / 2) * np.log((0.02 + freedom - means @ scores[model]) / freedom)
            + math.lgamma(1 + model.sum()) + math.lgamma(markers_per_qtl + count - model.sum()))
        total += weights.sum()
        pips[model] += weights.sum()
        effects[model] += weights @ means
        of_groups += weights.sum() * model.reshape(-1, 4).any(axis=0)
    return pips / total, effects / total * scale / spread, of_groups / total


@pytest.mark.parametrize("sampler", ["informed", "plain"])
def test_default_priors_match_the_enumeration_of_all_models(sampler):
    simulate("sim", individuals=150, markers=12, chromosomes=1, qtl=2, heritability=0.2,
             missing_rate=0.03)
    calls = read_calls("sim")
    male = np.arange(150) % 3 == 0
    trait = 5 * np.loadtxt("sim.pheno.csv", delimiter=",", skiprows=1, usecols=1) + 4 * male + 70
    write_columns("records.csv", weight=trait, sex=np.where(male, "M", "F"))
    write_table("groups.csv", ["marker", "group"],
                [[f"snp{at + 1}", f"g{at % 4}"] for at in range(12)])
    winnow("fit", "--bfile", "sim", "--pheno", "records.csv", "--covar-name", "sex",
           "--iterations", 150000, "--sampler", sampler, "--groups", "groups.csv")

    fixed = np.column_stack([np.ones(150), male])
    pips, effects, of_groups = enumerate_models(calls, trait, fixed)
    assert column("winnow.groups.tsv", "pip") == pytest.approx(of_groups, abs=0.006)
    assert column("winnow.markers.tsv", "pip") == pytest.approx(pips, abs=0.006)
    assert column("winnow.markers.tsv", "effect") == pytest.approx(effects, abs=0.03)
    frequencies = column("winnow.markers.tsv", "freq")
    assert frequencies == pytest.approx(np.nanmean(calls, axis=0) / 2)
    genetic = np.nan_to_num(calls - 2 * frequencies) @ effects
    assert [parameter("winnow", name) for name in ["intercept", "sex[M]"]] == pytest.approx(
        np.linalg.lstsq(fixed, trait - genetic, rcond=None)[0], abs=0.02)


@pytest.fixture
def fit_table(small):
    calls = read_calls("sim")[:, :400]
    trait = np.loadtxt("sim.pheno.csv", delimiter=",", skiprows=1, usecols=1)

    def fit(name, change_calls=lambda calls: calls, change_trait=lambda trait: trait):
        write_geno("geno.csv", change_calls(calls.copy()))
        write_columns("pheno.csv", y=change_trait(trait))
        winnow("fit", "--geno", "geno.csv", "--pheno", "pheno.csv", *small[4:],
               "--iterations", 200, "--out", name)
        return {key: column(f"{name}.markers.tsv", key) for key in ["freq", "effect", "sd", "pip"]}
    return fit


def assert_close(found, expected):
    for key, values in expected.items():
        assert found[key] == pytest.approx(values, rel=1e-4, abs=1e-7 * abs(values).max()), key


def test_rescaling_the_trait_rescales_effects_and_nothing_else(fit_table):
    base = fit_table("base")
    assert_close(fit_table("scaled", change_trait=lambda trait: 1000 * trait + 7),
                 {**base, "effect": 1000 * base["effect"], "sd": 1000 * base["sd"]})
    assert parameter("scaled", "heritability") == pytest.approx(parameter("base", "heritability"))
    assert parameter("scaled", "intercept") == pytest.approx(
        1000 * parameter("base", "intercept") + 7)


def test_adding_a_covariate_effect_changes_no_marker(fit_table):
    covariate = np.loadtxt("sim.covar.csv", delimiter=",", skiprows=1, usecols=1)
    assert_close(fit_table("shifted", change_trait=lambda trait: trait + 9 * covariate),
                 fit_table("base"))
    assert parameter("shifted", "covariate1") == pytest.approx(parameter("base", "covariate1") + 9)


def test_swapping_alleles_negates_their_effects(fit_table):
    swapped = np.arange(400) % 3 == 0
    base = fit_table("base")
    assert_close(fit_table("swapped", change_calls=lambda calls: abs(2 * swapped - calls)),
                 {**base, "effect": np.where(swapped, -1, 1) * base["effect"],
                  "freq": abs(swapped - base["freq"])})


def test_identical_markers_share_a_qtl_even_across_windows():
    simulate("sim", individuals=600, markers=800, qtl=0)
    calls = read_calls("sim")
    calls[:, 200:600] = calls[:, [400]]
    noise = np.random.default_rng(1).normal(size=600)
    write_geno("geno.csv", calls)
    write_columns("pheno.csv", y=calls[:, 400] / calls[:, 400].std() + noise)
    winnow("fit", "--geno", "geno.csv", "--pheno", "pheno.csv", "--iterations", 20000)
    pips = column("winnow.markers.tsv", "pip")[200:600]
    assert pips.max() < 1.3 * pips.min()
    found = [row for row in rows("winnow.regions.tsv") if row["selected"] == "1"]
    assert len(found) == 1 and int(found[0]["n_markers"]) >= 400


@pytest.mark.parametrize("changed", [0, 3])
def test_distant_proxies_share_a_qtl_as_their_likelihoods_say(changed):
    simulate("sim", individuals=1000, markers=2000, qtl=0)
    generator = np.random.default_rng(2)
    calls = read_calls("sim")
    calls[:, 100] = calls[:, 1700] = generator.binomial(2, 0.4, 1000)
    calls[:changed, 100] = (calls[:changed, 100] + 1) % 3
    trait = 0.6 * calls[:, 1700] + generator.normal(size=1000)
    write_geno("geno.csv", calls)
    write_columns("pheno.csv", y=trait)
    winnow("fit", "--geno", "geno.csv", "--pheno", "pheno.csv", "--iterations", 5000)
    unexplained = 1 - np.corrcoef(trait, calls[:, [100, 1700]].T)[0, 1:] ** 2
    likelihoods = (unexplained / unexplained[0]) ** -500
    assert column("winnow.markers.tsv", "pip")[[100, 1700]] == pytest.approx(
        likelihoods / likelihoods.sum(), abs=0.03)


def test_markers_set_aside_do_not_cut_a_region():
    simulate("sim", individuals=500, markers=400, qtl=0)
    calls = read_calls("sim")
    calls[:, 101:300] = 0
    calls[:, 300] = calls[:, 100]
    write_geno("geno.csv", calls)
    write_columns("pheno.csv", y=2 * calls[:, 100] + np.random.default_rng(3).normal(size=500))
    winnow("fit", "--geno", "geno.csv", "--pheno", "pheno.csv")
    found, = [row for row in rows("winnow.regions.tsv") if row["selected"] == "1"]
    assert int(found["first_marker"][3:]) <= 101 and int(found["last_marker"][3:]) >= 301


def test_a_model_that_is_mostly_empty_converges():
    assert "Converged" in winnow("fit", *simulate("sim", markers=6, qtl=0)).stdout


def test_planted_qtl_and_heritability_are_recovered():
    data = simulate("sim", individuals=2000, markers=5000, qtl=12, heritability=0.6)
    assert "Converged" in winnow("fit", *data).stdout
    assert parameter("winnow", "heritability") == pytest.approx(0.6, abs=0.04)
    found = [row for row in rows("winnow.regions.tsv") if row["selected"] == "1"]
    for qtl in rows("sim.truth.tsv"):
        assert float(qtl["variance"]) < 0.02 or any(
            region["chr"] == qtl["chr"] and int(region["start"]) <= int(qtl["pos"])
            <= int(region["end"]) for region in found)


def test_pure_noise_gives_no_qtl():
    winnow("fit", *simulate("sim", individuals=500, markers=2000, qtl=0))
    assert not column("winnow.regions.tsv", "selected").any()


def test_simulated_linkage_decays_with_distance():
    simulate("sim", individuals=1000, markers=2000, chromosomes=1)
    squares = np.corrcoef(read_calls("sim").T) ** 2
    near, middle, far = (np.diagonal(squares, lag).mean() for lag in [1, 10, 500])
    assert 0.2 < near < 0.5, "as between neighbours on a genotyping array"
    assert near > 1.5 * middle and middle > 20 * far


@needs_real_data
@pytest.mark.parametrize("ranks", [1, 2])
def test_mice_have_the_hdl_qtl_on_chromosome_1(ranks):
    mice = DATA / "mice"
    done = winnow("fit", "--bfile", mice / "mice", "--pheno", mice / "pheno.csv", "--trait", "HDL",
                  "--covar", mice / "covar.csv", "--covar-name", "sex", ranks=ranks)
    assert "Converged" in done.stdout
    region, = [row for row in rows("winnow.regions.tsv") if row["lead_marker"] == "rs13476237"]
    assert (region["chr"], region["selected"]) == ("1", "1") and float(region["pip"]) > 0.99


@needs_real_data
def test_barley_has_its_heading_date_qtl_on_chromosome_2():
    barley = DATA / "barley"
    done = winnow("fit", "--geno", barley / "geno.csv", "--map", barley / "map.csv",
                  "--pheno", barley / "pheno.csv", "--trait", "hddate")
    assert "149 individuals" in done.stdout
    assert any(row["chr"] == "2" and float(row["start"]) <= 39.3 <= float(row["end"])
               for row in rows("winnow.regions.tsv") if row["selected"] == "1")


def test_chains_agree_where_many_individuals_pin_linked_effects_down():
    words = simulate("sim", individuals=40_000, markers=200, chromosomes=1, qtl=12)
    winnow("fit", *words, "--iterations", 400)
    assert stored("winnow", "traits/pip_error")[0] < 0.05
