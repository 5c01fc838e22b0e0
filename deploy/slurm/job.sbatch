#!/bin/bash
# Runs one daskmux command on a whole allocation, and queues itself again before its time limit.
#
#   sbatch --nodes 4 job.sbatch robustness --runs 100000 --out sweep.zarr
#
#SBATCH --job-name=daskmux
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --time=04:00:00
#SBATCH --requeue
#SBATCH --signal=B:USR1@120
#SBATCH --open-mode=append
set -eu

for argument in "$@"; do
    if [[ $argument == --overwrite || $argument == --detach ]]; then
        echo "$argument cannot be used here: the job must wait for its result, and resume it." >&2
        exit 2
    fi
done

# The store holds all that is done, so the same command goes on from there.
trap 'scontrol requeue "$SLURM_JOB_ID"; exit' USR1
cluster=$PWD/.cluster-$SLURM_JOB_ID.json
rm -f "$cluster"
trap 'jobs -p | xargs --no-run-if-empty kill; wait' EXIT

daskmux serve "$cluster" --workers 0 --host "${DASKMUX_HOST:-$(hostname)}" &
scheduler=$!
until [[ -e $cluster ]]; do
    kill -0 "$scheduler"
    sleep 0.2
done
srun --ntasks="$SLURM_JOB_NUM_NODES" --ntasks-per-node=1 --cpu-bind=none daskmux worker "$cluster" &

# In the background, since the shell handles a signal only between commands.
daskmux "$@" --cluster "$cluster" &
wait $!
