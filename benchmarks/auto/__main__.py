"""Measure `auto`. Each command prints a Markdown table; the docs use --runs 200."""

import argparse
from pathlib import Path

from benchmarks.auto import costs, honesty, scale

COMMANDS = {
    "cost": costs.compare,
    "plot": costs.plot,
    "stopping": honesty.stopping,
    "traps": honesty.traps,
    "unreadable": honesty.unreadable,
    "huge": scale.huge,
    "speed": scale.speed,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.auto", description=__doc__)
    parser.add_argument("command", choices=COMMANDS)
    parser.add_argument("networks", nargs="*", help="names or files, in place of the command's usual ones")
    parser.add_argument("--graphs", type=Path, default=Path("../shared/graphs"), help="holds NAME.txt.gz")
    parser.add_argument("--runs", type=int, default=15)
    parser.add_argument("--first-seed", type=int, default=1_000_000, help="the method was tuned on seeds below 1,000")
    parser.add_argument("--form", choices=("plain", "paged", "hints", "nonsense"), default="plain")
    parser.add_argument("--precision", type=float, default=0.1)
    parser.add_argument("--keep", type=Path, help="a folder that keeps the curves of `cost`; empty it after a change")
    parser.add_argument("--image", type=Path, default=Path("docs/images/auto-error.png"))
    options = parser.parse_intermixed_args()
    options.seeds = range(options.first_seed, options.first_seed + options.runs)
    for number, row in enumerate(COMMANDS[options.command](options)):
        print("| " + " | ".join(map(str, row)) + " |" + ("" if number else "\n|" + "---|" * len(row)), flush=True)


if __name__ == "__main__":
    main()
