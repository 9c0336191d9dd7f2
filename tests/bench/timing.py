"""Running and timing commands, and the inputs that several cases share."""

import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from cogspeech.base.files import read_rows, write_rows
from cogspeech.base.jobs import cores
from helpers import ROOT

CORES = cores()
_MEASURING = ["time", "--format", "peak kB %M"]  # GNU time; a child of this process would count our memory as its own


@dataclass
class Timed:
    seconds: float
    megabytes: float = 0  # of the largest process
    printed: str = ""


@dataclass
class Row:
    work: str
    ours: Timed
    peer: Timed | None
    check: str = ""
    agrees: bool = True

    def __str__(self):
        ours, peer = self.ours, self.peer
        times = [
            f"{ours.seconds:.2f}",
            *([f"{peer.seconds:.2f}", f"{peer.seconds / ours.seconds:.1f}"] if peer else ["", ""]),
        ]
        memory = [f"{side.megabytes:.0f}" if side and side.megabytes else "" for side in (ours, peer)]
        return f"| {' | '.join([self.work, *times, *memory, self.check + ' DISAGREES' * (not self.agrees)])} |"


def timed(*commands, **environment):
    """Run the commands side by side. A string goes to the shell."""
    with tempfile.TemporaryFile("w+") as log:
        started = time.perf_counter()
        running = [
            subprocess.Popen(
                [*_MEASURING, *(["bash", "-o", "pipefail", "-c", each] if isinstance(each, str) else map(str, each))],
                stdout=log,
                stderr=log,
                cwd=ROOT,
                env=os.environ | environment,
            )
            for each in commands
        ]
        statuses = [process.wait() for process in running]
        seconds = time.perf_counter() - started
        log.seek(0)
        printed = log.read()
    if any(statuses):
        sys.exit(f"failed: {commands[0]}\n{printed[-3000:]}")
    return Timed(seconds, max(map(int, re.findall(r"peak kB (\d+)", printed))) / 1024, printed)


def peer(name, *arguments):
    return [sys.executable, ROOT / "tests/bench/peers" / f"{name}.py", *arguments]


def quoted(path):
    return shlex.quote(str(path))


@dataclass
class Bench:
    data: Path
    workdir: Path
    peer_folds: int

    def fresh(self, name):
        """A new directory, so that nothing timed is skipped as up to date."""
        self.workdir.mkdir(parents=True, exist_ok=True)
        return Path(tempfile.mkdtemp(prefix=f"{name}.", dir=self.workdir))

    def prepared(self, name, corpus, *options):
        """An untimed run, which later cases and later benchmarks reuse."""
        timed(["./run.sh", "--corpus", corpus, "--workdir", self.workdir / name, *options])
        return self.workdir / name

    def speechocean(self, people):
        """A table of that many speakers, half from each class."""
        rows, table = read_rows(self.data / "speechocean/corpus.csv"), self.workdir / f"speechocean{people}.csv"
        if not table.exists():
            chosen = [
                row
                for label in ("control", "disfluent")
                for row in [r for r in rows if r["label"] == label][: people // 2]
            ]
            files = ({key: self.data / "speechocean" / row[key] for key in ("audio", "transcript")} for row in chosen)
            write_rows(table, ["speaker", "label", "audio", "transcript"], map(dict.__or__, chosen, files))
        return table
