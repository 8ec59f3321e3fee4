#!/usr/bin/env bash
# A job longer than the time limit. Five minutes before that, SLURM signals the ranks; winnow stores
# a checkpoint, and the job goes back into the queue until it is done. Leave out --restart.
#   sbatch [--nodes=N --time=T ...] requeue.sbatch fit --bfile herd --pheno yield.csv --out yield
#SBATCH --job-name=winnow-requeue
#SBATCH --ntasks=4
#SBATCH --cpus-per-task=8
#SBATCH --time=4:00:00
#SBATCH --signal=USR1@300
#SBATCH --requeue
#SBATCH --open-mode=append

srun --mpi=pmix --cpus-per-task="$SLURM_CPUS_PER_TASK" --wait=10 "${WINNOW:-winnow}" "$@"
status=$?
if ((status == 75)); then
  scontrol requeue "$SLURM_JOB_ID"
fi
exit "$status"
