"""The forms in which markers' groups can be given."""
from pathlib import Path

import pytest

from support import Study, refusal, rows, winnow


@pytest.fixture
def fit():
    """Twelve markers, 10 kb apart, four on each chromosome."""
    return ["fit", *Study(markers=12).words(), "--model", "group-lasso", "--lambda", 0.05]


def groups_from(fit, text, name="groups.txt"):
    Path(name).write_text(text)
    winnow(*fit, "--groups", name)
    return [row["group"] for row in rows("winnow.markers.tsv")]


EXPECTED = ["A", "A", "snp3", "snp4", "snp5", "B", "B", "snp8", "snp9", "snp10", "snp11", "A"]


@pytest.mark.parametrize("text", [
    "marker,group\nsnp1,A\nsnp2,A\nsnp12,A\nsnp6,B\nsnp7,B\nsnp99,C\nsnp3,NA\nsnp1,A\n",
    "snp1 A\nsnp2 A\nsnp12 A\nsnp6 B\nsnp7 B\n",
    "A\tsnp1\nA\tsnp2\nA\tsnp12\nB\tsnp6\nB\tsnp7\n",
    "Genes\n\nChr;Gene;SNP\n1;A;SNP1\n1;A;SNP2\n3;A;SNP12\n2;B;SNP6\n2;B;SNP7\n",
    "gene,chr,start,end\nA,1,10000,20000\nB,chr2,15000,39999\nA,3,40000,40000\nC,X,1,9\n",
    "snp1 A missense\nsnp2 A intron\nsnp12 A intron\nsnp6 B intron\nsnp7 B intron\n",
    "Gene stable ID\tGene name\tChromosome/scaffold name\tGene start (bp)\tGene end (bp)\n"
    "E1\tA\t1\t10000\t20000\nE2\tB\t2\t15000\t39999\nE3\tA\t3\t40000\t\"1,040,000\"\n",
    "#chrom txStart txEnd name2\nchr1 10000 20000 A\nchr2 15000 39999 B\nchr3 40000 40000 A\n",
    "A 1 10000 20000 + x\nB 2 15000 39999 - y\nA 3 40000 40000 + z\n",
    "gene,chr,start,end\nA,1.0,1e4,2e4\nB,02,15000,39999\nA,3.0,40000,40000\n",
    "1 10000 20000 A\n2 15000 39999 B\n3 40000 40000 A\n",
    "A 1 10000 20000\nB 2 15000 39999\nA 3 40000 40000\n"])
def test_forms(fit, text):
    assert groups_from(fit, text) == EXPECTED
    table = rows("winnow.groups.tsv")
    assert [(row["group"], row["size"]) for row in table[:2]] == [("A", "3"), ("snp3", "1")]
    selected = {row["group"] for row in rows("winnow.markers.tsv") if row["effect"] != "0"}
    assert selected and selected == {row["group"] for row in table if row["selected"] == "1"}


def test_bed_files_count_from_zero(fit):
    text = "chr1\t9999\t20000\tA\t0\t+\nchr2\t10000\t30000\tB\t0\t-\nchr3\t39999\t40000\tA\t0\t+\n"
    assert groups_from(fit, text, "genes.bed") == EXPECTED


def test_chromosomes(fit):
    winnow(*fit, "--groups", "chr")
    assert [(row["group"], row["size"]) for row in rows("winnow.groups.tsv")] == [
        ("1", "4"), ("2", "4"), ("3", "4")]


def test_overlapping_intervals_give_a_marker_to_the_nearest_middle(fit):
    assert groups_from(fit, "1 0 31000 A\n1 19000 50000 B\n")[:4] == ["A", "A", "B", "B"]
    assert "2 markers in several intervals" in Path("winnow.log").read_text()


@pytest.mark.parametrize(
    "text, cause", [("marker,group\nrs1,A\nrs2,A\n", "names no known marker: it has 'rs1'"),
                    ("rs1 A\nrs2 A\n", "names no known marker"), ("marker,group\n", "no rows"),
                    ("marker,group\nsnp1,A\nsnp1,B\n",
                     "groups.txt:3: marker 'snp1' is in group 'B', and on line 2"),
                    ("marker,group\nsnp1,abc\nsnp2,ABC\n", "letter case"),
                    ("marker,a,b\nsnp1,1,2\n", "need a header"),
                    ("gene,chr,start,end\nA,7,1,99999\n", "hold no known marker"),
                    ("gene,chr,start,end\nA,1,900,5\n", "groups.txt:2: the interval ends before"),
                    ("gene,chr,start,end\nA,1,x,5\n", "not a number")])
def test_refusals(fit, text, cause):
    Path("groups.txt").write_text(text)
    assert cause in refusal(*fit, "--groups", "groups.txt")
