#!/usr/bin/env python3
"""Runs the cases of docs/validation.md, prints their figures and draws their plots.

It needs Motes' Python package, NumPy, SciPy and Matplotlib. The larger cases want a GPU, and the
variable MOTES_DEVICE chooses the device.
"""

import argparse
import logging
import sys
import time
from pathlib import Path

from validation import catalogue, plotting, results

ROOT = Path(__file__).resolve().parent.parent
logger = logging.getLogger(__name__)


def describe(result: results.Result) -> str:
    return "; ".join(f"{name}: {value:.4g}" for name, value in result.figures.items())


def run(name: str, case: catalogue.Case, file: Path) -> None:
    """Saves the result at once. A case that fails loses its earlier one, which would mislead."""
    began = time.perf_counter()
    try:
        found = {name: case()}
        outcome = describe(found[name])
    except Exception:
        logger.exception("%s failed:", name)
        found, outcome = {}, "FAILED"
    print(f"{name} ({time.perf_counter() - began:.1f} s)  {outcome}", flush=True)
    others = {other: result for other, result in results.load(file).items() if other != name}
    results.save(file, others | found)


def arguments() -> argparse.Namespace:
    groups = catalogue.groups(Path())
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="groups and their cases:\n"
        + "\n".join(f"  {group}: {' '.join(cases)}" for group, cases in groups.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("data", nargs="?", type=Path, help="the folder of the reference data")
    source.add_argument(
        "--redraw", action="store_true", help="print and draw the saved results, and run nothing"
    )
    parser.add_argument(
        "--cases",
        nargs="+",
        metavar="NAME",
        choices=[name for group, cases in groups.items() for name in (group, *cases)],
        default=list(groups),
        help="only these groups or cases",
    )
    for flag, default, contents in (
        ("--results", "target/validation", "each group's saved results"),
        ("--plots", "docs/images/validation", "each group's picture"),
    ):
        words = f"the folder for {contents} (default: {default})"
        parser.add_argument(flag, type=Path, metavar="DIR", default=ROOT / default, help=words)
    args = parser.parse_args()
    if args.data and not args.data.is_dir():
        parser.error(f"there is no folder {args.data}")
    return args


def main() -> None:
    args, missing = arguments(), []
    logging.getLogger("motes").setLevel("ERROR")
    for group, cases in catalogue.groups(args.data or Path()).items():
        file = args.results / f"{group}.json"
        chosen = [name for name in cases if group in args.cases or name in args.cases]
        if not args.redraw:
            for name in chosen:
                run(name, cases[name], file)
        saved = results.load(file)
        missing += [name for name in chosen if name not in saved]
        if args.redraw:
            for name in filter(saved.__contains__, chosen):
                print(f"{name}  {describe(saved[name])}")
        plots = [plot for name in cases if name in saved for plot in saved[name].plots]
        if chosen and plots:
            plotting.draw(plots, args.plots / f"{group}.png")
    if missing:
        sys.exit(f"These cases have no result: {' '.join(missing)}")


if __name__ == "__main__":
    main()
