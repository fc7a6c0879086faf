"""Threads, forks, signals and memory, and the recipes of the manual."""

import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from rastrum import Camera, Scene

TEAPOT = """
import os, resource, signal, threading
import numpy as np
from rastrum import Camera, Mesh, Scene
scene, camera = Scene(), Camera.look_at((0, 3, 9))
teapot = scene.add("assets/teapot.obj")
"""
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs fork and signals")


def run(program, folder):
    (folder / "program.py").write_text(program)
    return subprocess.run([sys.executable, folder / "program.py"], check=True, stdout=subprocess.PIPE, timeout=600)


def test_the_recipes(tmp_path):
    blocks = re.findall(r"```python\n(.*?)```", Path("docs/python.md").read_text(), re.DOTALL)
    assert len(blocks) == 7 and run("\n".join([*blocks, "print('done')"]), tmp_path).stdout.endswith(b"done\n")


def test_threads_share_a_scene_and_keep_their_own_arrays():
    scene = Scene()
    scene.add("assets/teapot.obj")
    cameras = [Camera.look_at((k, 3, 9)) for k in range(24)]
    alone = [scene.render(own, 64).color.tobytes() for own in cameras]
    with ThreadPoolExecutor(4) as pool:
        images = list(pool.map(lambda own: scene.render(own, 64).color, cameras))
    assert [image.tobytes() for image in images] == alone and len(set(alone)) == 24


@posix
def test_a_child_draws_its_parents_scene(tmp_path):
    program = """
before = scene.render(camera, 256).color
if os.fork() == 0:
    os._exit(7 if (scene.render(camera, 256).color == before).all() else 1)
print(os.waitstatus_to_exitcode(os.wait()[1]))
"""
    assert run(TEAPOT + program, tmp_path).stdout == b"7\n"


@posix
def test_another_thread_runs_during_a_long_call_and_can_interrupt_it(tmp_path):
    # Left alone, the call would outlast the test's limit.
    program = """
# A background job starts with the signal ignored.
signal.signal(signal.SIGINT, signal.default_int_handler)
scene.configure(quality="best")
threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
try:
    scene.render([camera] * 100_000, 8)
except KeyboardInterrupt:
    print(scene.render(camera, 8).color.shape)
"""
    assert run(TEAPOT + program, tmp_path).stdout == b"(8, 8, 3)\n"


@pytest.mark.skipif(sys.platform != "linux", reason="reads kilobytes")
def test_memory_is_flat_with_a_new_mesh_in_each_frame(tmp_path):
    program = """
teapot.remove()
vertices, faces = np.random.default_rng(0).random((30, 3)), np.arange(30).reshape(-1, 3)
for frames in (2_000, 20_000):
    for _ in range(frames):
        node = scene.add(Mesh(vertices, faces))
        scene.render(camera, 16, ids=True)
        node.remove()
    print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""
    early, late = map(int, run(TEAPOT + program, tmp_path).stdout.split())
    assert late - early < 600
