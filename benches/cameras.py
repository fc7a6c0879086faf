"""Pictures a second from Python: 128 x 128, with depth, of a sphere of 10,000 triangles that fills most of each."""

import time

import numpy as np
import trimesh

from rastrum import Camera, DirectionalLight, Scene

mesh = trimesh.creation.uv_sphere(count=[52, 51])
scene = Scene()
scene.add(mesh)
scene.add(DirectionalLight(direction=(-1, -1, -1)))
cameras = [Camera.look_at((3 * np.sin(k), 1, 3 * np.cos(k))) for k in range(2000)]
calls = {
    "in one call": lambda: scene.render(cameras, 128, depth=True),
    "one at a time": lambda: [scene.render(camera, 128, depth=True) for camera in cameras],
}
for name, call in calls.items():
    rates = []
    for _ in range(5):
        start = time.perf_counter()
        call()
        rates.append(len(cameras) / (time.perf_counter() - start))
    print(f"{len(mesh.faces)} triangles, {name}: {np.median(rates):.0f}")
