"""Genotypes with a known history, and traits for them."""
import numpy as np

from support import write_plink


def gametes(rng, first, second, chromosomes, morgans=1):
    """One from each pair of haplotypes."""
    length = first.shape[1] // chromosomes
    switches = rng.random(first.shape) < (1 - np.exp(-2 * morgans / length)) / 2
    switches[:, ::length] = rng.random((len(first), chromosomes)) < 0.5
    return np.where(switches.cumsum(axis=1) % 2, first, second)


def cross(rng, individuals, markers, chromosomes, meioses=2, morgans=1):
    """An F2, or with one meiosis a backcross."""
    parent = np.zeros((individuals, markers))
    return sum(gametes(rng, parent, parent + 1, chromosomes, morgans) for _ in range(meioses))


def haplotypes(rng, count, frequencies):
    """Neighbours correlate about 0.5."""
    uniforms = rng.random((count, len(frequencies)))
    for at in range(1, len(frequencies)):
        uniforms[:, at] = np.where(rng.random(count) < 0.6, uniforms[:, at - 1], uniforms[:, at])
    return 1.0 * (uniforms < frequencies)


def families(rng, count, size, markers, chromosomes):
    """Full sibs, family after family; unrelated individuals if the size is 1."""
    frequencies = rng.uniform(0.2, 0.8, markers)

    def from_a_parent():
        pair = [np.hstack([haplotypes(rng, count, part)
                           for part in np.split(frequencies, chromosomes)]) for _ in range(2)]
        return gametes(rng, *(np.repeat(one, size, axis=0) for one in pair), chromosomes)
    return from_a_parent() + from_a_parent()


def family_traits(rng, count, size, traits):
    """With 30% of their variance between families."""
    return (np.sqrt(0.3) * np.repeat(rng.normal(size=(count, traits)), size, axis=0) +
            np.sqrt(0.7) * rng.normal(size=(count * size, traits)))


def write_genotypes(calls, chromosomes, prefix="pop"):
    length = calls.shape[1] // chromosomes
    return write_plink(prefix, calls, [[f"{at // length + 1}", f"snp{at + 1}", "0", f"{at + 1}",
                                        "A", "C"] for at in range(calls.shape[1])])


def as_columns(traits):
    return {f"y{at}": trait for at, trait in enumerate(traits.T)}
