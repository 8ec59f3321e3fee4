"""Genetic values for new genotypes, by winnow predict and by plink2."""
from pathlib import Path

import h5py
import numpy as np
import pytest

from support import (column, launch, parameter, read_calls, read_trait, refusal, rows, simulate,
                     table_bytes, the_one_error, winnow, write_columns, write_geno, write_plink)

RIDGE = ["--model", "bayes-ridge", "--method", "vb"]
PREDICTED = "winnow-predict.predictions.tsv"


@pytest.fixture
def bim(small):
    """Fits sim.* into winnow.*, and returns its markers."""
    winnow("fit", *small, *RIDGE)
    return [line.split() for line in Path("sim.bim").read_text().splitlines()]


def expected_values(calls):
    return np.nan_to_num(calls - 2 * column("winnow.markers.tsv", "freq")) @ column(
        "winnow.markers.tsv", "effect")


def predict(*arguments, **options):
    return winnow("predict", "--fit", "winnow.h5", *arguments, **options)


@pytest.mark.parametrize("options", [RIDGE, ["--iterations", 200], ["--method", "vb"]])
def test_predicting_the_fitted_genotypes_repeats_the_fit(small, options):
    winnow("fit", *small, *options)
    predict(*small[:2], *small[4:])
    for name in ["genetic_value", "prediction"]:
        assert column(PREDICTED, name) == pytest.approx(column("winnow.predictions.tsv", name),
                                                        abs=1e-6)
    assert column(PREDICTED, "genetic_value") == pytest.approx(expected_values(read_calls("sim")),
                                                               abs=1e-6)


def scrambled(calls, bim, generator):
    """Shuffled, swapped, renamed and thinned. Returns its options, and the calls that count."""
    fates = generator.choice(["same", "swap", "rename", "case", "absent", "clash"], len(bim),
                             p=[0.3, 0.3, 0.1, 0.1, 0.1, 0.1])
    new_bim = [{
        "swap": [*words[:4], words[5], words[4]], "rename":
        ["chr" + words[0], ".", *words[2:4], words[5], words[4]], "case":
        [*words[:3], "5", words[4].lower(), words[5].lower()], "clash": [*words[:4], "A", "T"]
    }.get(fate, words) for words, fate in zip(bim, fates)]
    new_calls = np.where(np.isin(fates, ["swap", "rename"]), 2 - calls, calls)
    order = generator.permutation(np.flatnonzero(fates != "absent"))
    return (write_plink("new", new_calls[:, order], [new_bim[at] for at in order]),
            np.where(np.isin(fates, ["absent", "clash"]), np.nan, calls), fates)


@pytest.mark.parametrize("seed", range(3))
def test_markers_are_aligned_by_id_position_and_allele(bim, seed):
    generator = np.random.default_rng(seed)
    calls = generator.choice([0, 1, 2, np.nan], (1 + 150 * seed, len(bim)))
    data, counted, fates = scrambled(calls, bim, generator)
    log = predict(*data).stdout
    assert column(PREDICTED, "genetic_value") == pytest.approx(expected_values(counted), abs=1e-6)
    assert f"{np.sum(fates == 'rename')} by position" in log
    assert f"{np.isin(fates, ['swap', 'rename']).sum()} count the other allele" in log
    assert f"{np.sum(fates == 'clash')} of them because their alleles differ" in log


def test_a_marker_that_was_left_out_does_not_stand_in_for_its_neighbour(small, bim):
    calls = read_calls("sim")
    bim[1][3] = bim[0][3]
    Path("out.txt").write_text("snp2\n")
    winnow("fit", *write_plink("twins", calls, bim), *small[2:], *RIDGE, "--exclude", "out.txt")
    assert "0 by position" in predict(*write_plink("new", calls[:, 1:], bim[1:])).stdout


def test_an_allele_that_plink_has_not_seen_is_the_other_one(bim):
    calls = np.zeros((3, len(bim)))
    predict(*write_plink("new", calls, [[*words[:4], "0", words[4]] for words in bim]))
    assert column(PREDICTED, "genetic_value") == pytest.approx(expected_values(calls + 2), abs=1e-6)


def test_tables_of_dosages_are_predicted(bim):
    calls = 0.9 * read_calls("sim")[:40]
    predict("--geno", write_geno("new.csv", calls))
    assert column(PREDICTED, "genetic_value") == pytest.approx(expected_values(calls), abs=1e-6)


@pytest.mark.parametrize("recode, words", [
    (lambda calls: 2 - calls, "other allele"),
    (lambda calls: np.where(np.arange(1237) % 4 == 0, 2 - calls, calls), "other allele"),
    (lambda calls: 50 * calls, "from 0 to 100"),
    (lambda calls: np.minimum(calls, 1), "from 0 to 1")])
def test_a_table_in_another_coding_is_refused(bim, recode, words):
    data = ["--geno", write_geno("new.csv", recode(read_calls("sim")[:60]))]
    assert words in the_one_error(predict(*data, status=2))
    predict(*data, "--trust-coding")


def test_centred_codes_predict_as_counts_do(bim):
    calls = read_calls("sim")[:60]
    predict("--geno", write_geno("new.csv", calls - 1))
    assert column(PREDICTED, "genetic_value") == pytest.approx(expected_values(calls), abs=1e-6)


def test_failed_samples_and_markers_are_not_passed_off_as_average(small, bim):
    calls = read_calls("sim")
    calls[0], calls[1, 100:] = np.nan, np.nan
    data = write_plink("new", calls, bim)
    for done, table in [(predict(*data), PREDICTED),
                        (winnow("fit", *data, *small[2:], *RIDGE), "winnow.predictions.tsv")]:
        assert "most calls are missing for 'ind1', 'ind2'" in done.stdout
        assert column(table, "call_rate") == pytest.approx(np.isfinite(calls).mean(axis=1))
        assert list(np.isnan(column(table, "genetic_value"))[:3]) == [True, False, False]
    calls[:, 200:] = np.nan
    assert "nobody has calls" in the_one_error(predict(*write_plink("new", calls, bim), status=2))


def test_ranks_and_threads_change_no_byte(bim):
    predict("--bfile", "sim", "--threads", 1, "--out", "one")
    predict("--bfile", "sim", "--threads", 2, "--out", "many", ranks=3)
    assert table_bytes("one") == table_bytes("many")


def test_plink2_turns_the_score_file_into_the_same_values(bim):
    generator = np.random.default_rng(5)
    calls = generator.choice([0, 1, 2, np.nan], (60, len(bim)))
    swapped = generator.random(len(bim)) < 0.5
    data = write_plink("new", np.where(swapped, 2 - calls, calls), [
        [*words[:4], words[5], words[4]] if swap else words for words, swap in zip(bim, swapped)])
    launch([
        "plink2", *data, "--score", "winnow.score.tsv", "1", "2", "3", "header-read", "center",
        "no-mean-imputation", "cols=+scoresums", "--read-freq", "winnow.score.tsv", "--memory",
        "700"
    ])
    assert column("plink2.sscore", "effect_SUM") == pytest.approx(expected_values(calls), abs=2e-5)


def test_each_trait_has_its_own_effects_and_score_file():
    data = simulate("sim", individuals=100, markers=200, traits=3)
    winnow("fit", *data, "--trait", "all", *RIDGE)
    predict(*data[:2], "--trait", "trait3,TRAIT1")
    fitted = column("winnow.predictions.tsv", "prediction")
    assert column(PREDICTED, "prediction") == pytest.approx(np.r_[fitted[200:], fitted[:100]],
                                                            abs=1e-6)
    assert column("winnow.trait2.score.tsv", "effect") == pytest.approx(
        column("winnow.markers.tsv", "effect")[200:400])


def test_what_is_not_known_of_an_individual_counts_as_average(small):
    index = np.arange(331)
    write_columns("records.csv", y=read_trait("sim") + index % 2, sex=np.where(index % 2, "M", "F"),
                  age=index % 10, cage=index // 20)
    winnow("fit", *small[:2], "--pheno", "records.csv", "--covar-name", "sex,age", "--random",
           "cage", "--iterations", 200)
    effects = {
        row["column"] + row["level"]: float(row["effect"])
        for row in rows("winnow.terms.tsv")
    }
    write_columns("new.csv", sex=["m", "castrate"], age=[3, "NA"], cage=["2.0", 99])
    assert "'castrate'" in predict(*small[:2], "--covar", "new.csv").stdout
    rest = column(PREDICTED, "prediction") - column(PREDICTED, "genetic_value")
    average = effects["sexM"] * np.mean(index % 2) + effects["ageNA"] * np.mean(index % 10)
    assert rest[:3] - parameter("winnow", "intercept") == pytest.approx(
        [effects["sexM"] + 3 * effects["ageNA"] + effects["cage2"], average, average], abs=1e-6)


def rewrite(change):
    return lambda: Path("winnow.h5").write_bytes(change(Path("winnow.h5").read_bytes()))


def edit(change):
    def spoil():
        with h5py.File("winnow.h5", "r+") as file:
            change(file)
    return spoil


def flip_an_effect():
    with h5py.File("winnow.h5") as file:
        at = file["markers/effect"].id.get_chunk_info(0).byte_offset + 20
    rewrite(lambda data: data[:at] + bytes([data[at] ^ 1]) + data[at + 1:])()


def keep_markers(count):
    return lambda: Path("few.txt").write_text("\n".join(f"snp{at + 1}" for at in range(count)))


FAULTS = {
    "truncated": (rewrite(lambda data: data[:len(data) // 2]), [], "truncated"),
    "empty": (rewrite(lambda data: b""), [], "not a winnow result"),
    "text": (rewrite(lambda data: b"trait\tmarker\n"), [], "not a winnow result"),
    "foreign": (lambda: h5py.File("winnow.h5", "w").close(), [], "not a winnow result"),
    "newer": (edit(lambda file: file.attrs.modify("format_version", 2)), [], "newer winnow"),
    "incomplete": (edit(lambda file: file.pop("markers/effect")), [], "damaged"),
    "one bit": (flip_an_effect, [], "damaged"),
    "absent": (Path("winnow.h5").unlink, [], "No such file"),
    "few markers": (keep_markers(500), ["--extract", "few.txt"], "500 of 1237"),
    "other trait": (None, ["--trait", "trait2"], "did you mean 'trait1'"),
    "lacking covariate": (lambda: write_columns("c.csv", age=[1]), ["--covar",
                                                                    "c.csv"], "'covariate1'"),
    "over the fit": (None, ["--out", "winnow"], "would replace"),
}


@pytest.mark.parametrize("ranks", [1, 2])
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_gets_one_clear_message(bim, fault, ranks):
    spoil, options, words = FAULTS[fault]
    if spoil:
        spoil()
    assert words in the_one_error(predict("--bfile", "sim", *options, status=2, ranks=ranks))
    assert not list(Path().glob("winnow-predict.*"))


def test_candidates_are_ranked_and_no_input_is_replaced(small):
    winnow("fit", *small, "--method", "vb", "--model", "bayes-ridge")
    words = ["predict", "--fit", "winnow.h5", "--bfile", "sim", "--out", "new"]
    printed = winnow(*words).stdout
    values, ranks = (column("new.predictions.tsv", name) for name in ["genetic_value", "rank"])
    assert np.array_equal(ranks, (values[:, None] < values).sum(axis=1) + 1)
    assert f"largest genetic values: ind{values.argmax() + 1} " in printed
    assert "would replace the keep file" in refusal(*words, "--keep", "new.predictions.tsv")
