#!/usr/bin/env bash
# A fit over MPI ranks and OpenMP threads. winnow arranges the ranks into teams, and logs how.
#   sbatch [--nodes=N --cpus-per-task=N ...] fit.sbatch --bfile herd --pheno yield.csv --out yield
#SBATCH --job-name=winnow-fit
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=2
#SBATCH --cpus-per-task=8
#SBATCH --time=4:00:00
#SBATCH --signal=USR1@300

# Since SLURM 22.05, srun may not inherit --cpus-per-task. --wait ends the others if one rank dies.
srun --mpi=pmix --cpus-per-task="$SLURM_CPUS_PER_TASK" --wait=10 "${WINNOW:-winnow}" fit "$@"
