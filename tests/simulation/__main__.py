"""`python -m tests.simulation [RUNS [FIRST_SEED]]`: many more runs than the default suite makes."""

import sys
from concurrent.futures import ProcessPoolExecutor

from tests.simulation.chaos import broken_promises


def outcome(seed):
    try:
        return broken_promises(seed)
    except Exception as error:
        return [f"crash: {error!r}"]


def main(runs=100_000, first=0):
    seeds, failed = range(first, first + runs), 0
    with ProcessPoolExecutor() as pool:
        for seed, broken in zip(seeds, pool.map(outcome, seeds, chunksize=50), strict=True):
            if broken:
                failed += 1
                print(f"seed {seed}: {broken[0]}")
    print(f"{runs - failed} passed, {failed} failed")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
