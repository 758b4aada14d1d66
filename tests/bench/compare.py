#!/usr/bin/env python3
"""Measures Footfall beside any redis-server programs, taking turns, and prints the medians.

Less is better in every figure. The ratio is the best peer's figure over Footfall's.
"""

import argparse
import statistics
from pathlib import Path

import load
import upkeep

BENCHMARKS = load.BENCHMARKS | upkeep.BENCHMARKS


def report(name, programs, runs):
    benchmark = BENCHMARKS[name]
    print(f"\n{name}: {benchmark.__doc__}", flush=True)
    rounds = [[benchmark(program) for program in programs] for _ in range(runs)]
    for figure in rounds[0][0]:
        medians = [statistics.median(run[figure] for run in own) for own in zip(*rounds)]
        columns = "".join(f"{value:15,.{0 if value >= 100 else 2}f}" for value in medians)
        ratio = f"{min(medians[1:]) / medians[0]:9.2f}x" if medians[1:] and medians[0] > 0 else ""
        print(f"  {figure:38}{columns}{ratio}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("footfall")
    parser.add_argument("peers", nargs="*")
    parser.add_argument("--only", nargs="+", choices=BENCHMARKS, default=list(BENCHMARKS))
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    programs = [options.footfall, *options.peers]
    print(" " * 40 + "".join(f"{Path(program).name:>15}" for program in programs))
    for name in options.only:
        report(name, programs[:1] if name in load.FOR_FOOTFALL_ONLY else programs, options.runs)


if __name__ == "__main__":
    main()
