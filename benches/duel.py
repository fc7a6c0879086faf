#!/usr/bin/env python3
"""Compares two builds of Rastrum finely enough to see 3% on a noisy machine.

Both stay resident and draw the same frames in turn, so whatever disturbs one disturbs the other.
Where a file's pages lie in memory can change its speed by 8%, so each round runs new copies. The
result is the median of the rounds' ratios, with its 95% confidence interval.
"""

import argparse
import math
import shutil
import statistics
import subprocess
import tempfile
import time

WARM_UP = 4


def play(binaries: list[str], arguments: list[str], turns: int) -> list[list[float]]:
    """Each build's milliseconds, turn by turn."""
    pipes = dict(stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1)
    players = [subprocess.Popen([binary, "bench", "--paced", *arguments], **pipes) for binary in binaries]

    def draw(player: subprocess.Popen) -> float:
        time.sleep(0.001)  # lets the other's threads stop spinning
        print(file=player.stdin)
        return float(player.stdout.readline())

    times = [[draw(player) for player in players] for _ in range(WARM_UP + turns)]
    for player in players:
        player.communicate()
    return times[WARM_UP:]


def duel(binaries: list[str], arguments: list[str], rounds: int, turns: int) -> str:
    results = []
    with tempfile.TemporaryDirectory() as folder:
        for number in range(rounds):
            copies = [shutil.copy(binary, f"{folder}/{number}-{k}") for k, binary in enumerate(binaries)]
            results.append(play(copies, arguments, turns))
    ratios = sorted(statistics.median(old / new for old, new in times) for times in results)
    spread = math.ceil(0.98 * math.sqrt(rounds))  # ranks around a median, by the binomial distribution
    low, high = ratios[max(rounds // 2 - spread, 0)], ratios[min(rounds // 2 + spread, rounds - 1)]
    old, new = (statistics.median(turn[k] for times in results for turn in times) for k in range(2))
    return f"{old:7.2f} -> {new:7.2f} ms   {statistics.median(ratios):.3f}x ({low:.3f} to {high:.3f})"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to `rastrum bench`.")
    parser.add_argument("old")
    parser.add_argument("new")
    parser.add_argument("files", nargs="+", metavar="FILE")
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--turns", type=int, default=12, help="frames in each round")
    options, rest = parser.parse_known_args()
    for file in options.files:
        result = duel([options.old, options.new], [file, *rest], options.rounds, options.turns)
        print(f"{result}   {file}", flush=True)
