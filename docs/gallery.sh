#!/usr/bin/env bash
# Draws the README's pictures into docs/gallery. Usage: docs/gallery.sh BINARY
set -euo pipefail
binary=$(realpath "$1")
cd "$(dirname "$0")/.."
draw() { "$binary" render config.ron --scene "$1" --size "$2" --time 2 --antialias ssaa4 -o "docs/gallery/$1.jpg"; }

draw mirrors 1280x560
for scene in teapot shading maps metals relief fleet bubbles skinning duck fills picture art; do
    draw "$scene" 480x270
done
