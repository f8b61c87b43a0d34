"""Compiling the code for sweeps in another process, while this one compiles that for a single run.

numba compiles one thing at a time, and on a first launch each of the two takes ten seconds.
"""

from contextlib import closing, suppress

from chaosviewer.errors import ChaosViewerError
from chaosviewer.explorer.jobs import Job
from chaosviewer.explorer.worker import Worker
from chaosviewer.systems.system import System


def compile_sweeps(system: System, job: Job) -> None:
    """The result reaches this process through the disk cache. If it does not, the sweeps compile it again."""
    with closing(Worker("compiler")) as worker, suppress(ChaosViewerError):
        worker.call("chaosviewer.dynamics.engine:compile_for_packs", system, stop=job.stop)
