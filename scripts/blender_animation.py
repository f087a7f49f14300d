"""Renders the NPZ snapshots of a run as an animation of spheres, coloured by their speed.

blender --background --python scripts/blender_animation.py -- RUN_FOLDER movie.mp4 --radius 0.01
"""

import argparse
import importlib
import itertools
import sys
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

bpy = importlib.import_module("bpy")
Array = npt.NDArray[np.float32]


def read(snapshot: Path) -> tuple[Array, Array]:
    """Positions and speeds."""
    with np.load(snapshot) as columns:
        position, velocity = (
            np.column_stack([columns[prefix + axis] for axis in "xyz"]) for prefix in ("", "v")
        )
    return position.astype(np.float32), np.linalg.norm(velocity, axis=1).astype(np.float32)


def speed_material() -> Any:
    material = bpy.data.materials.new("speed")
    material.use_nodes = True
    nodes, links = material.node_tree.nodes, material.node_tree.links
    speed, ramp = nodes.new("ShaderNodeAttribute"), nodes.new("ShaderNodeValToRGB")
    speed.attribute_name = "speed"
    slow, fast = ramp.color_ramp.elements
    slow.color, fast.color = (0.0, 0.06, 0.5, 1), (0.7, 0.95, 1, 1)
    links.new(speed.outputs["Fac"], ramp.inputs["Fac"])
    links.new(ramp.outputs["Color"], nodes["Principled BSDF"].inputs["Base Color"])
    return material


def spheres(radius: float) -> Any:
    """Geometry nodes that make a sphere of each vertex."""
    tree = bpy.data.node_groups.new("spheres", "GeometryNodeTree")
    tree.inputs.new("NodeSocketGeometry", "Geometry")
    tree.outputs.new("NodeSocketGeometry", "Geometry")
    kinds = ("NodeGroupInput", "GeometryNodeMeshToPoints", "GeometryNodeSetMaterial")
    chain = [tree.nodes.new(kind) for kind in (*kinds, "NodeGroupOutput")]
    chain[1].inputs["Radius"].default_value = radius
    chain[2].inputs["Material"].default_value = speed_material()
    for source, sink in itertools.pairwise(chain):
        tree.links.new(source.outputs[0], sink.inputs[0])
    return tree


def set_stage(low: Array, high: Array) -> None:
    """A floor under the box from `low` to `high`, the sun, and a camera that takes the box in."""
    centre, size = (low + high) / 2, float(np.linalg.norm(high - low))
    bpy.ops.mesh.primitive_plane_add(size=100 * size, location=(*centre[:2], low[2]))
    bpy.ops.object.light_add(type="SUN", rotation=(0.7, 0.4, 0))
    bpy.context.object.data.energy = 3
    tilt = np.radians(70)
    back = 1.9 * size * np.array([0, -np.sin(tilt), np.cos(tilt)])
    bpy.ops.object.camera_add(location=centre + back, rotation=(tilt, 0, 0))
    bpy.context.object.data.clip_end = 100 * size
    bpy.context.scene.camera = bpy.context.object


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    parser.add_argument("movie", type=Path)
    parser.add_argument("--radius", type=float, required=True, help="in the scene's units")
    parser.add_argument("--size", type=int, nargs=2, default=(1280, 720))
    args = parser.parse_args(sys.argv[sys.argv.index("--") + 1 :])
    snapshots = sorted(args.run.glob("snapshot-*.npz"))
    if not snapshots:
        parser.error(f"{args.run} has no snapshots; run with --every T --format npz")

    extents = [(p.min(0), p.max(0), np.quantile(s, 0.99)) for p, s in map(read, snapshots)]
    lows, highs, speeds = zip(*extents, strict=True)
    bpy.ops.wm.read_factory_settings(use_empty=True)
    set_stage(np.min(lows, axis=0) - args.radius, np.max(highs, axis=0))
    scene, mesh = bpy.context.scene, bpy.data.meshes.new("particles")
    particles = bpy.data.objects.new("particles", mesh)
    particles.modifiers.new("spheres", "NODES").node_group = spheres(args.radius)
    scene.collection.objects.link(particles)

    def show_frame(scene: Any, _: Any) -> None:
        position, speed = read(snapshots[scene.frame_current])
        mesh.clear_geometry()
        mesh.vertices.add(len(position))
        mesh.vertices.foreach_set("co", position.ravel())
        shade = mesh.attributes.new("speed", "FLOAT", "POINT")
        shade.data.foreach_set("value", speed / np.float32(max(speeds) or 1))
        mesh.update()

    scene.frame_start, scene.frame_end, scene.frame_current = 0, len(snapshots) - 1, 0
    bpy.app.handlers.frame_change_pre.append(show_frame)
    render = scene.render
    render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 32, False
    render.resolution_x, render.resolution_y = args.size
    render.image_settings.file_format = "FFMPEG"
    render.ffmpeg.format, render.ffmpeg.codec = "MPEG4", "H264"
    render.filepath = str(args.movie.resolve())
    bpy.ops.render.render(animation=True)


if __name__ == "__main__":
    main()
