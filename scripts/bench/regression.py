"""The lasso family and the scans, against glmnet, adelie and PLINK."""
import csv
from dataclasses import replace
from pathlib import Path

from harness import WINNOW, Data, Peers, medians, peak_megabytes, read_column, report, seconds_of

PATH = ["--lambda-min-ratio", 0.05]


def words(command: str, data: Data, *options: object, out: str = "") -> list[object]:
    return [WINNOW, command, *data.words(), "--threads", 1, "--out", out or command, *options]


def column_of(data: Data, ending: str) -> list[str]:
    return [line.split()[1] for line in Path(f"{data.genotypes}.{ending}").read_text().splitlines()]


def plink_words(program: str, data: Data, *options: object) -> list[object]:
    fam = Path(f"{data.genotypes}.fam").read_text().splitlines()
    with open(data.pheno, newline="") as file:
        values = {row["id"]: row[data.trait] for row in csv.DictReader(file)}
    Path("plink.pheno").write_text("".join(
        f"{family} {name} {values[name]}\n" for family, name, *_ in map(str.split, fam)))
    return [program, "--bfile", data.genotypes, "--pheno", "plink.pheno", "--threads", 1,
            "--out", "plink", *options]


def against_a_path(peers: Peers, task: str, size: int, data: Data, *options: object) -> None:
    theirs = min((peers.fit(task, str(size), data) for _ in range(2)), key=lambda fit: fit.seconds)
    ours, = medians(lambda: seconds_of(*words("fit", data, *PATH, "--tune", "bic", *options)))
    excess = [own / other - 1
              for own, other in zip(read_column("fit.path.tsv", "objective"), theirs.values)]
    report(f"{options[1]} path: {task}, winnow; {data.name}", theirs.seconds, ours, " s", "5")
    print(f"| its objective above {task}'s, at most and at the last of {len(excess)} "
          f"| {max(excess):.1e} | {excess[-1]:.1e} | | 0 |")


def paths(peers: Peers, mice: Data, large: Data) -> None:
    for data in [mice, large]:
        Path("groups.csv").write_text("marker,group\n" + "".join(
            f"{name},{index // 10}\n" for index, name in enumerate(column_of(data, "bim"))))
        against_a_path(peers, "glmnet", 1, data, "--model", "lasso")
        if peers.has("adelie"):
            against_a_path(peers, "adelie", 1, data, "--model", "lasso")
            against_a_path(peers, "adelie", 10, data, "--model", "group-lasso",
                           "--groups", "groups.csv")

    Path("folds.csv").write_text("id,fold\n" + "".join(
        f"{name},{row % 10 + 1}\n" for row, name in enumerate(column_of(mice, "fam"))))
    tuned = words("fit", mice, "--model", "lasso", *PATH, "--folds", "folds.csv")
    theirs, ours = medians(
        lambda: peers.fit("cv_glmnet", "lambda.min.ratio=0.05", mice, 1, Path("folds.csv")).seconds,
        lambda: seconds_of(*tuned))
    report("10-fold tuned lasso: cv.glmnet, winnow; mice", theirs, ours, " s", "8")
    allowed = Path(f"{large.genotypes}.bed").stat().st_size / 1e6 + 300
    report(f"peak memory of the tuned lasso: bed + 300 MB, winnow; {large.name}", allowed,
           peak_megabytes(*words("fit", large, "--model", "lasso")), " MB", "1")


def scans(mice: Data, large: Data) -> None:
    glm = plink_words("plink2", large, "--glm", "allow-no-covars")
    theirs, ours = medians(lambda: seconds_of(*glm), lambda: seconds_of(*words("scan", large)))
    report(f"scan: plink2 --glm, winnow; {large.name}", theirs, ours, " s", "2")
    cases = replace(large, pheno=Path("cases.csv"), trait="status")
    cases.pheno.write_text("id,status\n" + "".join(
        f"{name},{1 + (value > 0.5)}\n"
        for name, value in zip(column_of(large, "fam"), read_column(large.pheno, large.trait, ",")))
                           )
    glm = plink_words("plink2", cases, "--glm", "allow-no-covars")
    theirs, ours = medians(lambda: seconds_of(*glm), lambda: seconds_of(*words("scan", cases)))
    report(f"logistic scan: plink2 --glm, winnow; {large.name}", theirs, ours, " s", "")

    Path("first.txt").write_text("\n".join(column_of(mice, "bim")[:2000]))
    first = ["--epistasis", "--extract", "first.txt"]
    pairs = plink_words("plink1.9", mice, *first, "--allow-no-sex")
    theirs, ours = medians(lambda: seconds_of(*pairs),
                           lambda: seconds_of(*words("scan", mice, *first)))
    report("all pairs of 2,000 markers: plink1.9 --epistasis, winnow; mice", theirs, ours, " s",
           "10")
