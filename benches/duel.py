#!/usr/bin/env python3
"""Compares two builds of Rastrum finely enough to see 3% on a noisy machine.

Both stay resident and draw the same frames in turn, so whatever disturbs one disturbs the other.
The result is the median of the frame-by-frame ratios, with its 95% confidence interval.
"""

import argparse
import math
import statistics
import subprocess
import time


def duel(binaries: list[str], arguments: list[str], frames: int) -> str:
    pipes = dict(stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1)
    players = [subprocess.Popen([binary, "bench", "--paced", *arguments], **pipes) for binary in binaries]

    def draw(player: subprocess.Popen) -> float:
        time.sleep(0.001)  # lets the other's threads stop spinning
        print(file=player.stdin)
        return float(player.stdout.readline())

    warm_up = 5
    turns = [[draw(player) for player in players] for _ in range(warm_up + frames)][warm_up:]
    for player in players:
        player.communicate()
    ratios = sorted(old / new for old, new in turns)
    spread = math.ceil(0.98 * math.sqrt(frames))  # ranks around a median, by the binomial distribution
    low, high = ratios[max(frames // 2 - spread, 0)], ratios[min(frames // 2 + spread, frames - 1)]
    old, new = (statistics.median(times) for times in zip(*turns))
    return f"{old:7.2f} -> {new:7.2f} ms   {statistics.median(ratios):.3f}x ({low:.3f} to {high:.3f})"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to `rastrum bench`.")
    parser.add_argument("old")
    parser.add_argument("new")
    parser.add_argument("files", nargs="+", metavar="FILE")
    parser.add_argument("--turns", type=int, default=100)
    options, rest = parser.parse_known_args()
    for file in options.files:
        print(f"{duel([options.old, options.new], [file, *rest], options.turns)}   {file}", flush=True)
