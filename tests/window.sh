#!/usr/bin/env bash
# Drives the real window on both surfaces under Xvfb. Usage: tests/window.sh BINARY
# Needs Xvfb, xdotool, ImageMagick and, for the pixels surface, a Vulkan driver such as lavapipe.
set -euo pipefail
binary=$(realpath "$1")
[[ ${UNDER_XVFB:-} ]] || UNDER_XVFB=1 exec xvfb-run --auto-servernum --server-args='-noreset -screen 0 1280x800x24' "$0" "$binary"

folder=$(mktemp -d)
trap 'kill $(jobs -p) 2>/dev/null || true; rm -rf "$folder" || true' EXIT
cd "$folder"
export XDG_RUNTIME_DIR=$folder
passed=0

# eventually WHAT COMMAND...: retries for twenty seconds, since the window answers in its own time.
eventually() {
    local what=$1 deadline=$((SECONDS + 20))
    shift
    until "$@" >/dev/null 2>&1; do
        ((SECONDS < deadline)) || { echo "FAILED on $surface: $what"; exit 1; }
        sleep 0.1
    done
    echo "ok on $surface: $what"
    passed=$((passed + 1))
}

titled() { window=$(xdotool search --onlyvisible --name "^Rastrum - $1\$"); }
press() { xdotool windowfocus --sync "$window" key "$@"; }
ended() { ! kill -0 "$viewer"; }

# The window must hold exactly what `render` draws, apart from the overlay's top and bottom rows.
shows() {
    local size=$1
    shift
    "$binary" render "$@" --size "$size" -o wanted.png
    import -window root -crop "$size+0+0" +repage seen.png
    convert wanted.png -alpha off -shave 0x36 wanted.ppm
    convert seen.png -alpha off -shave 0x36 -depth 8 seen.ppm
    cmp wanted.ppm seen.ppm
}
# The same, above where an error is written.
shows_top() {
    shows 480x360 "$@" || cmp <(convert wanted.ppm -crop 480x150+0+0 rgb:-) <(convert seen.ppm -crop 480x150+0+0 rgb:-)
}
differs() { ! shows "$@"; }
# has X Y TEST: a test of ImageMagick's on one pixel of the screen, whose channels run from 0 to 1.
has() { [[ $(import -window root -crop "1x1+$1+$2" -format "%[fx:$3]" info:) == 1 ]]; }

write_config() {
    cat >config.ron <<RON
(scenes: [
    (name: "cube", entities: [(name: "box", mesh: Cube, material: (color: $1))]),
    (name: "ring", entities: [(mesh: Torus, material: (texture: (pattern: Bricks)))]),
])
RON
}

for surface in software pixels; do
    write_config "(1, 0.3, 0.2)"
    "$binary" --surface "$surface" --size 480x360 >messages 2>&1 &
    viewer=$!
    eventually "the window opens on the first scene" titled cube
    eventually "it shows that scene" shows 480x360 --scene cube
    press 2
    eventually "2 switches the scene" titled ring
    eventually "it shows the second scene" shows 480x360 --scene ring
    press p
    eventually "P saves the picture without the overlay" cmp ring-001.png wanted.png
    press m m
    eventually "M changes the shading" shows 480x360 --scene ring --shading wireframe
    press Tab
    eventually "Tab wraps round" shows 480x360 --scene cube
    xdotool mousemove 200 200 mousedown 1 mousemove 230 210 mousemove 260 220 mouseup 1
    eventually "a drag orbits" differs 480x360 --scene cube
    press r
    write_config "(0.2, 0.9, 0.3)"
    eventually "saving the file shows the change" shows 480x360 --scene cube
    cp config.ron good.ron
    write_config "(0.2, oops)"
    eventually "a bad edit is reported with its line" grep -q "config.ron:2" messages
    eventually "it is shown on red" has 2 357 'r > 0.4 && g < 0.15'
    eventually "the last good scene stays" shows_top good.ron --scene cube
    press minus
    eventually "- zooms out" shows_top good.ron --scene cube --zoom 0.8888889
    sed 's/0.9, 0.3/0.3, 0.9/' good.ron >new.ron && mv new.ron config.ron
    eventually "saving by renaming works, and keeps the camera" shows 480x360 --scene cube --zoom 0.8888889
    xdotool mousemove 240 180 click 1
    eventually "a click names the entity" grep -q "^box, " messages
    eventually "it tells what each light adds" grep -q "^light 3, directional" messages
    eventually "it shows the magnifier, with a sample in its corner" has 464 88 'r > 0.4'
    xdotool mousemove 60 60 click --repeat 14 --delay 5 4
    eventually "the wheel zooms towards the cursor, and so away from the box" has 240 180 'b < 0.3'
    press v v
    eventually "the normals have a key, with green for +Y" has 385 32 'g > 0.9 && r < 0.6'
    press k
    eventually "K prints the camera" grep -q "^camera: (position: " messages
    xdotool windowsize --sync "$window" 1 1
    for step in $(seq 40); do
        xdotool windowsize "$window" $((300 + 11 * step)) $((200 + 7 * step))
        sleep 0.01
    done
    sleep 0.3
    press r
    eventually "it survives a resize drag, and R resets" shows 740x480 --scene cube
    press Escape
    eventually "Esc quits" ended
    wait "$viewer"
    rm -f ring-*.png
done
echo "v 0 0" >a-bad.obj
echo -e "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3" >b-good.obj
cp b-good.obj c10.obj
cp b-good.obj c9.obj
surface=software
"$binary" . --size 480x360 >messages 2>&1 &
eventually "a bad file in a folder is reported" grep -q "a-bad.obj" messages
eventually "the window stays open" titled untitled
press Next
eventually "Page Down opens the next file" shows 480x360 b-good.obj
press Next
eventually "9 comes before 10" titled c9
kill %%

echo '(scenes: [(name: "cube", entities: [(mesh: Cube)]), (name: "late", entities: [(mesh: File("late.obj"))])])' >config.ron
"$binary" --size 480x360 >messages 2>&1 &
eventually "a scene file opens" titled cube
press 2
eventually "a scene whose model is missing can be chosen" titled late
cp b-good.obj late.obj
eventually "the model shows once it is there" shows 480x360 --scene late
kill %%

echo '(scenes: [(name: "nook", quality: Good, ambient: (1, 1, 1), entities: [(mesh: Torus), (mesh: Plane)])])' >config.ron
"$binary" --size 480x360 >messages 2>&1 &
eventually "a scene with occlusion opens" titled nook
press r
eventually "it is refined once nothing moves" shows 480x360
eventually "that is not its draft" differs 480x360 --quality draft
kill %%

"$binary" init demo >/dev/null
"$binary" demo/assets/figure.glb --size 480x360 >messages 2>&1 &
eventually "an animated model opens" titled figure
press j j
eventually "J answers in the overlay" has 2 357 'r < 0.12'
echo "$passed passed, 0 failed"
