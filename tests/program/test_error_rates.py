"""A long study, which prints the table of docs/significance.md: does each method hold its level?"""
from dataclasses import dataclass

import numpy as np
import pytest
from scipy import stats

from populations import as_columns, families, family_traits, write_genotypes
from support import long_study, stored, winnow, write_columns

pytestmark = long_study
POPULATIONS, TRAITS = 60, 10
INDIVIDUALS, MARKERS, CHROMOSOMES = 200, 200, 5
QTL = [20, 100, 180]


@dataclass
class Method:
    words: str
    is_binary: bool = False
    column: str = "significant"
    by_marker: bool = False  # whether the level is that of each test alone

    def run(self, calls, traits, seed, options, **columns):
        """Each trait's selected markers."""
        if self.is_binary:
            traits = 1 * (traits > np.quantile(traits, 0.7, axis=0))
        if "--kinship" in self.words and "--within" in options:
            options = []
        if "--permutations" not in self.words and "select" not in self.words:
            options = [word.replace("--within", "--factor") for word in options]
        winnow(*self.words.split(), *write_genotypes(calls, CHROMOSOMES), *options, "--seed", seed,
               "--pheno", write_columns("pheno.csv", **as_columns(traits), **columns),
               "--trait", ",".join(as_columns(traits)), "--out", "run")
        selected = stored("run", f"markers/{self.column}").reshape(traits.shape[1], -1) == 1
        if "--epistasis" in self.words:  # a false pair is an error too
            for trait in stored("run", "pairs/trait")[stored("run", "pairs/significant") == 1]:
                selected[int(trait[1:]), 0] = True
        return selected


METHODS = {
    "scan":
    Method("scan --permutations 99"), "scan, binary trait":
    Method("scan --permutations 99", True), "scan `--kinship`":
    Method("scan --permutations 99 --kinship"), "spike-slab VB":
    Method("fit --method vb --permutations 19"), "the same, `--kinship`":
    Method("fit --method vb --permutations 19 --kinship"), "the same, `--epistasis`":
    Method("fit --method vb --permutations 19 --epistasis --pairs 50"), "`bayes-ridge` VB":
    Method("fit --model bayes-ridge --method vb --permutations 19"), "spike-slab Gibbs":
    Method("fit --iterations 200 --chains 1 --permutations 19"), "lasso":
    Method("fit --model lasso --tune bic --lambda-min-ratio 0.2 --permutations 19"),
    "logistic lasso":
    Method("fit --model lasso --tune bic --lambda-min-ratio 0.2 --permutations 19",
           True), "Bayesian FDR":
    Method("fit", column="selected"), "Bayesian FDR, binary trait":
    Method("fit --iterations 1000", True, "selected"), "single split":
    Method("select --by split", column="selected"), "single split, binary trait":
    Method("select --by split", True, "selected"), "multi-split":
    Method("select --replicates 20 --folds 3", column="selected"), "stability":
    Method("select --by stability --expected-false 0.05 --replicates 25",
           column="selected"), "perturbation":
    Method("select --by perturbation --replicates 79 --folds 3", column="selected", by_marker=True)
}


def plain(rng):
    return families(rng, INDIVIDUALS, 1, MARKERS,
                    CHROMOSOMES), rng.normal(size=(INDIVIDUALS, TRAITS)), [], {}


def confounded(rng):
    calls, noise, _, _ = plain(rng)
    covariate = stats.zscore(calls[:, ::50].sum(axis=1)) + rng.normal(size=INDIVIDUALS)
    return calls, noise + covariate[:, None], ["--covar-name", "c"], {"c": covariate}


def related(rng):
    count = INDIVIDUALS // 10
    return (families(rng, count, 10, MARKERS, CHROMOSOMES), family_traits(rng, count, 10, TRAITS),
            ["--within", "family"], {"family": np.arange(INDIVIDUALS) // 10})


def with_qtl(rng):
    """Each explains a tenth."""
    calls, noise, _, _ = plain(rng)
    return calls, noise + stats.zscore(calls[:, QTL]).sum(axis=1)[:, None] / np.sqrt(7), [], {}


def selections(method, scenario, populations=POPULATIONS):
    runs = []
    for seed in range(populations):
        calls, traits, options, columns = scenario(
            np.random.default_rng([seed, len(scenario.__name__)]))
        runs.append(method.run(calls, traits, seed, options, **columns))
    return np.vstack(runs)


def assert_at_level(errors):
    assert stats.binomtest(errors.sum(), errors.size, 0.05, "greater").pvalue > 0.002


@pytest.mark.parametrize("name", METHODS)
def test_each_method_holds_its_level(name):
    method = METHODS[name]
    errors = [selections(method, scenario) for scenario in [plain, confounded, related]]
    errors = [one if method.by_marker else one.any(axis=1) for one in errors]
    found = selections(method, with_qtl, 20)
    power = np.mean([found[:, at - 2:at + 3].any(axis=1) for at in QTL])
    print(f"\n| {name} |", *(f"{one.mean():.3f} |" for one in errors), f"{power:.2f} |")
    for one in errors:
        assert_at_level(one)


def test_free_permutation_of_families_does_not():
    def freely(rng):
        return *related(rng)[:2], ["--assume-unrelated"], {}
    rate = selections(METHODS["scan"], freely).any(axis=1).mean()
    print(f"\nfamilies, assumed unrelated: {rate:.3f}")
    assert rate > 0.4


@pytest.mark.parametrize("missing", [0, 0.2])
def test_a_maximum_over_correlated_traits_holds_its_level(missing):
    errors = []
    for seed in range(600):
        rng = np.random.default_rng([seed, 0])
        if seed % TRAITS == 0:
            calls = plain(rng)[0]
        traits = rng.normal(size=(INDIVIDUALS, 4)) + 2 * rng.normal(size=(INDIVIDUALS, 1))
        traits[rng.random(traits.shape) < missing] = np.nan
        METHODS["scan"].run(calls, traits, seed, [])
        over_all = (stored("run", "significance/trait") == b"all") & (stored(
            "run", "significance/level") == 0.05)
        errors.append(stored("run", "significance/selected")[over_all][0] > 0)
    print(f"\nfour correlated traits, {missing:.0%} missing: {np.mean(errors):.3f}")
    assert_at_level(np.array(errors))


def test_the_false_share_is_the_reported_one_for_traits_from_the_prior():
    false, reported = [], []
    for seed in range(POPULATIONS):
        rng = np.random.default_rng([seed, 1])
        calls, noise, _, _ = plain(rng)
        is_qtl = rng.random((TRAITS, MARKERS)) < 0.025
        traits = noise + stats.zscore(calls) @ (is_qtl *
                                                rng.normal(0, np.sqrt(0.1), is_qtl.shape)).T
        method = Method(
            "fit --fdr 0.2 --fix inclusion_probability=0.025 --fix slab_variance_ratio=0.1",
            column="selected")
        selected = method.run(calls, traits, seed, [])
        sizes = np.maximum(selected.sum(axis=1), 1)
        false += list((selected & ~is_qtl).sum(axis=1) / sizes)
        reported += list(
            (selected * (1 - stored("run", "markers/pip").reshape(TRAITS, -1))).sum(axis=1) / sizes)
    print(f"\nfalse share {np.mean(false):.3f}, reported {np.mean(reported):.3f}")
    assert abs(np.mean(false) - np.mean(reported)) < 3 * stats.sem(np.subtract(false, reported))
