"""Running the build that has MPI on several ranks, and reading what they write."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
from support import ROOT

BINARY = os.environ.get("MOTES_WITH_MPI", str(ROOT / "target/servers/debug/motes"))
ENVIRONMENT = os.environ | {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    # A rank that waits would otherwise keep a core from the others.
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "POCL_MAX_PTHREAD_COUNT": "1",
    "RAYON_NUM_THREADS": "1",
}


def command(ranks, line, binary=BINARY):
    return [*f"mpirun -q --oversubscribe --bind-to none -n {ranks}".split(), binary, *line.split()]


def launch(ranks, line, check=True, binary=BINARY):
    done = subprocess.run(
        command(ranks, line, binary),
        env=ENVIRONMENT,
        check=False,
        capture_output=True,
        text=True,
        timeout=900,
    )
    assert done.returncode == 0 or not check, done.stderr
    return done


def last_state(folder):
    """The columns of the last state in the order of their ids, whether or not it is in parts."""
    parts = [np.load(file) for file in Path(folder).glob("final*.npz")]
    names = [name for name in parts[0] if name != "time"]
    columns = {name: np.concatenate([part[name] for part in parts]) for name in names}
    return {name: values[np.argsort(columns["id"])] for name, values in columns.items()}


def run(ranks, line, folder=None):
    folder = folder or f"on-{ranks}"
    launch(ranks, f"run {line} --format npz --force -o {folder}")
    return last_state(folder)


def reported(ranks, line):
    return json.loads(launch(ranks, f"{line} --json").stdout)


def vectors(state, prefix=""):
    return np.column_stack([state[prefix + axis] for axis in "xyz"])


def table(path):
    return np.genfromtxt(path, delimiter=",", names=True, ndmin=1)
