"""Running the debug build of Motes, and reading what it writes."""

import subprocess
from pathlib import Path

import numpy as np
from PIL import Image

ROOT = Path(__file__).parent.parent


def motes(*args, check=True):
    command = [ROOT / "target/debug/motes", *map(str, args)]
    done = subprocess.run(command, check=False, capture_output=True, text=True)
    assert done.returncode == 0 or not check, done.stderr
    return done


def sets(keys, table="custom"):
    return [f"--set={table}.{key}={value}" for key, value in keys.items()]


def final(*args):
    """The columns and arrays at the end of a run."""
    motes("run", *args, "--format", "npz", "--force", "-o", "out")
    return dict(np.load("out/final.npz"))


def render(*args):
    motes("render", *args, "-o", "picture.png")
    return np.array(Image.open("picture.png")).astype(float)
