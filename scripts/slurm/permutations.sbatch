#!/usr/bin/env bash
# A farm of permutations, on whichever cores are free. Ranks of a node hold the genotypes once.
#   sbatch [--ntasks=N ...] permutations.sbatch scan --bfile f2 --pheno f2.csv --permutations 10000
#SBATCH --job-name=winnow-permutations
#SBATCH --ntasks=64
#SBATCH --mem-per-cpu=2G
#SBATCH --time=4:00:00
#SBATCH --signal=USR1@300

srun --mpi=pmix --wait=10 "${WINNOW:-winnow}" "$@"
