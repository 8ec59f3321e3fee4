"""The optimality conditions of the lasso family."""
import numpy as np

from support import write_table


def violation(scores, effects, groups, rows_part, group_part, ridge_part):
    """The largest, from the definitions. Scores are X'R / n, and effects standardised."""
    worst = 0
    for group in np.unique(groups):
        score, effect = scores[groups == group], effects[groups == group]
        whole = group_part * np.sqrt(len(effect))
        sizes = np.linalg.norm(effect, axis=1)
        beyond = np.maximum(np.linalg.norm(score[sizes == 0], axis=1) - rows_part, 0)
        if not sizes.any():
            worst = max(worst, np.linalg.norm(beyond) - whole)
            continue
        pulls = rows_part / sizes[sizes > 0] + whole / np.linalg.norm(effect) + ridge_part
        worst = max(worst, *beyond,
                    np.abs(score[sizes > 0] - pulls[:, None] * effect[sizes > 0]).max())
    return worst


def write_groups(groups):
    return write_table("groups.csv", ["marker", "group"],
                       [[f"snp{at + 1}", f"g{group}"] for at, group in enumerate(groups)])


MIXTURES = {"ridge": (0, 0, 1), "lasso": (1, 0, 0), "elastic-net": (0.5, 0, 0.5),
            "group-lasso": (0, 1, 0), "sparse-group-lasso": (0.5, 0.5, 0)}
