"""GADGET's files, written here with h5py, pynbody and NumPy as each code writes them."""

import struct
import time
import warnings

import astropy.units as u
import h5py
import numpy as np
import pynbody
import pytest
import yt
from support import final, motes

pytestmark = pytest.mark.usefixtures("folder")

KPC, SUNS, KMS = 3.085678e21, 1.989e43, 1e5
COUNTS = {0: 5, 1: 12, 4: 7}
DARK_MASS, A, H = 0.25, 0.25, 0.7
GADGET_UNITS = {"UnitLength_in_cm": KPC, "UnitMass_in_g": SUNS, "UnitVelocity_in_cm_per_s": KMS}


def bodies(real="f4", whole="u4"):
    """Gas, dark matter of one mass, and stars. Long ids are beyond what a double holds."""
    random, count = np.random.default_rng(1), sum(COUNTS.values())
    kind = np.repeat(list(COUNTS), list(COUNTS.values()))
    first = 2**60 + 1 if whole.endswith("8") else 1000
    return {
        "kind": kind,
        "Coordinates": random.uniform(1, 9, (count, 3)).astype(real),
        "Velocities": random.normal(0, 50, (count, 3)).astype(real),
        "Masses": np.where(kind == 1, DARK_MASS, random.uniform(1, 2, count)).astype(real),
        "ParticleIDs": (np.uint64(first) + random.permutation(count).astype("u8")).astype(whole),
    }


def counts_of(given, rows=slice(None)):
    return np.bincount(given["kind"][rows], minlength=6)


def write_hdf5(path, given, groups, part=0, parts=1, mass_table=True, **storage):
    rows = np.sort(np.concatenate([split(given, kind, parts)[part] for kind in COUNTS]))
    header = {
        "NumPart_ThisFile": counts_of(given, rows).astype("i4"),
        "NumPart_Total": counts_of(given).astype("u4"),
        "MassTable": np.array([0, DARK_MASS * mass_table, 0, 0, 0, 0]),
        "NumFilesPerSnapshot": np.int32(parts),
        "Time": 0.0,
        "Redshift": 0.0,
        "BoxSize": 0.0,
    }
    with h5py.File(path, "w", libver=storage.pop("libver", None)) as file:
        for name, attributes in (groups | {"Header": header | groups.get("Header", {})}).items():
            file.create_group(name).attrs.update(attributes)
        for kind in COUNTS:
            own = split(given, kind, parts)[part]
            for name in set(given) - {"kind"} - ({"Masses"} if kind == 1 and mass_table else set()):
                file.create_dataset(f"PartType{kind}/{name}", data=given[name][own], **storage)


def split(given, kind, parts):
    return np.array_split(np.flatnonzero(given["kind"] == kind), parts)


def write_binary(path, given, order="<", labelled=False, gadget4=False, part=0, parts=1):
    rows = np.concatenate([split(given, kind, parts)[part] for kind in COUNTS])
    counts, masses = [*counts_of(given, rows)], [0, DARK_MASS, 0, 0, 0, 0]
    if gadget4:
        values = [*counts, *counts_of(given), *masses, 0, 0, 0, parts, 0, 0]
        header = struct.pack(f"{order}12q9di4x2q", *values)
    else:
        values = [*counts, *masses, 0, 0, 0, 0, *counts_of(given), 0, parts, 0, 0, 0, 1]
        header = struct.pack(f"{order}6i8d2i6I2i4d", *values).ljust(256, b"\0")
    own_mass = rows[given["kind"][rows] != 1]
    arrays = [given[name][rows] for name in ("Coordinates", "Velocities", "ParticleIDs")]
    arrays += [given["Masses"][own_mass], np.ones(counts[0], "f4")]
    records = [header, *(it.astype(it.dtype.newbyteorder(order)).tobytes() for it in arrays)]
    with open(path, "wb") as file:
        for label, data in zip(
            [b"HEAD", b"POS ", b"VEL ", b"ID  ", b"MASS", b"U   "], records, strict=False
        ):
            tag = label + struct.pack(f"{order}I", len(data) + 8)
            for record in [tag, data] if labelled else [data]:
                marker = struct.pack(f"{order}I", len(record))
                file.write(marker + record + marker)


def converted(path, *flags):
    motes("convert", path, "read.npz", "--force", *flags)
    return dict(np.load("read.npz"))


def vectors(columns, *names):
    return np.column_stack([columns[name] for name in names])


def assert_holds(columns, given):
    assert np.array_equal(vectors(columns, "x", "y", "z"), given["Coordinates"])
    assert np.array_equal(vectors(columns, "vx", "vy", "vz"), given["Velocities"])
    assert np.array_equal(columns["mass"], given["Masses"])
    assert columns["kind"].tolist() == given["kind"].tolist()
    assert columns["source_id"].tolist() == given["ParticleIDs"].tolist()


def refusal(path):
    start = time.monotonic()
    done = motes("check", path, check=False)
    assert done.returncode == 2 and time.monotonic() - start < 20, done.stderr
    return done.stderr


COMOVING = {"Time": A, "Redshift": 1 / A - 1, "BoxSize": 10.0}
COSMOLOGY = {"Omega0": 0.3, "OmegaLambda": 0.7, "HubbleParam": H}
# Each dialect's groups, and the physical size of its units of length, mass and peculiar velocity.
DIALECTS = {
    "gadget-4": (
        {"Header": COMOVING, "Parameters": COSMOLOGY | GADGET_UNITS | {"ComovingIntegrationOn": 1}},
        [KPC * A / H, SUNS / H, KMS * A**0.5],
    ),
    "gadget-4, isolated": (
        {"Parameters": COSMOLOGY | GADGET_UNITS | {"ComovingIntegrationOn": 0}},
        [KPC / H, SUNS / H, KMS],
    ),
    "arepo": (
        {"Header": COMOVING | COSMOLOGY | GADGET_UNITS},
        [KPC * A / H, SUNS / H, KMS * A**0.5],
    ),
    "gizmo": (
        {
            "Header": COMOVING
            | {"ComovingIntegrationOn": 1, "HubbleParam": H, "Omega_Matter": 0.3}
            | {"UnitLength_In_CGS": KPC / H, "UnitMass_In_CGS": SUNS / H}
            | {"UnitVelocity_In_CGS": KMS}
        },
        [KPC * A / H, SUNS / H, KMS * A**0.5],
    ),
    "swift": (
        {
            "Header": {"Time": [0.002], "Scale-factor": [A], "Redshift": [1 / A - 1]}
            | {"BoxSize": [10.0] * 3},
            "Cosmology": {"Cosmological run": [1], "h": [H], "Omega_m": [0.3]},
            "Units": {"Unit length in cgs (U_L)": [1e3 * KPC], "Unit mass in cgs (U_M)": [SUNS]}
            | {"Unit time in cgs (U_t)": [1e3 * KPC / KMS]},
        },
        [1e3 * KPC * A, SUNS, KMS],
    ),
}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_each_dialect_reads_exactly_and_converts_by_its_units(dialect):
    given, (groups, (length, mass, speed)) = bodies("f8", "u8"), DIALECTS[dialect]
    write_hdf5("in.hdf5", given, groups, mass_table=dialect != "swift")
    assert_holds(converted("in.hdf5"), given)
    assert_holds(final("in.hdf5", "--steps", 0), given)

    # Motes' own file must mean the same as the one that it was made from, as must a run's.
    motes("convert", "in.hdf5", "ours.hdf5")
    motes("run", "in.hdf5", "--steps", 0, "--format", "hdf5", "-o", "run")
    for path in ("in.hdf5", "ours.hdf5", "run/final.hdf5"):
        si = converted(path, "--units", "si")
        assert np.allclose(si["x"], given["Coordinates"][:, 0] * length / 100, rtol=1e-13, atol=0)
        assert np.allclose(si["vz"], given["Velocities"][:, 2] * speed / 100, rtol=1e-13, atol=0)
        assert np.allclose(si["mass"], given["Masses"] * mass / 1000, rtol=1e-13, atol=0)

    run = final("in.hdf5", "--steps", 0, "--set=nbody.softening=0", "--set=nbody.precision=double")
    offsets = given["Coordinates"][1:] - given["Coordinates"][0]
    g = 6.6743e-8 * mass / length / speed**2
    potential = -g * np.sum(given["Masses"][1:] / np.linalg.norm(offsets, axis=1))
    assert run["potential"][0] == pytest.approx(potential, rel=1e-10)


@pytest.mark.parametrize(
    "storage",
    [
        {"compression": "gzip", "shuffle": True, "fletcher32": True},
        {"compression": "gzip", "libver": "latest"},
        {"chunks": True},
    ],
)
@pytest.mark.parametrize(("real", "whole"), [("f4", "u4"), (">f8", "i8")])
def test_hdf5_reads_however_it_is_stored(storage, real, whole):
    given = bodies(real, whole)
    write_hdf5("in.hdf5", given, {}, **storage)
    assert_holds(converted("in.hdf5"), given)


@pytest.mark.parametrize(
    "write", [write_binary, lambda *args, **part: write_hdf5(*args, {}, **part)]
)
def test_a_snapshot_in_parts_is_read_from_any_of_them_and_copied_whole(write, folder):
    given, ending = bodies(), "" if write is write_binary else ".hdf5"
    for part in range(3):
        write(f"snap_007.{part}{ending}", given, part=part, parts=3)
    assert_holds(final(f"snap_007.1{ending}", "--steps", 0), given)
    (folder / f"snap_007.2{ending}").unlink()
    assert f"snap_007.2{ending} is missing" in refusal(f"snap_007.0{ending}")
    motes("run", "out/scene.toml", "--steps", 0, "--format", "npz", "-o", "again")
    assert_holds(np.load("again/final.npz"), given)


def test_swifts_virtual_snapshot_needs_all_its_parts(folder):
    given, groups = bodies("f8", "u8"), DIALECTS["swift"][0]
    write_hdf5("snap.hdf5", {"kind": given["kind"]}, groups, mass_table=False)
    for part in range(2):
        write_hdf5(f"snap.{part}.hdf5", given, groups, part, parts=2, mass_table=False)
    with h5py.File("snap.hdf5", "a") as file:
        for kind, name in ((kind, name) for kind in COUNTS for name in set(given) - {"kind"}):
            shape, first = given[name].shape[1:], 0
            layout = h5py.VirtualLayout((COUNTS[kind], *shape), given[name].dtype)
            for part, rows in enumerate(split(given, kind, 2)):
                path, place = f"PartType{kind}/{name}", slice(first, first := first + len(rows))
                layout[place] = h5py.VirtualSource(f"snap.{part}.hdf5", path, (len(rows), *shape))
            file.create_virtual_dataset(path, layout)
    assert_holds(final("snap.hdf5", "--steps", 0), given)
    (folder / "snap.1.hdf5").unlink()
    assert "snap.1.hdf5 is missing" in refusal("snap.hdf5")
    assert_holds(converted("out/inputs/snap.hdf5"), given)


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("labelled", [False, True])
@pytest.mark.parametrize(("gadget4", "real", "whole"), [(False, "f4", "u4"), (True, "f8", "u8")])
def test_binary_formats_read_exactly(order, labelled, gadget4, real, whole):
    given = bodies(real, whole)
    write_binary("snapshot", given, order, labelled, gadget4)
    assert_holds(converted("snapshot"), given)


def test_a_file_without_units_says_what_to_set_and_takes_them():
    write_binary("snapshot", bodies())
    assert "nbody.units=gadget" in motes("check", "snapshot").stderr
    checked = motes("check", "snapshot", "--set", "nbody.units=gadget")
    assert "states no units" not in checked.stderr and "43020" in checked.stdout


@pytest.mark.parametrize(
    "kind", [pynbody.snapshot.gadget.GadgetSnap, pynbody.snapshot.tipsy.TipsySnap]
)
def test_what_pynbody_writes_reads_back_exactly(kind):
    given = bodies()
    made = pynbody.new(gas=5, dm=12, star=7, order="gas,dm,star")
    names = {"pos": "Coordinates", "vel": "Velocities", "mass": "Masses", "iord": "ParticleIDs"}
    for name, ours in names.items():
        made[name] = given[ours].astype("i4" if name == "iord" else "f4")
    made["pos"].units = "kpc"
    made.properties.update(
        time=0.0, z=0.0, a=1.0, boxsize=pynbody.units.kpc, omegaM0=0.0, omegaL0=0.0, h=1.0
    )
    with warnings.catch_warnings(action="ignore"):
        made.write(fmt=kind, filename="made")
    if kind is pynbody.snapshot.gadget.GadgetSnap:
        # It writes stars as GADGET's disc particles.
        given["kind"][given["kind"] == 4] = 2
    assert_holds(converted("made"), given)


def test_damaged_files_are_refused_with_their_cause(folder):
    given = bodies()
    write_binary("whole", given)
    write_hdf5("whole.hdf5", given, {})
    for name in ("whole", "whole.hdf5"):
        data = (folder / name).read_bytes()
        for part in (0.1, 0.5, 0.9):
            (folder / f"cut-{name}").write_bytes(data[: int(part * len(data))])
            assert "cut short" in refusal(f"cut-{name}")

    data = bytearray((folder / "whole").read_bytes())
    data[8:12] = struct.pack("<i", 3_000_000)
    (folder / "absurd").write_bytes(data)
    assert "calls for 9000036 numbers" in refusal("absurd")
    headers = [
        ({"NumPart_ThisFile": np.array([0, 2**50, 0, 0, 0, 0])}, "would fit in memory"),
        ({"NumPart_ThisFile": np.array([5, 13, 0, 0, 7, 0])}, "calls for the shape [13, 3]"),
        ({"NumPart_ThisFile": np.array([5, 12, 3, 0, 7, 0])}, "no `PartType2/Coordinates`"),
        ({"NumPart_ThisFile": np.array([5, -12, 0, 0, 7, 0])}, "no count"),
        ({"MassTable": np.zeros(6)}, "no mass for them"),
        ({"NumFilesPerSnapshot": 4}, "snap.0.hdf5"),
        (GADGET_UNITS | {"UnitMass_in_g": 0.0}, "a unit that is not"),
    ]
    for header, words in headers:
        write_hdf5("absurd.hdf5", given, {"Header": header})
        assert words in refusal("absurd.hdf5")
    with h5py.File("other.hdf5", "w") as file:
        file["x"] = [1.0]
    assert "no GADGET snapshot" in refusal("other.hdf5")


def test_labels_travel_through_a_run_a_resumption_and_every_format():
    given = bodies("f4", "u8")
    classes = {f"SofteningClassOfPartType{kind}": kind % 2 for kind in range(6)}
    softenings = classes | {"SofteningComovingClass0": 0.125, "SofteningComovingClass1": 0.5}
    write_hdf5("in.hdf5", given, {"Parameters": GADGET_UNITS | softenings})
    motes("run", "in.hdf5", "--steps", 1, "--format", "csv,npz,hdf5,tipsy", "-o", "out")
    motes("resume", "out", "--steps", 1)
    direct = np.load("out/final.npz")
    for ending in ("csv", "npz", "hdf5", "tipsy"):
        read = converted(f"out/final.{ending}")
        assert read["source_id"].tolist() == given["ParticleIDs"].tolist()
        assert read["kind"].tolist() == given["kind"].tolist() and read["kind"].dtype.kind == "i"
        assert np.array_equal(read["softening"], np.where(given["kind"] == 1, 0.5, 0.125))
        if ending != "tipsy":
            for name in set(direct) - {"time"}:
                assert np.array_equal(read[name], direct[name]), (ending, name)
                assert read[name].dtype == direct[name].dtype
    snapshot = pynbody.load("out/final.tipsy")
    assert [len(snapshot.gas), len(snapshot.dm), len(snapshot.star)] == list(COUNTS.values())
    assert np.all(snapshot.dm["eps"] == 0.5) and np.all(snapshot.star["eps"] == 0.125)


def test_h5py_pynbody_and_yt_open_a_run_with_its_units():
    flags = ["--set=nbody.units=kpc-myr-msun", "--set=nbody.bodies.0.mass=1e9", "--dt", 0.5]
    motes("run", "plummer", "-n", 200, *flags, "--until", 3, "--format", "npz,hdf5", "-o", "out")
    ours = np.load("out/final.npz")
    speeds = (ours["vx"] * u.kpc / u.Myr).to_value("km/s")
    with h5py.File("out/final.hdf5") as file:
        assert file["Header"].attrs["NumPart_Total"].tolist() == [0, 200, 0, 0, 0, 0]
        assert file["Header"].attrs["Time"] == 3
        assert np.array_equal(file["PartType1/Coordinates"], vectors(ours, "x", "y", "z"))
        assert np.array_equal(file["PartType1/Acceleration"], vectors(ours, "ax", "ay", "az"))
        assert np.array_equal(file["PartType1/ParticleIDs"], ours["id"])

    # Each library has its own solar mass and parsec.
    snapshot = pynbody.load("out/final.hdf5")
    assert np.allclose(snapshot.dm["pos"].in_units("kpc")[:, 0], ours["x"], rtol=1e-3)
    assert np.allclose(snapshot.dm["vel"].in_units("km s^-1")[:, 0], speeds, rtol=1e-3)
    assert float(snapshot.dm["mass"].in_units("Msol").sum()) == pytest.approx(1e9, rel=1e-3)

    reach = 1.1 * np.abs(vectors(ours, "x", "y", "z")).max()
    dataset = yt.load("out/final.hdf5", bounding_box=[[-reach, reach]] * 3)
    data = dataset.all_data()
    order = np.argsort(data["PartType1", "ParticleIDs"])
    assert np.allclose(data["PartType1", "Coordinates"].to_value("kpc")[order, 0], ours["x"])
    assert np.allclose(data["PartType1", "Velocities"].to_value("km/s")[order, 0], speeds)
    assert data["PartType1", "Masses"].to_value("Msun").sum() == pytest.approx(1e9, rel=1e-3)
    assert dataset.current_time.to_value("Myr") == pytest.approx(3)


def test_a_scene_without_units_keeps_its_g_through_hdf5():
    flags = ["--set=nbody.G=2.5", "--steps", 0, "--set=nbody.softening=0.1"]
    motes("run", "plummer", "-n", 100, *flags, "--format", "npz,hdf5", "-o", "first")
    again = final("first/final.hdf5", *flags[1:], "--set=nbody.integrator=leapfrog")
    first = np.load("first/final.npz")
    assert np.array_equal(again["x"], first["x"]) and np.array_equal(again["mass"], first["mass"])
    assert np.allclose(again["potential"], first["potential"], rtol=1e-6)


def test_convert_replaces_nothing_unasked_and_names_a_bad_ending(folder):
    (folder / "in.csv").write_text("id,mass,x,y,z,age\n7,1,0,0,0,1.5\n9,2,1,0,0,2.5\n")
    (folder / "out.param").write_text("mine")
    for name, words in [("in.csv", "--force"), ("out.tipsy", "out.param"), ("out.xyz", ".hdf5")]:
        done = motes("convert", "in.csv", name, check=False)
        assert done.returncode == 2 and words in done.stderr
    assert "no place for age" in motes("convert", "in.csv", "out.tipsy", "--force").stderr
    motes("convert", "in.csv", "out.hdf5")
    read = converted("out.hdf5")
    assert (read["id"].tolist(), read["age"].tolist()) == ([7, 9], [1.5, 2.5])
