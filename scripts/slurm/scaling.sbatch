#!/usr/bin/env bash
# The scaling benchmark on a whole allocation. Submit it from a checkout that is built, on a file
# system that all nodes see.
#   sbatch [--nodes=N ...] scripts/slurm/scaling.sbatch [--individuals N --markers N]
#SBATCH --job-name=winnow-scaling
#SBATCH --nodes=4
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --time=4:00:00

scripts/bench/scaling --cores $((SLURM_JOB_NUM_NODES * SLURM_CPUS_ON_NODE)) \
  --node-cores "$SLURM_CPUS_ON_NODE" --launcher 'srun --mpi=pmix -n {ranks} -c {threads}' "$@"
