#!/usr/bin/env bash
# Holds other platforms to this one's bytes. Usage: tests/platforms.sh BINARY [arm] [windows] [wayland]
# ARM runs under qemu and Windows under Wine. Each draws the golden pictures, and further ones beside BINARY.
# On Debian it needs qemu-user, gcc-aarch64-linux-gnu, libc6-dev-arm64-cross, gcc-mingw-w64-x86-64, wine, weston, and
# what tests/window.sh needs.
set -euo pipefail
binary=$(realpath "$1")
shift
cd "$(dirname "$0")/.."
folder=$(mktemp -d)
trap 'rm -rf "$folder" || true' EXIT
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc WINEDEBUG=-all WINEPREFIX=$folder/wine

jobs=(
    "--scene relief --size 643x361"
    "--scene metals --size 643x361 --time 1.3"
    "--scene mirrors --size 321x181 --time 0.7 --antialias ssaa4"
    "assets/teapot.obj --size 300 --edges --ground-shadow"
    "assets/teapot.obj --size 64 --quality best --sky assets/sunset.jpg"
    "assets/asteroid.ply --size 300 --azimuth 77"
    "assets/figure.glb --size 300 --time 0.37"
    "assets/jacksboro.tif --map --contours 100 --water 320 --drape assets/cat.jpg"
    "tests/data/arm.fbx --size 200 --time 0.3"
    "tests/data/figure-draco.glb --size 200"
)

# cross TARGET FILE RUNNER...
cross() {
    local target=$1 program=${CARGO_TARGET_DIR:-target}/$1/debug/$2 count=0
    shift 2
    rustup target add "$target"
    cargo build --target "$target" --no-default-features --features cli,fbx,zstd
    for scene in $(sed -n 's/^            name: "\(.*\)",/\1/p' config.ron); do
        cp "tests/golden/$scene.png" "$folder/wanted.png"
        "$@" "$program" render --scene "$scene" --size 272x153 --time 2.5 --reference "$folder/wanted.png"
        count=$((count + 1))
    done
    for job in "${jobs[@]}"; do
        "$binary" render $job -o "$folder/wanted.png"
        "$@" "$program" render $job --reference "$folder/wanted.png" || { echo "FAILED on $target: $job"; exit 1; }
        count=$((count + 1))
    done
    echo "ok on $target: $count pictures have the same bytes"
}

arm() { cross aarch64-unknown-linux-gnu rastrum qemu-aarch64 -L /usr/aarch64-linux-gnu; }

windows() {
    # Rust's standard library takes random numbers from this, which Debian 12's Wine lacks.
    x86_64-w64-mingw32-gcc -shared -o "$folder/bcryptprimitives.dll" -x c - <<'C'
unsigned char SystemFunction036(void *, unsigned long);
__declspec(dllexport) int ProcessPrng(void *bytes, unsigned long long count) { return SystemFunction036(bytes, count); }
C
    WINEPATH=$folder cross x86_64-pc-windows-gnu rastrum.exe wine
}

# The window fills the compositor's screen, which must then hold what `render` draws, but for the overlay.
wayland() (
    cd "$folder"
    export XDG_RUNTIME_DIR=$folder WAYLAND_DISPLAY=screen
    trap 'kill $(jobs -p | tac) || true; wait' EXIT
    # Weston 10 takes black screenshots without a screen, so it gets a virtual one.
    Xvfb -displayfd 3 -screen 0 480x360x24 3>display &
    until [[ -s display ]]; do sleep 0.1; done
    DISPLAY=:$(cat display)
    export DISPLAY
    weston --backend=x11-backend.so --use-pixman --shell=kiosk-shell.so --socket=screen --width=480 --height=360 2>weston.log &
    until [[ -S screen ]]; do sleep 0.1; done
    echo '(scenes: [(entities: [(mesh: Torus, material: (texture: (pattern: Bricks)))])])' >config.ron
    "$binary" render --size 480x360 -o wanted.png
    env -u DISPLAY "$binary" 2>messages &
    for _ in $(seq 40); do
        sleep 0.5
        xdotool mousemove 470 350
        import -window root seen.png
        if cmp -s <(convert wanted.png -alpha off -shave 0x40 -depth 8 rgb:-) <(convert seen.png -alpha off -shave 0x40 -depth 8 rgb:-); then
            echo "ok on Wayland: the window shows the picture"
            exit
        fi
    done
    echo "FAILED on Wayland"
    exit 1
)

(($#)) || set -- arm windows wayland
for platform; do
    "$platform"
done
