"""The physics of runs that are divided among ranks, against theory and against one rank."""

from pathlib import Path

import h5py
import numpy as np
import pytest
from launching import launch, reported, run, table, vectors
from scipy import sparse, spatial
from support import ROOT
from validation.cosmology import G, growth, lattice
from validation.ewald import ewald, nearest, spline_pull

pytestmark = pytest.mark.usefixtures("folder")

TREE = "--set nbody.solver=tree --set nbody.softening=0.01"
MIXED = """[nbody]
softening = 0.02
softening_kernel = "spline"
steps = "individual"
potential = [{ model = "plummer", mass = 0.5, radius = 2 }]
bodies = [
  { model = "hernquist", count = 4000, softening = 0.05 },
  { model = "plummer", count = 3000, radius = 0.2, mass = 0.1, position = [2, 0, 0] },
  { model = "rings", count = 1000 },
]"""
CHANNEL = """[sph]
dimensions = 2
spacing = 0.02
gauge_interval = 0.05
tank = { min = [0, 0, 0], max = [1.5, 0, 0.3] }
fluid = [{ box = { min = [0, 0, 0], max = [1.5, 0, 0.2] }, velocity = [0.5, 0, 0] }]
inlet = [{ face = "x-min", velocity = [0.5, 0, 0], depth = 0.2 }]
outlet = [{ face = "x-max", depth = 0.2 }]
gauge = [{ name = "Q", discharge = { min = [0.75, 0, 0], max = [0.75, 0, 0.3] } }]"""
RAFT = """[sph]
dimensions = 2
spacing = 0.02
gauge_interval = 0.02
tank = { min = [0, 0, 0], max = [1, 0, 0.5] }
fluid = [{ box = { min = [0, 0, 0], max = [1, 0, 0.3] } }]
obstacle = [{ name = "raft", box = { min = [0.35, 0, 0.29], max = [0.65, 0, 0.39] }, density = 500 }]
gauge = [{ name = "R", pose = "raft" }]"""


def scene(text):
    Path("scene.toml").write_text(text)
    return "scene.toml"


def relative_errors(found, exact):
    return np.linalg.norm(found - exact, axis=1) / np.linalg.norm(exact, axis=1)


def assert_same_logs(name, ranks, tolerance):
    """Each column is compared with the greatest value of any that has its first word."""
    one, many = (table(f"on-{count}/{name}.csv")[-1] for count in (1, ranks))
    for column in one.dtype.names:
        alike = [it for it in one.dtype.names if it.split("_")[0] == column.split("_")[0]]
        size = max(abs(one[it]) for it in alike)
        assert many[column] == pytest.approx(one[column], abs=tolerance * size + 1e-6), column


@pytest.mark.parametrize("ranks", [1, 2, 3])
@pytest.mark.parametrize(
    ("flags", "accuracy"),
    [
        (TREE, 2e-4),
        (f"{TREE} --set nbody.precision=double", 2e-4),
        ("--set nbody.solver=direct --set nbody.softening=0.01", 1e-6),
    ],
    ids=["tree", "double", "direct"],
)
def test_gravity_matches_the_sum_over_every_pair(ranks, flags, accuracy):
    bodies = run(ranks, f"plummer -n 12000 --steps 9 {flags}")
    assert np.array_equal(bodies["id"], np.arange(12000))
    position, sample = vectors(bodies), np.arange(0, 12000, 37)
    offsets = position - position[sample, None]
    inverse = ((offsets**2).sum(2) + 1e-4) ** -0.5
    exact = np.einsum("ij,ijk->ik", bodies["mass"] * inverse**3, offsets)
    errors = relative_errors(vectors(bodies, "a")[sample], exact)
    assert np.median(errors) < accuracy and np.quantile(errors, 0.99) < 10 * accuracy
    potential = bodies["mass"][sample] / 0.01 - inverse @ bodies["mass"]
    assert bodies["potential"][sample] == pytest.approx(potential, rel=1e-3)


@pytest.mark.parametrize("solver", ["tree", "direct"])
def test_own_steps_softenings_and_tracers_go_as_on_one_rank(solver):
    line = f"{scene(MIXED)} --dt 0.05 --steps 3 --set nbody.solver={solver}"
    one, many = run(1, line), run(3, line)
    assert np.array_equal(one["group"], many["group"])
    assert np.median(relative_errors(vectors(many, "a"), vectors(one, "a"))) < 4e-4
    assert np.abs(vectors(many) - vectors(one)).max() < 1e-3
    assert table("on-3/diagnostics.csv")["energy"] == pytest.approx(
        table("on-1/diagnostics.csv")["energy"], rel=1e-4
    )


def test_ranks_that_have_no_bodies_take_part():
    line = "figure-eight --steps 20 --set nbody.integrator=leapfrog --set nbody.solver="
    one = run(1, line + "direct")
    for solver, accuracy in (("direct", 1e-6), ("tree", 2e-4)):
        assert vectors(run(5, line + solver)) == pytest.approx(vectors(one), abs=5 * accuracy)


def test_a_box_has_ewalds_forces_scipys_halos_and_the_power_of_its_modes():
    bodies = run(
        3, "cosmic-web -n 4096 --dt 0.02 --until 1 --set nbody.box=30 --set nbody.softening=0.05"
    )
    position, sample = vectors(bodies), np.arange(0, 4096, 13)
    pulls = ewald(position, bodies["mass"], 30, sample, lambda r: spline_pull(r, 0.05))
    exact = G * np.array(list(pulls))
    errors = np.linalg.norm(vectors(bodies, "a")[sample] - exact, axis=1)
    errors /= np.median(np.linalg.norm(exact, axis=1))
    assert np.median(errors) < 2e-4 and np.quantile(errors, 0.99) < 2e-3

    pairs = spatial.KDTree(position, boxsize=30).query_pairs(0.2 * 30 / 16, output_type="ndarray")
    links = sparse.coo_array((np.ones(len(pairs)), pairs.T), shape=(4096, 4096))
    labels = sparse.csgraph.connected_components(links, directed=False)[1]
    sizes, halos = np.bincount(labels), table("on-3/final.halos.csv")
    assert halos["members"].tolist() == sorted(sizes[sizes >= 20], reverse=True)
    assert np.allclose(
        nearest(position[labels == sizes.argmax()] - vectors(halos)[0], 30).mean(0), 0
    )

    waves = np.indices([11] * 3).reshape(3, -1).T - 5
    for shell, found in enumerate(table("on-3/final.power.csv")["power"][:4], 1):
        own = waves[np.round(np.linalg.norm(waves, axis=1)) == shell]
        modes = np.exp(-2j * np.pi * own @ position.T / 30).mean(1)
        assert found == pytest.approx(30**3 * np.mean(abs(modes) ** 2), rel=2e-3)
    log = table("on-3/diagnostics.csv")
    assert abs(log["layzer_irvine"][-1] - log["layzer_irvine"][0]) < 2e-3 * abs(
        log["potential"][-1]
    )


def test_a_boxs_start_is_the_same_on_any_ranks_and_grows_as_linear_theory_says():
    line = "cosmic-web -n 32768 --set nbody.box=2000 --set nbody.cosmology.fixed_amplitudes=true"
    start, end = run(3, f"{line} --steps 0"), run(3, f"{line} --dt 0.02 --until 1")
    assert np.array_equal(vectors(start), vectors(run(1, f"{line} --steps 0")))
    moved = [nearest(vectors(it) - lattice(2000, 32), 2000) for it in (start, end)]
    first, last = (np.fft.fftn(it.reshape(32, 32, 32, 3), axes=(0, 1, 2)) for it in moved)
    for axis, mode in enumerate([(0, 0, 1), (0, 1, 0), (1, 0, 0)]):
        grown = (last[mode][axis] / first[mode][axis]).real
        assert grown == pytest.approx(growth(1) / growth(0.02), rel=5e-3)


def test_each_rank_reads_its_share_of_a_gadget_file_of_several_kinds():
    random, ids = np.random.default_rng(1), iter(range(2**40, 2**41, 7))
    with h5py.File("start.hdf5", "w") as file:
        header = {"NumPart_ThisFile": [0, 500, 0, 0, 301], "MassTable": [0, 0.002, 0, 0, 0]}
        file.create_group("Header").attrs.update(header)
        for kind, count in ((1, 500), (4, 301)):
            file[f"PartType{kind}/Coordinates"] = random.normal(size=(count, 3))
            file[f"PartType{kind}/Velocities"] = 0.3 * random.normal(size=(count, 3))
            file[f"PartType{kind}/ParticleIDs"] = [next(ids) for _ in range(count)]
        file["PartType4/Masses"] = random.uniform(0.001, 0.002, 301)
        expected = np.concatenate([file[f"PartType{kind}/Coordinates"] for kind in (1, 4)])
    bodies = run(3, "start.hdf5 --steps 0")
    assert vectors(bodies) == pytest.approx(expected, abs=1e-6)
    assert bodies["source_id"].tolist() == list(range(2**40, 2**40 + 7 * 801, 7))
    assert bodies["kind"].tolist() == [1] * 500 + [4] * 301
    assert np.array_equal(bodies["mass"], run(1, "start.hdf5 --steps 0")["mass"])


@pytest.mark.parametrize("ranks", [1, 2, 3])
def test_a_flock_has_the_neighbours_that_scipy_finds(ranks):
    keys = "--set boids.radius=1 --set boids.domain={min=[0,0,0],max=[16,12,10]}"
    Path("flock.toml").write_text("[boids]\ncount = 9000")
    boids = run(ranks, f"flock.toml --steps 70 {keys}")
    assert np.array_equal(boids["id"], np.arange(9000))
    tree = spatial.KDTree(vectors(boids) % [16, 12, 10], boxsize=[16, 12, 10])
    least, most = (tree.count_neighbors(tree, radius) - 9000 for radius in (1 - 2e-6, 1 + 2e-6))
    assert (
        least <= round(9000 * table(f"on-{ranks}/diagnostics.csv")["mean_neighbours"][-1]) <= most
    )


def test_a_flock_and_its_predators_go_as_on_one_rank():
    one, many = (run(ranks, "murmuration -n 6000 --steps 3") for ranks in (1, 3))
    # A neighbour that is at the very edge of a boid's view can round either way.
    assert np.quantile(np.abs(vectors(many) - vectors(one)), 0.99) < 1e-4
    assert_same_logs("gauges", 3, 1e-5)
    assert_same_logs("diagnostics", 3, 1e-3)


@pytest.mark.parametrize(
    "line",
    [
        "pier -n 6000 --until 0.1",
        "floating-box -n 4000 --until 0.3",
        "weir -n 3000 --until 0.3",
        "droplet -n 3000 --steps 3",
    ],
    ids=lambda line: line.split()[0],
)
def test_water_goes_as_on_one_rank(line):
    """Ranks add in another order. That may matter about as much as the last bit of gravity does."""
    one = run(1, line)

    def departure(other):
        assert np.array_equal(one["id"], other["id"])
        errors = np.abs(vectors(other, "v") - vectors(one, "v"))
        assert errors.max() < 2e-3 * np.abs(vectors(one, "v")).max()
        # One particle that is flung off an edge can decide the largest error and the mean.
        return np.quantile(errors, 0.99)

    rounding = departure(run(1, f"{line} --set sph.gravity=[0,0,-9.810001]", "nudged"))
    for ranks in (2, 3):
        assert departure(run(ranks, line)) < 2 * rounding
        assert_same_logs("diagnostics", ranks, 1e-3)
        if Path("on-1/gauges.csv").exists():
            assert_same_logs("gauges", ranks, 2e-3)


def test_still_water_on_three_ranks_has_its_pressure_and_its_buoyancy():
    water = run(3, f"{ROOT}/tests/scenes/still-water.toml --until 1")
    assert water["pressure"] == pytest.approx(9810 * (0.6 - water["z"]), abs=0.03 * 9810 * 0.6)
    assert table("on-3/gauges.csv")["F_z"][-1] == pytest.approx(9810 * 0.04, rel=0.02)


def test_flow_between_plates_on_three_ranks_takes_poiseuilles_profile():
    water = run(
        3, f"{ROOT}/tests/scenes/poiseuille.toml --until 8 --set sph.spacing=0.004 --dt 0.001"
    )
    assert water["vx"] == pytest.approx(5 * water["z"] * (0.1 - water["z"]), abs=0.02 * 0.0125)


def test_a_box_on_three_ranks_floats_at_its_draught():
    level = (run(3, f"{scene(RAFT)} --until 5")["mass"].sum() + 15) / 1000
    pose = table("on-3/gauges.csv")
    assert pose["R_z"][pose["time"] > 2].mean() == pytest.approx(level, abs=0.25 * 0.02)


def test_a_channel_on_three_ranks_passes_what_its_inlet_gives():
    water = run(3, f"{scene(CHANNEL)} --until 6")
    log, gauges = table("on-3/diagnostics.csv"), table("on-3/gauges.csv")
    assert len(set(water["id"])) == len(water["id"]) == log["count"][-1]
    assert log["inflow"][-1] == pytest.approx(0.6, rel=0.005)
    assert (log["count"][-1] - log["count"][0]) * 0.02**2 == pytest.approx(
        log["inflow"][-1] - log["outflow"][-1], abs=1e-9
    )
    assert gauges["Q"][gauges["time"] > 3].mean() == pytest.approx(0.1, rel=0.03)


@pytest.mark.parametrize("ranks", [2, 3])
@pytest.mark.parametrize(
    "line",
    [
        "fireworks -n 5000 --until 3",
        "stability-map --until 200 --set ensemble.vary.0.count=5 --set ensemble.vary.1.count=4",
    ],
    ids=["fountain", "ensemble"],
)
def test_independent_members_have_the_same_bits_on_any_ranks(line, ranks):
    one, many = run(1, line), run(ranks, line)
    assert len(one["id"]) > 50 and all(np.array_equal(one[name], many[name]) for name in one)
    assert_same_logs("diagnostics", ranks, 1e-6)
    for file in Path("on-1").glob("ensemble.csv"):
        assert file.read_text() == Path(f"on-{ranks}/ensemble.csv").read_text()


def test_uneven_work_is_evened_out_and_bench_reports_it():
    case = reported(
        3, f"bench {scene(MIXED)} -n 30000 --steps 10 --warmup 0 --dt 0.001 --set nbody.solver=tree"
    )
    assert case["ranks"] == len(case["work"]) == 3
    assert case["imbalance"] == pytest.approx(max(case["work"]) / np.mean(case["work"]))
    assert case["imbalance"] < 1.1 and case["force_error"]["median"] < 2e-4
    assert case["bytes_exchanged"] > 0 and 0 < case["seconds_waited"] < case["seconds"]
    assert "3 ranks" in launch(3, "bench fountain -n 3000 --steps 2").stdout


def test_doctor_and_check_look_at_what_the_ranks_do_together():
    printed = launch(3, "doctor --quick").stdout
    assert (
        printed.count("3 ranks")
        == printed.count("ok    tree")
        == printed.count("Every check passed")
        == 1
    )
    sizes = [
        launch(ranks, f"check plummer -n 1M {TREE}").stdout.split("memory")[1].split()
        for ranks in (1, 3)
    ]
    assert [it[1] for it in sizes] == ["MiB", "MiB"] and float(sizes[1][0]) < 0.7 * float(
        sizes[0][0]
    )
