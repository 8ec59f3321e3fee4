"""Repeated records, and the models of them as dense matrices."""
import numpy as np
from scipy import interpolate, linalg, optimize

from populations import families
from support import centred, write_geno, write_table


def spline_basis(times, first, last, size=10, degree=3):
    knots = first + (last - first) / (size - degree) * np.arange(-degree, size + 1)
    return interpolate.BSpline(knots, np.eye(size), degree)(times)


class Curves:
    """Marker 2 acts on the level and marker 5 on the slope. Some individuals have one visit."""

    def __init__(self, individuals=60, markers=8, seed=1, common_times=False, effects=(0.8, 0.25)):
        rng = np.random.default_rng(seed)
        self.calls = families(rng, individuals, 1, markers, 1).astype(float)
        self.x = centred(self.calls)
        counts = np.full(individuals, 5) if common_times else rng.integers(1, 7, individuals)
        self.owner = np.repeat(np.arange(individuals), counts)
        self.times = np.concatenate([
            np.arange(5.0) * 2 if common_times else np.sort(rng.uniform(0, 8, count))
            for count in counts
        ]) + 3
        self.covariate = rng.normal(size=individuals) + 0.5 * self.x[:, 0]
        level = rng.normal(size=individuals) + effects[0] * self.x[:, 2] + self.covariate
        slope = 0.2 * rng.normal(size=individuals) + effects[1] * self.x[:, 5] + 0.1 * level
        self.centred_times = self.times - self.times.mean()
        self.y = 20 + 3 * np.sin(self.times / 2) + level[
            self.owner] + slope[self.owner] * self.centred_times + rng.normal(
                0, 0.5, len(self.times))
        size = min(10, len(set(self.times)))
        self.fixed = np.c_[spline_basis(self.times, self.times.min(), self.times.max(), size),
                           self.over_time(self.covariate)]

    def over_time(self, values):
        return values[self.owner, None] * np.c_[np.ones(len(self.times)), self.centred_times]

    def records(self):
        return [[f"ind{owner + 1}", *row, self.covariate[owner]]
                for owner, *row in zip(self.owner, self.times, self.y)]

    def words(self, records=None):
        write_table("long.csv", ["id", "day", "y", "c"], records or self.records())
        return [
            "--geno",
            write_geno("geno.csv", self.calls), "--pheno", "long.csv", "--time", "day",
            "--covar-name", "c"
        ]

    def covariance(self, noise, individual):
        own = self.over_time(np.ones(len(self.x)))
        return noise * np.eye(len(own)) + (own @ individual @ own.T) * (self.owner[:, None]
                                                                        == self.owner)

    def deviance(self, covariance, values, restricted):
        root = linalg.cholesky(covariance, lower=True)
        fixed, values = (linalg.solve_triangular(root, one, lower=True)
                         for one in [self.fixed, values])
        return (2 * np.log(np.diag(root)).sum() + np.linalg.lstsq(fixed, values, None)[1][0]
                + restricted * np.linalg.slogdet(fixed.T @ fixed)[1])

    def best_covariance(self, values, restricted):
        def of(point):
            factor = np.array([[point[1], 0], point[2:]])
            return self.covariance(point[0] ** 2, factor @ factor.T)

        return of(
            optimize.minimize(lambda point: self.deviance(of(point), values, restricted),
                              [0.5, 1, 0.1, 0.2]).x)

    def projection(self, covariance):
        """Turns values into the scores that the fixed effects leave."""
        inverse = np.linalg.inv(covariance)
        return inverse - inverse @ self.fixed @ np.linalg.solve(self.fixed.T @ inverse @ self.fixed,
                                                                self.fixed.T @ inverse)
