"""What custom scenes can draw and export, and the kinds of picture. Run `cargo build` first."""

import json
import subprocess
from pathlib import Path

import meshio
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import final, motes, render, sets

STILL = "kernel void rest(global float4 *position) {}"
CORNERS = "x,y,z\n-0.8,0,-0.8\n0.8,0,-0.8\n0.8,0,0.8\n-0.8,0,0.8\n"
CUBE = "".join(f"v {x} {y} {z}\n" for x in (-1, 1) for y in (-1, 1) for z in (-1, 0)) + (
    "f 1 2 4 3\nf 5 7 8 6\nf 1 5 6 2\nf 3 4 8 7\nf 1 3 7 5\nf 2 6 8 4\n"
)


def scene(keys, kernels=STILL):
    Path("k.cl").write_text(kernels)
    Path("s.toml").write_text(f"[custom]\nsource = 'k.cl'\n{keys}")
    return "s.toml"


def square(keys):
    """Four points, of which the first is at the bottom left. A unit is 200 / 2.16 pixels."""
    Path("corners.csv").write_text(CORNERS)
    bounds = "bounds = { min = [-1, 0, -1], max = [1, 0, 1] }"
    common = f"{bounds}\nbuffers.position.file = 'corners.csv'\n{keys}\n[view]\nbloom = 0"
    return [scene(common), "--size", "200x200"]


def is_lit(picture, x, z):
    row, column = (round(100 + value * 200 / 2.16) for value in (-z, x))
    return picture[row - 1 : row + 2, column - 1 : column + 2].max() > 60


def test_lines_follow_their_indices_and_stop_at_breaks(folder):
    np.save("strip.npy", np.array([0, 1, -1, 1, 3, 99, 2]))
    picture = render(
        *square("lines = 'strip'\nbuffers.strip = { type = 'int', size = 7, file = 'strip.npy' }")
    )
    assert is_lit(picture, 0, -0.8) and is_lit(picture, 0.4, -0.4)
    assert not any(is_lit(picture, *at) for at in [(0.8, 0), (0, 0.8), (-0.8, 0), (0.4, 0.4)])


def test_a_triangle_covers_its_area(folder):
    keys = "triangles = 'one'\nbuffers.one = { type = 'int3', size = 1, value = [0, 1, 2] }"
    picture = render(*square(keys), "--transparent")
    assert picture[..., 3].sum() / 255 == pytest.approx((1.6 * 200 / 2.16) ** 2 / 2, rel=0.01)
    assert is_lit(picture, 0.4, -0.4) and not is_lit(picture, -0.4, 0.4)


def test_each_particle_has_its_own_size_and_exports_leave_out_the_hidden(folder):
    np.save("sizes.npy", np.array([0.5, 1, 0, 1]))
    np.save("colors.npy", np.array([[1, 0, 0, 1], [0, 1, 0, 1], [1, 1, 1, 1], [1, 1, 1, 0]]))
    arguments = square(
        "sizes = 'size'\nbuffers.size = { type = 'float', file = 'sizes.npy' }\n"
        "buffers.color.file = 'colors.npy'"
    )
    look = sets({"style": "spheres", "size": 4}, "view")
    cover = render(*arguments, "--transparent", *look)[..., 3]
    assert cover[100:, 100:].sum() / cover[100:, :100].sum() == pytest.approx(4, rel=0.05)
    assert not cover[:100].any()
    motes("run", "s.toml", "--steps", 0, "--format", "ply,vtu,csv", "-o", "out")
    for name in ["out/final.ply", "out/final.vtu"]:
        assert_array_equal(meshio.read(name).point_data["size"], [0.5, 1, 0])
    assert_array_equal(meshio.read("out/final.ply").point_data["green"].view("u1"), [0, 255, 255])
    assert len(Path("out/final.csv").read_text().splitlines()) == 5


def test_arrays_structs_and_repeats_reach_a_kernel_and_check_lists_them(folder):
    kernels = """typedef struct { uchar on; float3 pull; short gains[2]; } Well;
        kernel void add(global float4 *position, constant Well *wells, int wells_count,
                        constant float *scales, uint repetition) {
            for (int k = 0; k < wells_count; k++)
                position->xyz += wells[k].on * wells[k].gains[1] * scales[repetition] * wells[k].pull;
        }"""
    keys = """count = 1
        pass = [{ kernel = "add", repeat = 3 }]
        parameters.scales = [1, 10, 100]
        parameters.wells = [
            { on = 1, pull = [1, 0, 0], gains = [0, 2] },
            { on = 0, pull = [0, 1, 0], gains = [0, 3] },
            { on = 1, pull = [0, 0, 1], gains = [0, -4] },
        ]"""
    moved = final(scene(keys, kernels), "--steps", 1)
    assert [moved[axis][0] for axis in "xyz"] == [222, 0, -444]
    listed = motes("check", "s.toml").stdout
    assert all(words in listed for words in ["add: 3 times", "over 1,", "wells (parameter)"])
    refusal = motes("check", scene(keys.replace("gains", "gain"), kernels), check=False)
    assert refusal.returncode == 2 and "no field `gain`" in refusal.stderr


def test_particles_bounce_off_a_mesh_in_custom_scenes_and_in_fountains(folder):
    Path("cube.obj").write_text(CUBE)
    solid = '[{ mesh = "cube.obj", restitution = 0.5, friction = 0 }]'
    kernels = """#include "motes/solids.cl"
        kernel void fly(global float4 *position, global float4 *velocity, float dt, SOLIDS) {
            float3 v = velocity->xyz, p = position->xyz + dt * v;
            solid_bounce(THE_SOLIDS, position->xyz, &p, &v);
            position->xyz = p, velocity->xyz = v;
        }"""
    start = "buffers.position.value = [0, 0.1, 1, 0]\nbuffers.velocity.value = [0.5, 0, -2, 0]"
    scene(f"count = 1\nsolid = {solid}\n{start}", kernels)
    final("s.toml", "--dt", 0.03, "--steps", 5)
    Path("cube.obj").rename("moved.obj")
    motes("resume", "out", "--until", 1)
    bounced = np.load("out/final.npz")
    assert_allclose([bounced[key][0] for key in ["x", "z", "vz"]], [0.5, 0.5, 1], atol=1e-3)

    Path("moved.obj").rename("cube.obj")
    Path("f.toml").write_text(f"""[fountain]
        gravity = [0, 0, 0]
        drag = 0
        obstacle = {solid}
        [[fountain.emitter]]
        position = [0, 0, 1]
        direction = [0, 0, -1]
        speed = 2
        speed_variation = 0
        spread = 0
        lifetime = 2
        count = 100""")
    spray = final("f.toml", "--until", 3)
    assert_allclose(spray["z"], np.maximum(1 - 2 * spray["age"], spray["age"] - 0.5), atol=1e-3)


def test_a_list_of_colours_is_a_palette_and_an_image_fills_its_picture(folder):
    kernels = "kernel void draw(global float *level) { level[get_global_id(1) * 3 + get_global_id(0)] = get_global_id(0); }"
    scene("grid = [3, 2]\nimage = 'level'\nbuffers.level.type = 'float'", kernels)
    colors = json.dumps(["#f00", "#00ff00", "#0000ff"])
    picture = render("s.toml", *sets({"palette": colors, "legend": "false"}, "view"))
    assert picture.shape == (1080, 1620, 3)
    for row in (0, -1):
        assert_allclose(picture[row, [0, 810, -1]], 255 * np.eye(3), atol=16)


def test_an_exr_holds_linear_light(folder):
    def light(exposure):
        flags = ["-n", 2000, "--size", "64x48", "--transparent", f"--set=view.exposure={exposure}"]
        motes("render", "plummer", *flags, "-o", "a.exr")
        decode = "ffmpeg -v error -i a.exr -f rawvideo -pix_fmt gbrapf32le -"
        raw = subprocess.run(decode.split(), capture_output=True, check=True).stdout
        return np.frombuffer(raw, "<f4").reshape(4, 48, 64)[:3]

    dim, bright = light(1), light(64)
    assert bright.max() > 2
    assert bright.sum() / dim.sum() == pytest.approx(64, rel=0.02)


def test_solids_cast_shadows_dust_absorbs_and_the_paddle_is_drawn_where_it_is(folder):
    def darkening(scene, key, values):
        flags = ["-n", 5000, "--size", "240x160"]
        without, with_it = (render(scene, *flags, f"--set=view.{key}={v}") for v in values)
        return (without - with_it).mean(2)

    for loss in [
        darkening("pier", "shadows", ["false", "true"]),
        darkening("galaxy", "dust", [0, 2]),
    ]:
        assert (loss > 10).sum() > 100 and loss.min() > -10

    def left_edge(until):
        flags = ["-n", 2000, "--size", "2000x200", "--transparent", "--set=view.legend=false"]
        opaque = render("wave-tank", *flags, "--until", until)[..., 3] == 255
        return opaque[opaque.any(1).argmax() + 10].argmax()

    assert left_edge(0) != left_edge(1.7)
