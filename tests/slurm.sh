#!/usr/bin/env bash
# Usage: tests/slurm.sh WORKDIR
# As root, with Debian's slurm-wlm and munge: starts a one-node Slurm on loopback, runs part of the demo through it
# and locally, and checks that the results are the same.
# shellcheck source=utils/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/../utils/common.sh"
[[ $# -eq 1 && ! -e $1 ]] || die "usage: $0 NEW_WORKDIR"
mkdir -p "$1"/{state,spool,conf}
cd "$1"
cores=$(count_cores) host=$(hostname -s)
cat >slurm.conf <<CONF
ClusterName=test
SlurmctldHost=$host(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$PWD/munge.socket
SlurmUser=root
StateSaveLocation=$PWD/state
SlurmdSpoolDir=$PWD/spool
SlurmctldPidFile=$PWD/slurmctld.pid
SlurmdPidFile=$PWD/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
NodeName=$host NodeAddr=127.0.0.1 CPUs=$cores
PartitionName=main Nodes=ALL Default=YES State=UP
CONF
export SLURM_CONF=$PWD/slurm.conf
head -c 64 /dev/urandom >munge.key && chmod 600 munge.key
trap 'kill $(jobs -p)' EXIT
munged --foreground --force --key-file munge.key --socket "$PWD/munge.socket" --pid-file "$PWD/munged.pid" \
  --seed-file "$PWD/munged.seed" >munged.log 2>&1 &
sleep 1
slurmctld -D >slurmctld.log 2>&1 &
slurmd -D >slurmd.log 2>&1 &
for _ in {1..30}; do [ "$(sinfo -h -o %T 2>/dev/null)" = idle ] || sleep 1; done
[ "$(sinfo -h -o %T)" = idle ] || die "Slurm did not come up; see $PWD/slurmd.log"

demo=$COGSPEECH_ROOT/egs/demo/corpus
head -n 31 "$demo/corpus.csv" | sed -E "2,\$s#(audio|cha)/#$demo/&#g" >corpus.csv
options=(--corpus corpus.csv --folds 4 --asr_folds 2 --nj 2 --speed_perturb_factors 1.0 --asr_config asr_tdnn_lstm_small
  --asr_args "--max_epoch 3 --batch_bins 1000" --punc_config none --cls_config cls_bhann --cls_args "--epochs 2"
  --targets none --controls false --stop_stage 7)
COGSPEECH_BACKEND=slurm "$COGSPEECH_ROOT/run.sh" "${options[@]}" --workdir cluster
taskset -c 0 "$COGSPEECH_ROOT/run.sh" "${options[@]}" --workdir local  # one thread a job, as on the cluster
for file in $(cd local && find dump exp -name feats.ark -o -name model.safetensors -o -name ctm -o -name predictions.csv); do
  cmp "local/$file" "cluster/$file"
done
cmp {local,cluster}/exp/results.tsv
echo "The same features, weights, words and predictions, from $(grep -c 'Allocate JobId\|Started JobId' slurmctld.log) Slurm jobs."
