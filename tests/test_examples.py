"""The scenes that draw pictures, against theory, NumPy and SciPy. Run `cargo build` first."""

import subprocess

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scipy import ndimage
from support import ROOT, final, motes, render, sets

# The tangent of half the camera's vertical field of view.
HALF_HEIGHT = 0.3


def path_tracer(folder, spheres, solids, horizon, zenith):
    """A scene with the example's kernels, whose camera looks at the origin along y."""
    listed = ", ".join(
        f"{{ centre = {centre}, radius = {radius}, color = {[color] * 3}, finish = {finish} }}"
        for centre, radius, color, finish in spheres
    )
    (folder / "traced.toml").write_text(f"""
        time.dt = 1
        view = {{ azimuth = 0, elevation = 0 }}
        [custom]
        source = "builtin:path-tracer.cl"
        bounds = {{ min = [-1, -1, -1], max = [1, 1, 1] }}
        image = "picture"
        solid = [{solids}]
        buffers.light.size = "screen"
        buffers.picture = {{ type = "uchar4", size = "screen" }}
        [custom.parameters]
        spheres = [{listed}]
        solid_colors = [[1, 1, 1]]
        sky.value.horizon = {[horizon] * 3}
        sky.value.zenith = {[zenith] * 3}
        sky.value.lamp = [0, 0, 0]
        sky.value.towards_lamp = [0, 0, 1]
    """)
    render("traced.toml", "--size", "120x90", "--steps", 64, "--run-dir", "out")
    light = np.load("out/final.npz")["light"]
    assert_array_equal(light[..., 3], 64)
    return light[..., 0] / 64


def test_white_things_vanish_in_a_white_furnace(folder):
    spheres = [([x, 0, -0.5], 0.33, 1, finish) for finish, x in enumerate([-0.7, 0, 0.7])]
    mesh = '{ mesh = "builtin:cutwater.obj", scale = 2, position = [0, 0, 0.1] }'
    light = path_tracer(folder, spheres, mesh, 0.5, 0.5)
    assert light.mean() == pytest.approx(0.5, rel=1e-3)
    assert light.min() > 0.47 and light.max() < 0.501


def test_a_grey_sphere_has_its_exact_outline_and_its_albedo(folder):
    light = path_tracer(folder, [([0, 0, 0], 0.9, 0.25, 0)], "", 1, 1)
    # The camera stands where the box's near face fills the picture's height.
    angle = np.arcsin(0.9 / (1 + 1 / HALF_HEIGHT))
    radius = np.tan(angle) / HALF_HEIGHT * 45
    y, x = np.mgrid[:90, :120] + 0.5
    from_middle = np.hypot(x - 60, y - 45)
    assert_allclose(light[from_middle < radius - 0.75], 0.25, atol=1e-6)
    assert_allclose(light[from_middle > radius + 0.75], 1, atol=1e-6)
    assert np.sqrt((1 - light).sum() / 0.75 / np.pi) == pytest.approx(radius, abs=0.02)


def test_a_moved_camera_starts_the_picture_again(folder):
    flags = ["--size", "32x24", "--steps", 12, "--duration", 4, "--fps", 1]
    for orbit, paths in [(0, 12), (90, 4)]:
        motes("render", "path-tracer", *flags, "--orbit", orbit, "-o", "a.png", "--run-dir", orbit)
        assert_array_equal(np.load(f"{orbit}/final.npz")["light"][..., 3], paths)


@pytest.mark.parametrize("name", ["noise.png", "noise.jpg"])
def test_the_filters_are_scipys_convolutions(folder, name):
    Image.fromarray(np.random.default_rng(1).integers(256, size=(37, 53, 3), dtype="u1")).save(
        name, subsampling=0
    )
    weights = np.array([1, 2, 7, 3, 0.5])
    keys = {"buffers.source.file": name, "parameters.weights": weights.tolist()}
    arrays = final("filter", "--steps", 1, *sets(keys))
    source = arrays["source"][..., :3] / 255
    # JPEG's standard lets decoders differ slightly.
    slack = 4 / 255 if name.endswith("jpg") else 1e-12
    assert_allclose(source, np.array(Image.open(name))[::-1] / 255, atol=slack)

    kernel = np.outer(weights, weights)[..., None] / weights.sum() ** 2
    smooth = ndimage.convolve(source, kernel, mode="nearest")
    assert_allclose(arrays["smooth"][..., :3], smooth, atol=1e-6)
    brightness = smooth @ [0.2126, 0.7152, 0.0722]
    edges = np.hypot(*(ndimage.sobel(brightness, axis, mode="nearest") for axis in (0, 1)))
    assert_allclose(arrays["outline"], edges, atol=1e-5)


def test_a_video_plays_at_its_own_rate_and_resumes_at_the_right_frame(folder):
    frames = np.random.default_rng(2).integers(256, size=(5, 18, 26, 3), dtype="u1")
    raw = "-f rawvideo -pix_fmt rgb24 -s 26x18 -r 10 -i - -c:v ffv1 clip.mkv"
    subprocess.run(["ffmpeg", "-v", "error", *raw.split()], input=frames.tobytes(), check=True)
    scene = ["filter", "--dt", 0.05, *sets({"buffers.source.file": "clip.mkv"})]
    assert_array_equal(final(*scene, "--until", 0.25)["source"][::-1, :, :3], frames[2])
    for until, frame in [(0.3, 3), (0.6, 1)]:
        motes("resume", "out", "--until", until)
        assert_array_equal(np.load("out/final.npz")["source"][::-1, :, :3], frames[frame])
    last = final(*scene, "--until", 0.6, "--set", "custom.buffers.source.once=true")
    assert_array_equal(last["source"][::-1, :, :3], frames[4])

    # At half the clip's rate, the second picture of a film is the clip's third frame.
    film = "--size 26x18 --fps 5 --duration 0.4 -o f%d.png --run-dir film --format npz"
    motes("render", *scene, *film.split())
    assert_array_equal(np.load("film/final.npz")["source"][::-1, :, :3], frames[2])


def test_a_filtered_video_has_the_size_rate_and_length_of_its_input(folder):
    def facts(name):
        entries = "stream=width,height,r_frame_rate,nb_read_packets"
        probe = f"ffprobe -v error -count_packets -show_entries {entries} -of csv=p=0 {name}"
        return subprocess.check_output(probe.split(), text=True).strip().rstrip(",")

    clip = "ffmpeg -v error -f lavfi -i testsrc=size=48x32:rate=30000/1001 -frames:v 7 clip.mp4"
    subprocess.run(clip.split(), check=True)
    scene = ["filter", *sets({"buffers.source.file": "clip.mp4"})]
    for flags, expected in [
        ("", "48,32,30000/1001,7"),
        ("--steps 2 --substeps 1", "48,32,30000/1001,3"),
        ("--size 24x16 --fps 10 --duration 0.5", "24,16,10/1,5"),
    ]:
        motes("render", *scene, *flags.split(), "-o", "filtered.mp4")
        assert facts("filtered.mp4") == expected


def test_depth_frames_become_a_known_plane_and_sphere(folder):
    row, column = np.mgrid[:60, :80]
    rays = np.dstack([(column - 39.5) / 88, np.ones((60, 80)), (29.5 - row) / 88])
    normal, centre = np.array([0.36, 0.8, -0.48]), np.array([0.1, 1.5, -0.05])
    square, along = (rays**2).sum(2), rays @ centre
    discriminant = along**2 - square * (centre @ centre - 0.3**2)
    ball = np.where(discriminant > 0, (along - np.sqrt(abs(discriminant))) / square, 0)
    for number, depth in [(7, 2 / (rays @ normal)), (8, ball)]:
        Image.fromarray(np.rint(1000 * depth).astype("u2")).save(f"d{number:03}.png")
    keys = {"buffers.depth_frame.file": "d%03d.png", "grid": [80, 60], "count": 4800}

    def points(steps):
        cloud = final("depth-cloud", "--steps", steps, *sets(keys))
        return np.column_stack([cloud[axis] for axis in "xyz"])[cloud["color_w"] > 0]

    wall, sphere = points(0), points(1)
    assert len(wall) == 4800 and len(sphere) == (discriminant > 0).sum() > 500
    assert_allclose(wall @ normal, 2, atol=7e-4)
    assert_allclose(np.linalg.norm(sphere - centre, axis=1), 0.3, atol=7e-4)


def test_a_line_plot_keeps_every_columns_extremes_and_its_gaps(folder):
    random, per_column = np.random.default_rng(3), 50
    series = random.normal(size=(7, 200 * per_column + 1)).cumsum(1).astype("f4")
    series[2, 1234], series[5, 8765] = 900, -700
    series[:, 4000:4201] = series[3, 6010:6090] = np.nan
    np.save("series.npy", series)
    keys = {"buffers.samples.file": "series.npy", "grid": list(series.shape[::-1])}
    picture = render("line-plot", "--size", "200x100", "--run-dir", "out", *sets(keys))
    arrays = np.load("out/final.npz")

    windows = np.lib.stride_tricks.sliding_window_view(series, per_column + 1, 1)[:, ::per_column]
    low, high = np.fmin.reduce(windows, (0, 2)), np.fmax.reduce(windows, (0, 2))
    bits = arrays["extremes"][:200].astype("i4")
    found = np.where(bits < 0, bits ^ 0x7FFFFFFF, bits).view("f4")
    is_drawn = ~np.isnan(low)
    assert_allclose(found[is_drawn], np.column_stack([low, high])[is_drawn], atol=0.01)

    bottom, top = arrays["range"][0]
    is_lit = picture[::-1, :, 2] > 100
    assert not is_lit[:, 81:83].any()
    for values, rows in [(low, is_lit.argmax(0)), (high, 99 - is_lit[::-1].argmax(0))]:
        assert_allclose(
            rows[is_drawn] + 0.5, (100 * (values - bottom) / (top - bottom))[is_drawn], atol=0.51
        )


def test_streamlines_close_into_circles_round_a_vortex(folder):
    y, _, x = np.meshgrid(*[(np.arange(n) + 0.5) * 2 / n - 1 for n in (32, 4, 32)], indexing="ij")
    np.save("vortex.npy", np.stack([-y, x, 0 * x], -1))
    keys = {"buffers.field.file": "vortex.npy", "parameters.seeding": 0.6}
    points = final("streamlines", "-n", 8000, "--steps", 0, *sets(keys))
    lines = (points["x"] + 1j * points["y"]).reshape(20, 400)
    lines = lines[abs(lines[:, 0]) > 0.2]
    start = lines[:, :1]
    assert len(lines) > 10
    assert_allclose(lines, start * np.exp(0.012j * np.arange(400) / abs(start)), atol=2e-3)


@pytest.mark.parametrize("drive", [1.2, 2.5])
def test_a_lone_neuron_fires_at_lapicques_rate(folder, drive):
    keys = {"parameters.drive": drive, "parameters.noise": 0, "parameters.weight": 0}
    flags = ["-n", 20, "--dt", 0.05, "--substeps", 100, "--until", 10_000]
    period = 28 + 20 * np.log(drive / (drive - 1))
    assert_allclose(final("network", *flags, *sets(keys))["spikes"], 10_000 / period, atol=1.01)


@pytest.mark.parametrize("extinction", [0.3, 2.0])
def test_smoke_absorbs_by_beer_and_lamberts_law(folder, extinction):
    keys = {"buffers.smoke.value": extinction, "parameters.emission": 0}
    flags = ["--steps", 0, "--size", "65x65", "--transparent", *sets(keys)]
    for azimuth, path in [(0, 1), (30, 1 / np.cos(np.pi / 6))]:
        view = sets({"azimuth": azimuth, "elevation": 0}, "view")
        opacity = render("smoke", *flags, *view)[32, 32, 3] / 255
        assert opacity == pytest.approx(1 - np.exp(-extinction * path), abs=0.004)


def test_the_examples_kernels_are_short():
    assert all(len(file.read_text().splitlines()) <= 150 for file in ROOT.glob("scenes/*.cl"))
