"""A cross's missing calls are their expectations given the others."""
import itertools

import numpy as np
import pytest

from genotype_formats import write_lines
from support import DATA, centred, column, needs_real_data, rows, winnow, write_columns, write_geno

POSITIONS = np.array([0, 8, 8, 30, 41])
FRACTIONS = (1 - np.exp(-np.diff(POSITIONS) / 50)) / 2
# Meioses behind a genotype, copies in each, and the chance of a switch between neighbours.
CROSSES = {"bc": (1, 1, FRACTIONS), "dh": (1, 2, FRACTIONS), "f2": (2, 1, FRACTIONS),
           "riself": (1, 2, 2 * FRACTIONS / (1 + 2 * FRACTIONS)),
           "risib": (1, 2, 4 * FRACTIONS / (1 + 6 * FRACTIONS))}
MEANINGS = {"A": [0], "H": [1], "B": [2], "D": [0, 1], "C": [1, 2], "-": [0, 1, 2]}


def all_genotypes(cross):
    meioses, copies, switches = CROSSES[cross]
    gametes = np.array(list(itertools.product([0, 1], repeat=meioses * 5))).reshape(-1, meioses, 5)
    chances = np.where(np.diff(gametes) != 0, switches, 1 - switches).prod(axis=(1, 2))
    return copies * gametes.sum(axis=1), chances / chances.sum()


def draw(cross, count, rng):
    """The letters, and their expected counts."""
    genotypes, chances = all_genotypes(cross)
    letters = np.array(list("AHB"))[genotypes[rng.choice(len(chances), count, p=chances)]]
    if cross == "f2":
        letters[:, 3] = np.where(letters[:, 3] == "B", "B", "D")
        letters[::2, 0] = np.where(letters[::2, 0] == "A", "A", "C")
    letters[rng.random(letters.shape) < 0.3] = "-"
    expected = []
    for row in letters:
        weights = chances * np.all([np.isin(own, MEANINGS[letter])
                                    for own, letter in zip(genotypes.T, row)], axis=0)
        expected.append(weights @ genotypes / weights.sum())
    return letters, np.array(expected)


def check(expected, y, tolerance):
    x = centred(expected)
    found = "winnow-scan.markers.tsv"
    assert column(found, "freq") == pytest.approx(expected.mean(axis=0) / 2, abs=tolerance)
    assert column(found, "effect") == pytest.approx(x.T @ y / (x**2).sum(axis=0), abs=tolerance)


def write_cross(chromosome, letters, **traits):
    blanks = [""] * len(traits)
    return write_lines("cross.csv", [[*traits, *"abcde"], blanks + [chromosome] * 5,
                                     [*blanks, *POSITIONS],
                                     *np.c_[(*traits.values(), letters)]], ",")


@pytest.mark.parametrize("cross", CROSSES)
def test_filled_calls_are_the_means_over_all_meioses(cross):
    rng = np.random.default_rng(1)
    letters, expected = draw(cross, 120, rng)
    y = expected[:, 2] + rng.normal(size=120)
    told = ["--cross", cross] if cross in ["dh", "risib"] else []
    assert f"--cross {cross};" in winnow("scan", *write_cross(1, letters, y=y), *told).stdout
    check(expected, y, 1e-3)


def test_each_sex_has_its_own_classes_on_x():
    rng = np.random.default_rng(2)
    letters, expected = map(np.vstack, zip(draw("dh", 60, rng), draw("bc", 60, rng)))
    y = expected[:, 2] + rng.normal(size=120)
    winnow("scan", *write_cross("X", letters, y=y, sex=np.repeat(["m", "f"], 60)), "--cross", "f2")
    check(expected, y, 1e-3)


@pytest.mark.parametrize("cross", ["bc", "riself"])
def test_without_a_map_and_with_other_alleles_counted_the_calls_tell_both(cross):
    rng = np.random.default_rng(3)
    letters, expected = draw(cross, 3000, rng)
    expected[:, [1, 4]] = 2 - expected[:, [1, 4]]
    y = expected[:, 2] + rng.normal(size=3000)
    winnow("scan", "--geno", write_geno("geno.csv", np.where(letters == "-", np.nan, expected)),
           "--pheno", write_columns("y.csv", y=y), "--cross", cross)
    check(expected, y, 0.02)


@needs_real_data
def test_selective_genotyping_gives_the_lods_of_r_qtl_s_probabilities():
    winnow("scan", "--geno", DATA / "formats" / "iron_cross.csv", "--trait", "liver",
           "--covar-name", "sex")
    lods = {row["marker"]: float(row["lod"]) for row in rows("winnow-scan.markers.tsv")}
    assert [lods[name] for name in ["D2Mit17", "D16Mit30", "D7Mit71", "D8Mit294"]] == pytest.approx(
        [4.749, 4.204, 3.839, 3.401], abs=0.01)
