"""Files as people save them give the clean file's result; bad ones give one clear message."""
import random
import shutil
from pathlib import Path

import numpy as np
import pytest

from support import (MPIRUN, command, launch, read_calls, rows, table_bytes, the_one_error, winnow,
                     write_columns, write_geno, write_table)

BRIEF = ["--iterations", 30, "--chains", 1]


def fit(*arguments):
    winnow("fit", *arguments, *BRIEF)
    return table_bytes("winnow")


def edit(path, change):
    lines = Path(path).read_text().splitlines()
    Path(path).write_text("\n".join(change(lines)) + "\n")


def set_value(line, value):
    return lambda lines: [*lines[:line - 1], f"ind{line - 1},{value}", *lines[line:]]


def shuffled(lines):
    return [lines[0], *random.Random(1).sample(lines[1:], len(lines) - 1)]


SAME_TABLE = {
    "shuffled": shuffled,
    "strangers": lambda lines: [*lines, "nobody,3", "007,4"],
    "spreadsheet": lambda lines: ["\ufeffTrial 4;", *(
        line.replace(",", ";").replace(".", ",") + "\r" for line in lines), ";"],
    "plink": lambda lines: ["#FID\tIID\ttrait1", *(
        "0\t" + line.replace(",", "\t") for line in lines[1:])],
    "upper case ids": lambda lines: ["ID,trait1", *map(str.upper, lines[1:])],
    "row numbers": lambda lines: [",line,trait1", *(
        f"{number},{line}" for number, line in enumerate(shuffled(lines)[1:]))],
    "title of two cells": lambda lines: ["Root angle,2013", *lines],
    "id last": lambda lines: [",".join(line.split(",")[::-1]) for line in lines],
}


@pytest.mark.parametrize("form", SAME_TABLE)
def test_a_trait_table_in_another_form_gives_the_same_result(small, form):
    expected = fit(*small)
    edit("sim.pheno.csv", SAME_TABLE[form])
    assert fit(*small) == expected


def test_a_table_without_a_header_loses_no_row(small):
    expected = [table.replace(b"trait1", b"PHENO1") for table in fit(*small)]
    edit("sim.pheno.csv", lambda lines: [
        f"{line.split(',')[0]} {line.replace(',', ' ')}" for line in lines[1:]])
    assert fit(*small) == expected


def test_families_tell_equal_ids_apart(small):
    fit(*small[:4])
    expected = Path("winnow.markers.tsv").read_bytes()
    edit("sim.fam", lambda lines: [f"f{row % 2} {row // 2} 0 0 0 -9" for row in range(len(lines))])
    edit("sim.pheno.csv", lambda lines: shuffled(["FID,IID,trait1", *(
        f"f{row % 2},{row // 2},{line.split(',')[1]}" for row, line in enumerate(lines[1:]))]))
    fit(*small[:4])
    assert Path("winnow.markers.tsv").read_bytes() == expected
    assert [(row["family"], row["id"]) for row in rows("winnow.predictions.tsv")[:2]] == [
        ("f0", "0"), ("f1", "0")]


def test_every_way_to_leave_an_individual_out_agrees(small):
    Path("out.txt").write_text("ind2\n")
    fit(*small, "--remove", "out.txt")
    expected = Path("winnow.markers.tsv").read_bytes()
    assert len(rows("winnow.predictions.tsv")) == 330
    for code, options in [("", []), ("NA", []), (".", []), ("-", []), ("nan", []),
                          ("-999", ["--missing=-999"]), ("dead", ["--missing", "dead"])]:
        edit("sim.pheno.csv", set_value(3, code))
        fit(*small, *options)
        assert Path("winnow.markers.tsv").read_bytes() == expected, code
        assert rows("winnow.predictions.tsv")[1]["fitted"] == "0"


def test_a_plain_sentinel_is_missing_and_reported(small):
    write_columns("sim.pheno.csv", y=[-9, *range(1, 331)])
    output = winnow("fit", *small, *BRIEF).stdout
    assert "read -9 as missing" in output and "330 individuals used" in output


def test_a_genotype_table_with_an_unsorted_map_gives_the_result_of_the_bed(small):
    fit(*small)
    expected = {row["marker"]: (row["pos"], row["effect"], row["pip"])
                for row in rows("winnow.markers.tsv")}
    loci = [line.split() for line in Path("sim.bim").read_text().splitlines()]
    order = sorted(range(len(loci)), key=lambda index: (loci[index][0], -index))
    names = [loci[index][1] for index in order]
    write_geno("geno.csv", read_calls("sim")[:, order], names)
    write_table("map.csv", ["marker", "chr", "pos"], [
        [one[1].replace("snp7", "SNP-7"), one[0], one[3]] for one in loci])
    fit("--geno", "geno.csv", "--map", "map.csv", *small[2:])
    found = rows("winnow.markers.tsv")
    assert [row["marker"] for row in found] == names
    assert {row["marker"]: (row["pos"], row["effect"], row["pip"]) for row in found} == expected


def test_a_factor_is_its_indicator_columns(small):
    herd = np.arange(331) % 3
    write_columns("covar.csv", herd=herd, name=np.array(["a", "b", "c"])[herd],
                  b=1 * (herd == 1), c=1 * (herd == 2))
    markers = [fit(*small[:4], "--covar", "covar.csv", *choice)[0] for choice in [
        ["--covar-name", "b,c"], ["--covar-name", "name"], ["--covar-name=herd", "--factor=herd"]]]
    assert markers[0] == markers[1] == markers[2]


def test_plus_and_minus_are_levels_and_two_words_are_a_binary_trait(small):
    sick, treated = np.arange(331) % 5 < 2, np.arange(331) % 2 == 1
    options = [*small[:4], "--trait", "status", "--covar-name", "treated"]
    write_columns("sim.pheno.csv", status=1 * sick, treated=1 * treated)
    expected = fit(*options)[0]
    write_columns("sim.pheno.csv", status=np.where(sick, "case", "control"),
                  treated=np.where(treated, "-", "+"))
    assert fit(*options)[0] == expected


def test_missing_codes_of_traits_leave_genotypes_alone(small):
    arguments = ["--geno", write_geno("geno.csv", read_calls("sim")[:, :50]), *small[2:4]]
    assert fit(*arguments, "--missing=0") == fit(*arguments)


def test_the_pedigree_columns_of_a_plink_raw_file_are_no_markers(small):
    arguments = ["--geno", write_geno("geno.csv", read_calls("sim")[:, :50]), *small[2:4]]
    expected = fit(*arguments)
    edit("geno.csv", lambda lines: [lines[0].replace("id", "FID,IID,PAT,MAT,SEX,PHENOTYPE"), *(
        "0," + line.replace(",", f",0,0,{row % 2},{row},", 1)
        for row, line in enumerate(lines[1:]))])
    assert fit(*arguments) == expected


def test_filtered_markers_keep_their_rows(small):
    Path("out.txt").write_text("snp500\n")
    fit(*small, "--chr", 2, "--exclude", "out.txt", "--maf", 0.1)
    found = rows("winnow.markers.tsv")
    assert len(found) == 1237
    for row in found:
        used = (row["chr"] == "2" and row["marker"] != "snp500"
                and 0.1 <= float(row["freq"]) <= 0.9)
        assert (row["pip"] != "NA") == used and (used or row["effect"] == "0")


def cut_bed(size):
    return lambda: Path("sim.bed").write_bytes(Path("sim.bed").read_bytes()[:size])


def editing(path, change):
    return lambda: edit(path, change)


def covariates(**columns):
    return lambda: write_columns("sim.covar.csv", **columns)


RAMP = np.arange(331)
FAULTS = {
    "truncated bed": (cut_bed(-10), [], ["sim.bed", "truncated"]),
    "not a bed": (cut_bed(2), [], ["sim.bed", "first bytes"]),
    "short bim": (editing("sim.bim", lambda lines: lines[1:]), [], ["sim.bim", "1,236 markers"]),
    "ragged bim": (editing("sim.bim", lambda lines: [*lines, "1 x"]), [], ["sim.bim:1238"]),
    "short fam": (editing("sim.fam", lambda lines: lines[9:]), [], ["322 individuals"]),
    "no shared ids": (editing("sim.pheno.csv", lambda lines: [
        lines[0], *("x" + line for line in lines[1:])]), [], ["shares no id", "'xind1'", "'ind1'"]),
    "duplicate in table": (editing("sim.pheno.csv", lambda lines: [*lines, lines[4]]), [],
                           ["sim.pheno.csv:333", "duplicate id 'ind4'", "line 5"]),
    "duplicate in fam": (editing("sim.fam", lambda lines: [*lines[:-1], lines[0]]), [],
                         ["sim.fam:331", "duplicate"]),
    "constant trait": (lambda: write_columns("sim.pheno.csv", y=0 * RAMP + 0.1), [],
                       ["sim.pheno.csv", "'y'", "constant"]),
    "text in trait": (editing("sim.pheno.csv", set_value(8, "12kg")), [], [".csv:8", "'12kg'"]),
    "doubtful sentinel": (editing("sim.pheno.csv", set_value(8, -9)), [], [":8", "--missing=-9"]),
    "doubtful comma": (editing("sim.pheno.csv", set_value(8, '"1,234"')), [], [":8", "ambiguous"]),
    "case codes": (lambda: write_columns("sim.pheno.csv", y=RAMP % 3), [], ["mixes 0, 1 and 2"]),
    "collinear": (covariates(a=RAMP, b=RAMP % 5, c=2 * RAMP + 1), [],
                  ["sim.covar.csv", "'c' is collinear with 'a';"]),
    "slip in covariate": (covariates(a=[*RAMP[1:], "1O"]), [], [":332", "--factor"]),
    "level spelt twice": (covariates(sex=["M", "F"] * 165 + ["m"]), [], [":332", "letter case"]),
    "a level each": (covariates(tag=[f"t{index}" for index in RAMP]), [], ["'tag'", "too many"]),
    "rival ids": (editing("sim.pheno.csv", lambda lines: ["plot,plant,y", *(
        f"{number},{line}" for number, line in enumerate(lines[1:]))]), [], ["'plant' holds"]),
    "nested factors": (covariates(field=RAMP % 2, plot=RAMP % 4), ["--factor", "field,plot"],
                       ["'plot' is collinear with 'field';"]),
    "folder as prefix": (None, ["--out", "./"], ["hidden file"]),
    "mistyped flag": (None, ["--iteratoins", 5], ["'--iteratoins'", "'--iterations'"]),
    "mistyped trait": (None, ["--trait", "trat1"], ["did you mean 'trait1'"]),
    "mistyped model": (None, ["--model", "spikeslab"], ["did you mean 'spike-slab'"]),
    "no variational fit": (None, ["--model", "bayes-r", "--method", "vb"], ["spike-slab, bayes"]),
    "foreign prior": (None, ["--prior", "lambda_squared=1,2"], ["only inclusion_probability"]),
    "short prior": (None, ["--prior", "slab_variance_ratio=1"], ["needs 2 numbers"]),
    "certain inclusion": (None, ["--fix", "inclusion_probability=1"], ["below 1,"]),
    "negative weight": (covariates(w=[1.5] * 330 + [-1]), ["--weights", "w"], [":332", "negative"]),
    "random by vb": (covariates(cage=RAMP % 9), ["--random", "cage", "--method", "vb"], ["gibbs"]),
    "random individuals": (covariates(tag=RAMP), ["--random", "tag"], ["'tag' has 331 levels"]),
    "fixed and random": (covariates(cage=RAMP % 9), ["--random", "cage", "--covar-name", "cage"],
                         ["either fixed or random"]),
    "no chains": (None, ["--chains", 0], ["--chains", "from 1"]),
    "all burn-in": (None, ["--iterations", 9, "--burn-in", 9], ["--burn-in 9"]),
    "too little memory": (None, ["--memory", 5], ["which has 5 MB", "would not help"]),
    "too many shards": (None, ["--shards", 5], ["mpirun -np 5"]),
    "absent file": (None, ["--keep", "nowhere.txt"], ["nowhere.txt", "No such file"]),
    "unwritable output": (None, ["--out", "no/such/folder"], ["cannot write no/such/folder"]),
}


@pytest.mark.parametrize("fault, ranks", [*((fault, 1) for fault in FAULTS),
                                          *((fault, 2) for fault in list(FAULTS)[::-5])])
def test_a_fault_gets_one_clear_message_and_harms_no_earlier_result(small, fault, ranks):
    fit(*small)
    earlier = {path: path.read_bytes() for path in Path().glob("winnow.*")}
    spoil, options, expected = FAULTS[fault]
    if spoil:
        spoil()
    error = the_one_error(winnow("fit", *small, *options, ranks=ranks, status=2))
    assert all(words in error for words in expected), error
    assert {path: path.read_bytes() for path in Path().glob("winnow.*")} == earlier


@pytest.mark.parametrize("stray, words", [(9, "--missing-call=9"), (-1, "--missing-call=-1")])
def test_a_stray_code_among_calls_is_not_taken_for_a_dosage(small, stray, words):
    calls = read_calls("sim")[:, :20]
    calls[4, 7] = stray
    arguments = ["--geno", write_geno("geno.csv", calls), *small[2:]]
    error = the_one_error(winnow("fit", *arguments, status=2))
    assert "geno.csv:6: marker 'snp8'" in error and words in error
    assert "hard calls" in winnow("fit", *arguments, words, *BRIEF).stdout


def test_a_fault_that_one_rank_meets_alone_ends_them_all(small):
    Path("other").mkdir()
    for path in Path().glob("sim.*"):
        shutil.copy(path, "other")
    Path("other/sim.bed").write_bytes(Path("sim.bed").read_bytes()[:-7])
    run = command("fit", *small, "--shards", 2)
    done = launch([*MPIRUN, "-np", "1", *run, ":", "-np", "1", "-wdir", "other", *run], status=2)
    assert "truncated" in the_one_error(done)


def test_options_come_from_a_config_file_and_unknown_ones_are_refused(small):
    expected = fit(*small, "--seed", 5)
    Path("run.toml").write_text("seed = 5\n")
    assert fit(*small, "--config", "run.toml") == expected
    Path("run.toml").write_text("sede = 5\n")
    assert "sede" in the_one_error(winnow("fit", *small, "--config", "run.toml", status=2))
