"""The job runner behind `$cmd`: an array of commands, each with a log, on this machine or on Slurm."""

import math
import os
import re
import shlex
import subprocess
import sys
import time
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any, Protocol

from cogspeech.base import progress
from cogspeech.base.errors import UserError

_THREAD_VARIABLES = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")


@dataclass
class Job:
    command: list[str]
    log: Path

    def start(self, environment: dict[str, str]) -> subprocess.Popen[bytes]:
        self.log.parent.mkdir(parents=True, exist_ok=True)
        if self.log.exists():  # a resumed job keeps its history
            with self.log.with_suffix(".earlier.log").open("ab") as earlier:
                earlier.write(self.log.read_bytes())
        self.log.write_text(f"# {shlex.join(self.command)}\n# Started at {time.ctime()}\n", encoding="utf-8")
        with self.log.open("ab") as log:
            return subprocess.Popen(
                self.command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=os.environ | environment | progress.JOB_ENVIRONMENT,
            )


class Running(Protocol):
    def poll(self) -> int | None: ...
    def terminate(self) -> None: ...
    def wait(self) -> object: ...


class Backend(Protocol):
    slots: int

    def start(self, job: Job) -> Running: ...


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _thread_budget(threads: int) -> dict[str, str]:
    return dict.fromkeys(_THREAD_VARIABLES, str(threads))


class Local:
    """Shares the cores out among the jobs: more threads than cores slow an LSTM tenfold."""

    def __init__(self, jobs: int, max_jobs: int, threads: int, gpus: int) -> None:
        self.slots = 1 if gpus else max(1, min(jobs, max_jobs or jobs, cores() // max(threads, 1)))
        self.threads = min(threads, cores()) or max(1, cores() // self.slots)

    def start(self, job: Job) -> Running:
        return job.start(_thread_budget(self.threads))


def _run_on_node(job: Job, threads: int) -> int:
    return job.start(_thread_budget(threads)).wait()


class _SlurmJob:
    def __init__(self, submitted: Any) -> None:
        self.submitted, self.polls = submitted, count(1)

    def _has_left_queue(self) -> bool:
        """submitit asks `sacct`, which a cluster without accounting never answers."""
        asked = subprocess.run(["squeue", "-h", "-j", self.submitted.job_id], capture_output=True, text=True)
        return "Invalid job id" in asked.stderr if asked.returncode else not asked.stdout.strip()

    def poll(self) -> int | None:
        number = next(self.polls)  # about a hundred a second; neither the file server nor Slurm needs that many
        has_ended = number % 20 == 0 and self.submitted.paths.result_pickle.exists()
        if not (has_ended or (number % 1500 == 0 and self._has_left_queue())):
            return None
        for _ in range(30):  # a shared file system may show the result late
            if self.submitted.paths.result_pickle.exists():
                return 1 if self.submitted.exception() else self.submitted.result()
            time.sleep(1)
        raise UserError(f"Slurm ended job {self.submitted.job_id} early; see {self.submitted.paths.stderr}")

    def terminate(self) -> None:
        self.submitted.cancel(check=False)

    def wait(self) -> None:
        """Slurm ends a cancelled job by itself."""


def slurm_minutes(limit: object) -> int:
    """submitit takes minutes; users write sbatch's forms."""
    if days := re.fullmatch(r"(\d+)-(\d+)(?::(\d+)(?::(\d+))?)?", str(limit)):
        day, hour, minute, second = map(int, days.groups("0"))
    elif clock := re.fullmatch(r"(?:(\d+):(?=\d+:))?(\d+)(?::(\d+))?", str(limit)):
        day, (hour, minute, second) = 0, map(int, clock.groups("0"))
    else:
        raise UserError(f"--slurm time={limit}: write minutes, hours:minutes:seconds or days-hours")
    return (24 * day + hour) * 60 + minute + math.ceil(second / 60)


class Slurm:
    def __init__(self, jobs: int, max_jobs: int, threads: int, gpus: int, options: dict[str, Any]) -> None:
        self.slots = max_jobs or jobs
        self.threads = threads or options.get("cpus_per_task", 1)
        self.options = options | {"cpus_per_task": self.threads} | ({"gpus_per_node": gpus} if gpus else {})
        if "time" in options:
            self.options["time"] = slurm_minutes(options["time"])

    def start(self, job: Job) -> Running:
        import submitit

        try:
            executor = submitit.SlurmExecutor(job.log.parent / "slurm")
            executor.update_parameters(job_name=job.log.stem, **self.options)
            return _SlurmJob(executor.submit(_run_on_node, job, self.threads))
        except (RuntimeError, ValueError) as error:
            raise UserError(f"Slurm did not take the job; see conf/cmd.sh: {str(error).strip()}") from None


def _owner_is_gone() -> bool:
    """Whether the run that started these jobs was killed."""
    try:
        os.kill(int(os.environ.get("COGSPEECH_OWNER", os.getpid())), 0)
    except ProcessLookupError:
        return True
    return False


def _failure(job: Job, status: int) -> UserError:
    lines = [line for line in progress.log_tail(job.log).splitlines() if line.strip()]
    cause = "\n".join(line.removeprefix("error: ") for line in lines if line.startswith("error: "))
    if not cause:
        cause = f"killed by signal {-status}; is memory short?" if status < 0 else "".join(lines[-1:])
    return UserError(f"{cause} (log: {job.log})")


def run_jobs(jobs: list[Job], backend: Backend) -> None:
    """Run every job. The first failure, or a signal, ends the others."""
    waiting = list(jobs)
    running: dict[int, tuple[Job, Running]] = {}
    reports: dict[Path, tuple[float, str]] = {}
    display, next_look = progress.Display(), 0.0
    try:
        while waiting or running:
            for slot in range(backend.slots):
                if waiting and slot not in running:
                    job = waiting.pop(0)
                    running[slot] = job, backend.start(job)
            time.sleep(0.01)
            for slot, (job, process) in list(running.items()):
                if (status := process.poll()) is not None:
                    del running[slot]
                    if status:
                        raise _failure(job, status)
            if time.monotonic() > next_look:
                next_look = time.monotonic() + 0.5
                if _owner_is_gone():
                    raise KeyboardInterrupt
                reports |= {job.log: report for job, _ in running.values() if (report := progress.latest(job.log))}
                active = [reports.get(job.log, (0.0, "")) for job, _ in running.values()]
                done = len(jobs) - len(waiting) - len(running) + sum(fraction for fraction, _ in active)
                display.show(done / len(jobs), active[0][1] if active else "")
    finally:
        display.close()
        for _, process in running.values():
            process.terminate()
        for _, process in running.values():
            process.wait()
    lines = (line for job in jobs for line in job.log.read_text(encoding="utf-8", errors="replace").splitlines())
    for line in dict.fromkeys(line for line in lines if line.startswith(progress.NOTICE)):
        print("  " + line.removeprefix(progress.NOTICE), file=sys.stderr)
