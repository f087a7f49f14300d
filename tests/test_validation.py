"""The script that remakes docs/validation.md's figures and plots."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT
from validation import catalogue

pytestmark = pytest.mark.usefixtures("folder")


def validate(*args):
    command = [sys.executable, ROOT / "scripts/validate.py", "--results", "saved", *args]
    return subprocess.run(command, check=False, capture_output=True, text=True)


def test_a_case_without_its_data_fails_and_the_later_ones_still_run():
    done = validate(".", "--cases", "century", "flight", "--plots", "plots")
    assert done.returncode == 1 and done.stderr.endswith("no result: century\n"), done.stderr
    assert re.fullmatch(r"century \(\S+ s\)  FAILED\nflight \(\S+ s\)  dt .*\n", done.stdout)
    assert [path.name for path in Path("plots").iterdir()] == ["fountains.png"]


def test_cases_that_ran_apart_are_redrawn_as_if_they_had_run_together():
    together = validate(".", "--cases", "fountains", "--results", "other", "--plots", "together")
    for case in ("filling", "flight"):
        validate(".", "--cases", case, "--plots", "apart")
    redrawn = validate("--redraw", "--cases", "fountains", "--plots", "redrawn")
    assert (together.returncode, redrawn.returncode) == (0, 0)
    assert redrawn.stdout == re.sub(r" \(\S+ s\)", "", together.stdout)
    assert Path("redrawn/fountains.png").read_bytes() == Path("together/fountains.png").read_bytes()


def test_the_page_shows_the_picture_of_every_group_in_order():
    shown = re.findall(r"images/validation/(\S+)\.png", (ROOT / "docs/validation.md").read_text())
    assert shown == list(catalogue.groups(Path()))
