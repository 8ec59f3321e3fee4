"""Every genotype format gives the same calls."""
import gzip
import subprocess
from pathlib import Path

import numpy as np
import pytest

from genotype_formats import FORMATS, Panel, write_lines
from support import (DATA, centred, column, needs_real_data, refusal, rows, stored, table_bytes,
                     winnow, write_table)

MARKERS = "winnow-scan.markers.tsv"


def scan(words, *more, ranks=1):
    return winnow("scan", *words, *(more or ["--pheno", "y.csv"]), ranks=ranks).stdout


def check_effects(calls, y):
    x = centred(calls)
    assert column(MARKERS, "freq") == pytest.approx(np.nanmean(calls, axis=0) / 2)
    assert column(MARKERS, "effect") == pytest.approx(x.T @ y / (x**2).sum(axis=0), abs=1e-7)


@pytest.mark.parametrize("form", FORMATS)
def test_each_format_gives_the_calls_and_their_places(form):
    panel = Panel()
    assert "70 individuals x 90 markers, hard calls" in scan(FORMATS[form](panel))
    check_effects(panel.calls, panel.y)
    assert [(row["marker"], row["chr"], int(row["pos"])) for row in rows(MARKERS)] == panel.loci
    if any(word in form for word in ["cf", "ped", "raw", "hapmap", "bimbam", "nucleotides"]):
        assert [row["allele"] for row in rows(MARKERS)] == [two[0] for two in panel.alleles]


def test_a_fit_predicts_from_other_formats_on_two_shards():
    panel = Panel()
    winnow("fit", *panel.vcf(), "--pheno", "y.csv", "--model", "ridge", "--shards", 2, ranks=2)
    for form in ["ped", "raw", "hapmap", "bimbam"]:
        winnow("predict", "--fit", "winnow.h5", *FORMATS[form](panel))
        assert column("winnow-predict.predictions.tsv", "prediction") == pytest.approx(
            column("winnow.predictions.tsv", "prediction"), abs=1e-6)


@pytest.mark.parametrize("decimals", [1, 4, 6])
def test_dosages_are_the_same_in_a_table_a_vcf_and_bimbam(decimals):
    panel = Panel()
    dosages = np.round(np.abs(panel.calls - np.random.default_rng(1).random(panel.calls.shape) / 3),
                       decimals)
    dosages[:, 0] = panel.calls[:, 0]
    panel.coded = lambda *_: np.where(np.isnan(dosages), ".", dosages.astype(str))
    tables = []
    for words in [lambda: panel.table(None), lambda: panel.vcf("DS"), panel.bimbam]:
        assert "real values" in scan(words())
        check_effects(dosages, panel.y)
        tables.append(stored("winnow-scan", "markers/effect").tobytes())
    assert len(set(tables)) == 1


@pytest.mark.parametrize("keys", ["DS", "GT:DS", "GT:DS:GP", "GT:AD:DP:DS", "DS:GQ"])
def test_dosages_are_found_among_other_fields(keys):
    def site(*dosages, call="0|1"):
        others = {"GT": call, "GP": "0.1,0.8,0.1", "AD": "1,2", "DP": "1", "GQ": "2"}
        return f"1 5 . A C . . . {keys} " + " ".join(
            ":".join(others.get(key, dosage) for key in keys.split(":")) for dosage in dosages)

    lines = [["0", "2.", "1.5", "0.0625", "2.000"], ["0", "1", "2", "1", "1.0"],
             ["1e-1", "1", "2.004", "0.12345", "1"], [".5", "1", "1", "1", "0.25"]]
    scan(sites(*(site(*line) for line in lines), site("0.5", "1", "0", "0.25", "1", call="1")))
    haploid = [[1, 2, 0, 0.5, 2]] if "GT" in keys else [[0.5, 1, 0, 0.25, 1]]
    check_effects(np.array(lines + haploid, float).T, np.array([1.5, 3, 2, 7, 4]))


def test_a_table_wider_than_a_stripe_is_turned_whole():
    panel = Panel(130, 8300)
    scan(panel.table("012"))
    check_effects(panel.calls, panel.y)


def sites(*lines):
    write_table("y.csv", ["id", "y"], zip("abcde", [1.5, 3, 2, 7, 4]))
    head = "#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT a b c d e"
    return write_lines("geno.vcf", [line.split() for line in [head, *lines]])


def test_indels_several_alleles_ploidies_and_repeated_names():
    words = sites("1 5 . AT A . . . GT 0/0 0/1 1/1 0/. 0/0",
                  "1 9 x A C,G . . . GT 0/1 1/2 2/2 0/2 .",
                  "X 2 x A T . . . GT 0 1 0/1 1 1", "Un 7 y A T . . . GT 0/0/0/1 1/1/1/1 . . .",
                  "1 1 z A . . . . GT:DS 0/0:0.2 0/0:0.2 0/0:0.2 0/0:0.2 0/0:0.2")
    scan(words, "--pheno", "y.csv", "--hard-calls")
    assert [(row["marker"], row["allele"], float(row["freq"])) for row in rows(MARKERS)] == [
        ("1:5", "A", 3 / 8), ("x", "C", 2 / 8), ("x", "G", 4 / 8), ("x", "T", 0.7),
        ("y", "T", 5 / 8), ("z", ".", 0)]


def test_a_gap_is_an_allele_only_where_hapmap_declares_it():
    sites()
    scan(write_lines("geno.txt", [line.split() for line in [
        "rs# alleles chrom pos a b c d e", "indel +/- 1 1 ++ +- -- ++ NN",
        "snp A/C 1 2 AA AC -- AA AA", "three A/C/G 1 3 AA AC AG GG AA"]]))
    assert [(row["allele"], float(row["freq"])) for row in rows(MARKERS)] == [
        ("-", 3 / 8), ("C", 1 / 8), ("C", 0.1), ("G", 0.3)]


def test_traits_come_from_a_fam_file_or_in_gemma_s_order():
    panel = Panel()
    status = np.where(np.arange(70) < 4, [0, -9] * 35, 1 + (panel.y > 0.5))
    write_table("y.csv", ["id", "PHENOTYPE"], zip(panel.ids[4:], status[4:]))
    panel.pedigree = lambda: [[0, name, 0, 0, 0, own] for name, own in zip(panel.ids, status)]
    subprocess.run(["plink2", "--vcf", panel.vcf()[1], "--const-fid", "0", "--allow-extra-chr",
                    "--chr-set", "40", "--sort-vars", "--make-pgen", "--out", "my data"],
                   check=True)
    advice = refusal("scan", "--geno", "my data.pgen").split("`")[1]
    subprocess.run(f"{advice} --allow-extra-chr", shell=True, check=True)
    write_lines("my data.fam", panel.pedigree())
    for words in [["--bfile", "my data"], panel.raw(), panel.ped(" ", " ")]:
        scan(words)
        expected = table_bytes("winnow-scan")
        assert "66 individuals used" in winnow("scan", *words).stdout
        assert table_bytes("winnow-scan") == expected

    words = panel.bimbam()[:2]
    assert "--samples" in refusal("scan", *words, "--pheno", "y.csv")
    write_lines("y.csv", panel.y[:, None])
    scan(words)
    check_effects(panel.calls, panel.y)
    write_lines("y.csv", panel.y[1:, None])
    assert "69 rows" in refusal("scan", *words, "--pheno", "y.csv")


def spoilt(words, old, new):
    Path(words[1]).write_text(Path(words[1]).read_text().replace(old, new, 1))
    return words


def cut(words, size):
    Path(words[1]).write_bytes(Path(words[1]).read_bytes()[:size])
    return words


FAULTS = {
    "short line": (lambda _: sites("1 5 . A C . . . GT 0/0 0/1"), "geno.vcf:2: this line has 2"),
    "long line": (lambda _: sites("1 5 . A C . . . GT" + " 0/1" * 6), "6 samples"),
    "unknown allele": (lambda _: sites("1 5 . A C . . . GT" + " 0/2" * 5), "ALT lacks"),
    "no calls": (lambda _: sites("1 5 . A C . . . DP 1 2 3 4 5"), "neither GT nor DS"),
    "few dosages": (lambda _: sites("1 5 . A C . . . DS 1 0.5 1 1"), "this line has 4"),
    "many dosages": (lambda _: sites("1 5 . A C . . . DS" + " 0.5" * 6), "6 samples"),
    "large dosage": (lambda _: sites("1 5 . A C . . . DS 1 2 3 4 5"), "the dosage 3"),
    "no sites": (lambda _: sites(), "no markers"),
    "cut gzip": (lambda panel: cut(FORMATS["vcf.gz"](panel), -50), "truncated"),
    "cut between blocks": (lambda panel: cut(panel.by_bcftools("z"), -28), "truncated"),
    "cut bcf": (lambda panel: cut(panel.by_bcftools("b"), -90), "truncated"),
    "letter among numbers": (lambda panel: spoilt(panel.table("012"), ",1,", ",l,"), "'l' is not"),
    "stray letter": (lambda panel: spoilt(panel.table("AHB"), ",H,", ",Q,"), "'Q'"),
    "1, 2, 3": (lambda panel: panel.table("123"), "--genotypes 1,2,3"),
    "words": (lambda panel: panel.table(["Ler", "het", "Cvi"]), "--genotypes"),
    "no call": (lambda panel: spoilt(panel.table(["AA", "AG", "GG"]), ",AG,", ",no call,"),
                "'no call' is no call"),
    "total": (lambda _: write_lines("g.csv", [["id", "a"], ["x", 1], ["Total", 1]], ","), "sum up"),
    "short ped": (lambda panel: spoilt(panel.ped(" ", " "), " -9 ", " "), "geno.ped"),
    "sample twice": (lambda panel: spoilt(panel.vcf(), "line-5\t", "007\t"), "duplicate id '007'"),
    "9 among dosages": (lambda panel: spoilt(panel.table([0.1, 0.9, 2]), ",0.9,", ",9,"), "call=9"),
    "paired numbers": (lambda _: write_lines("g.csv", [["id", *"aabbcc"], ["x", *"011001"]], ","),
                       "in pairs"),
    "bgen": (lambda _: write_lines("x.bgen", [[1]]), "plink2 --bgen x.bgen"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_named(fault):
    make, expected = FAULTS[fault]
    assert expected in refusal("scan", *make(Panel()), "--pheno", "y.csv")


@needs_real_data
@pytest.mark.parametrize("name", [
    "maize.hmp.txt", "maize.ped", "maize.raw", "maize.vcf", "maize_gbs.vcf", "maize.bimbam.txt",
    "parp2_dosage.bimbam.txt", "iron_cross.csv"])
def test_real_files_have_their_published_frequencies(name):
    folder = DATA / "formats"
    words = ["--geno", folder / name, "--pheno", "y.csv"]
    if "bimbam" in name:
        write_lines("y.csv", np.arange(281 if "maize" in name else 200)[:, None])
    elif "iron" in name:
        words[2:] = ["--trait", "liver", "--cross", "none"]
    else:
        lines = (folder / (name if "gbs" in name else "maize.vcf")).read_text().splitlines()
        ids = next(line for line in lines if line.startswith("#CHROM")).split()[9:]
        write_table("y.csv", ["id", "y"], zip(ids, range(300)))
    winnow("scan", *words)
    expected = [row for row in rows(folder / "expected_markers.csv", ",") if row["file"] == name]
    for ours, theirs in zip(rows(MARKERS), expected, strict=True):
        assert ours["marker"] == theirs["marker"]
        assert ours["allele"] == theirs["counted_allele"] or theirs["counted_allele"] == "none"
        assert float(ours["freq"].replace("NA", "0")) == pytest.approx(
            float(theirs["frequency"].replace("NA", "0")), abs=1e-6)


@needs_real_data
def test_tassel_s_traits_are_read_gzipped_too():
    Path("y.gz").write_bytes(gzip.compress((DATA / "formats" / "maize_traits.txt").read_bytes()))
    maize = ["--geno", DATA / "formats" / "maize.hmp.txt"]
    output = scan(maize, "--pheno", "y.gz", "--trait", "all")
    assert "301 rows" in output and "'EarDia': read -999 as missing, in 35 rows" in output


@pytest.mark.parametrize("separator, marks",
                         [(",", ["", ""]), ("\t", ["_1", "_2"]), (";", ["", ".1"])])
def test_a_column_for_each_allele(separator, marks):
    rng = np.random.default_rng(1)
    letters = rng.choice(["A", "C", "C"], (40, 4, 2)).astype(object)
    letters[3, 1] = "NA"
    write_table("y.csv", ["id", "y"], enumerate(rng.normal(size=40)))
    scan(write_lines("one.csv", [["id", *"wxyz"], *(
        [at, *(pair.sum().replace("NANA", "NA") for pair in row)]
        for at, row in enumerate(letters))], ","))
    expected = table_bytes("winnow-scan")
    scan(write_lines("two.csv", [["id", *(name + mark for name in "wxyz" for mark in marks)],
                                 *([at, *row.flat] for at, row in enumerate(letters))], separator))
    assert table_bytes("winnow-scan") == expected


@pytest.mark.parametrize("form, name", [("vcf", "made.vcf"), ("Av", "made.traw")])
def test_plink_s_exports_join_by_family_and_id(small, form, name):
    fam = [line.split() for line in Path("sim.fam").read_text().splitlines()]
    write_table("y.csv", ["FID", "IID", "y"], [[*row[:2], at % 7] for at, row in enumerate(fam)])
    subprocess.run(["plink2", *small[:2], "--export", form, "--out", "made"], check=True)
    assert f"{fam[0][0]}_{fam[0][1]}" in Path(name).read_text()
    scan(small[:2])
    expected = column(MARKERS, "lod")
    scan(["--geno", name])
    assert column(MARKERS, "lod") == pytest.approx(expected, nan_ok=True)


def test_centimorgans_serve_where_positions_are_0(small):
    bim = [line.split() for line in Path("sim.bim").read_text().splitlines()]
    write_lines("sim.bim", [[*row[:2], at / 8, 0, *row[4:]] for at, row in enumerate(bim)])
    scan(small[:2], *small[2:])
    assert list(column(MARKERS, "pos")) == [at / 8 for at in range(len(bim))]
    write_lines("g.map", [[1, "a", 3.5, 0], [1, "b", 9, 0]])
    write_table("g.csv", ["id", "a", "b"], [[f"ind{at}", at % 3, at % 2] for at in range(1, 50)])
    scan(["--geno", "g.csv", "--map", "g.map"], *small[2:4])
    assert list(column(MARKERS, "pos")) == [3.5, 9]


def test_points_that_could_mark_thousands_are_refused(small):
    values = {at: f"{900 + at:,}".replace(",", ".") for at in range(1, 200)}
    write_lines("y.csv", [["id", "y"], *([f"ind{at}", y] for at, y in values.items())], ";")
    assert "'1.000' is ambiguous" in refusal("scan", *small[:2], "--pheno", "y.csv")
    write_lines("y.csv", [["id", "y"], *([f"ind{at}", round(1 + at / 125, 3)] for at in values)],
                ";")
    scan(small[:2])


def test_a_result_never_replaces_an_input(small):
    text = Path("sim.pheno.csv").read_text()
    Path("my.markers.tsv").write_text(text)
    assert "would replace the pheno file" in refusal("scan", *small[:2], "--pheno",
                                                     "./my.markers.tsv", "--out", "my")
    assert Path("my.markers.tsv").read_text() == text
