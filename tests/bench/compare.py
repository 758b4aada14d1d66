#!/usr/bin/env python3
"""Measures Footfall beside any redis-server programs, taking turns, and prints the medians.

Less is better in every figure. The ratio is the best peer's figure over Footfall's in the same
turn, which cancels most of a shared machine's drift.
"""

import argparse
import statistics
from pathlib import Path

import breakdowns
import load
import series
import sizes
import upkeep

BENCHMARKS = (load.BENCHMARKS | sizes.BENCHMARKS | series.BENCHMARKS | breakdowns.BENCHMARKS
              | upkeep.BENCHMARKS)


def figures(benchmark, program):
    """A benchmark that yields its figures lets the programs take turns at each one."""
    result = benchmark(program)
    yield from result.items() if isinstance(result, dict) else result


def report(name, programs, runs):
    benchmark = BENCHMARKS[name]
    print(f"\n{name}: {benchmark.__doc__}", flush=True)
    rounds = [list(zip(*(figures(benchmark, program) for program in programs)))
              for _ in range(runs)]
    for named_turns in zip(*rounds):
        figure = named_turns[0][0][0]
        turns = [[value for _, value in turn] for turn in named_turns]
        medians = [statistics.median(own) for own in zip(*turns)]
        columns = "".join(f"{value:15,.{0 if value >= 100 else 2}f}" for value in medians)
        ratios = [min(peers) / own for own, *peers in turns if peers and own > 0]
        ratio = f"{statistics.median(ratios):9.2f}x" if ratios else ""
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
