"""One set of calls, written in every format."""
import gzip
import subprocess
from pathlib import Path

import numpy as np

from support import write_table

IUPAC = {"AC": "M", "AG": "R", "AT": "W", "CG": "S", "CT": "Y", "GT": "K"}


def write_lines(path, lines, separator="\t"):
    Path(path).write_text("".join(separator.join(map(str, line)) + "\n" for line in lines))
    return ["--geno", path]


class Panel:
    """Calls count each marker's first allele, which is the rarer."""

    def __init__(self, individuals=70, markers=90, seed=1):
        rng = np.random.default_rng(seed)
        self.calls = rng.binomial(2, rng.uniform(0.15, 0.3, markers), (individuals, markers)) * 1.0
        self.y = self.calls[:, 3] + rng.normal(size=individuals)
        self.calls[rng.random(self.calls.shape) < 0.05] = np.nan
        self.ids = ["007", "7", "1e5", "100000", *(f"line-{at}" for at in range(4, individuals))]
        self.alleles = [rng.permutation(list("ACGT"))[:2] for _ in range(markers)]
        self.loci = [(f"m{at}", ["scaffold_7", "31", "2"][at % 3], 1000 * ((7 * at) % 101))
                     for at in range(markers)]
        self.names = [name for name, *_ in self.loci]
        write_table("y.csv", ["id", "y"], list(zip(self.ids, self.y))[::-1])
        write_table("map.csv", ["marker", "chr", "pos"], self.loci[::-1])

    def coded(self, codes, missing="NA"):
        """`codes` may be a function of a marker's two alleles."""
        by_marker = [codes(*two) if callable(codes) else codes for two in self.alleles]
        return np.array([[missing if np.isnan(call) else own[int(call)]
                          for call, own in zip(row, by_marker)] for row in self.calls], str)

    def table(self, codes, missing="NA", separator=","):
        cells = np.c_[self.ids, self.coded(codes, missing)]
        return [*write_lines("geno.txt", [["id", *self.names], *cells], separator), "--map",
                "map.csv"]

    def transposed(self):
        return write_lines("geno.txt", [["marker", "chrom", "pos", *self.ids],
                                        *np.c_[self.loci, self.coded("012").T]], ";")

    def vcf(self, field="GT", codes=("0/0", "0|1", "1/1"), missing="./."):
        head = [["##fileformat=VCFv4.2"], *([f"##contig=<ID={own[1]}>"] for own in self.loci[:3]),
                *([f'##FORMAT=<ID={name},Number={number},Type={kind},Description="">']
                  for name, number, kind in [("GT", 1, "String"), ("DS", "A", "Float")]),
                [*"#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT".split(), *self.ids]]
        return write_lines("geno.vcf", head + [
            [chromosome, position, name, other, counted, ".", ".", ".", field, *cells]
            for (name, chromosome, position), (counted, other), cells in zip(
                self.loci, self.alleles, self.coded(codes, missing).T)])

    def by_bcftools(self, kind):
        subprocess.run(["bcftools", "view", f"-O{kind}", "-o", "made", self.vcf()[1]], check=True)
        return ["--geno", "made"]

    def pedigree(self):
        return [[0, name, 0, 0, 0, -9] for name in self.ids]

    def ped(self, inner, separator):
        write_lines("geno.map", [[chromosome, name, 0, position]
                                 for name, chromosome, position in self.loci])
        cells = self.coded(pairs(inner), f"0{inner}0")
        return write_lines("geno.ped", np.c_[self.pedigree(), cells], separator)

    def raw(self):
        names = [f"{name}_{two[0]}" for name, two in zip(self.names, self.alleles)]
        return [*write_lines("geno.raw", [[*"FID IID PAT MAT SEX PHENOTYPE".split(), *names],
                                          *np.c_[self.pedigree(), self.coded("012")]], " "),
                "--map", "map.csv"]

    def hapmap(self, codes, missing):
        head = "rs# alleles chrom pos strand assembly# center protLSID assayLSID panelLSID QCcode"
        return write_lines("geno.hmp.txt", [[*head.split(), *self.ids], *(
            [name, "/".join(two), *place, "+", *["NA"] * 6, *cells]
            for (name, *place), two, cells in zip(self.loci, self.alleles,
                                                  self.coded(codes, missing).T))])

    def bimbam(self):
        write_lines("ids.txt", [[name] for name in self.ids])
        write_lines("anno.txt", [[name, position, chromosome]
                                 for name, chromosome, position in self.loci], ", ")
        body = np.c_[self.names, self.alleles, self.coded("012").T]
        return [*write_lines("geno.txt", body, ", "), "--map", "anno.txt", "--samples", "ids.txt"]

    def cross(self, is_rotated):
        cells = np.r_[np.c_[["ID", "", ""], np.transpose(self.loci)],
                      np.c_[self.ids, self.coded("AHB", "-")]]
        return [*write_lines("cross.csv", cells.T if is_rotated else cells, ","), "--cross", "none"]


def pairs(inner):
    return lambda first, other: [other + inner + other, first + inner + other,
                                 first + inner + first]


def iupac(first, other):
    return [other, IUPAC["".join(sorted(first + other))], first]


def zipped(words):
    Path(f"{words[1]}.gz").write_bytes(gzip.compress(Path(words[1]).read_bytes()))
    return [words[0], f"{words[1]}.gz", *words[2:]]


FORMATS = {
    "tabs, with empty cells": lambda panel: panel.table("012", "", "\t"),
    "decimals": lambda panel: panel.table(["0.0", "1.0", "2.0"], -9, " "),
    "-1, 0, 1": lambda panel: panel.table([-1, 0, 1]),
    "A, H, B": lambda panel: panel.table("ahb", "-"),
    "parents' initials": lambda panel: panel.table("MHS", "-"),
    "AA, AB, BB": lambda panel: panel.table(["AA", "AB", "BB"], "--"),
    "11, 12, 22": lambda panel: panel.table(["11", "12", "22"], "00"),
    "calls of a VCF": lambda panel: panel.table(["0/0", "0/1", "1/1"], "./."),
    "named codes": lambda panel: [*panel.table(["Ler", "F1", "Cvi"]), "--genotypes", "Ler,F1,Cvi"],
    "nucleotides": lambda panel: panel.table(pairs("/"), "N/N"),
    "gzipped table": lambda panel: zipped(panel.table(pairs(""), "NN")),
    "transposed": Panel.transposed,
    "vcf": Panel.vcf,
    "vcf with depths": lambda panel: panel.vcf("GT:DP", ["0/0:12", "1/0", "1|1:."], "./.:0"),
    "vcf with lone dots": lambda panel: panel.vcf(missing="."),
    "vcf of dosages": lambda panel: panel.vcf("DS", "012", "."),
    "vcf with some dosages": lambda panel: panel.vcf("GT:DS", ["0/0", "0/0:1", "1/1:."]),
    "vcf.gz": lambda panel: zipped(panel.vcf()),
    "bgzipped vcf": lambda panel: panel.by_bcftools("z"),
    "bcf": lambda panel: panel.by_bcftools("b"),
    "ped": lambda panel: panel.ped(" ", " "),
    "ped of plink2": lambda panel: zipped(panel.ped("\t", "\t")),
    "ped with tabs": lambda panel: panel.ped(" ", "\t"),
    "compound ped": lambda panel: panel.ped("", " "),
    "raw": Panel.raw,
    "hapmap": lambda panel: panel.hapmap(pairs(""), "NN"),
    "hapmap of single letters": lambda panel: panel.hapmap(iupac, "N"),
    "bimbam": Panel.bimbam,
    "R/qtl": lambda panel: panel.cross(False),
    "rotated R/qtl": lambda panel: panel.cross(True),
}
