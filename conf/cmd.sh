# shellcheck shell=bash disable=SC2034
# How jobs run. A copy at conf/cmd.sh in the current directory is used in place of this one.
# $cmd and $cuda_cmd take the arguments of Kaldi's run.pl: [--gpu N] JOB=1:N LOG COMMAND...

cmd_backend=${COGSPEECH_BACKEND:-local}

case $cmd_backend in
  local)
    cmd="cogspeech jobs"
    cuda_cmd=$cmd
    ;;
  slurm)  # add --slurm KEY=VALUE for any setting of submitit's SlurmExecutor: partition, mem, account, ...
    cmd="cogspeech jobs --backend slurm --slurm time=2880 --slurm cpus_per_task=1"
    cuda_cmd=$cmd
    ;;
  site)  # your own Kaldi runner, on PATH
    cmd="slurm.pl --config conf/slurm.conf"
    cuda_cmd=$cmd
    ;;
  *) die "conf/cmd.sh: unknown backend '$cmd_backend'; choose local, slurm or site" ;;
esac
