"""Prints MediaPulse's speed and memory, as ratios within one run. Leave the machine idle meanwhile."""

import os
import platform
from argparse import ArgumentParser

import check
import cohort
import hunt
import publish
import watch

PARTS = {
    "watch": watch.measure,
    "check": check.measure,
    "hunt": hunt.measure,
    "publish": publish.measure,
    "cohort": cohort.measure,
    "thousand": cohort.measure_a_thousand,
}


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; all by default")
    parts = parser.parse_args().parts or PARTS
    if unknown := set(parts) - PARTS.keys():
        parser.error(f"there is no part called {min(unknown)}")
    print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    for part in parts:
        print(f"\n{part}")
        for what, figure, goal in PARTS[part]():
            print(f"{figure:8.2f}  {what}" + (f" (goal: {goal})" if goal else ""), flush=True)


if __name__ == "__main__":
    main()
