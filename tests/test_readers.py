"""Motes' files in other programs' readers, and theirs in Motes. Run `cargo build` first."""

import json
from xml.etree import ElementTree

import jsonschema
import meshio
import numpy as np
import pynbody
import pytest
import tomllib
from numpy.testing import assert_allclose, assert_array_equal
from support import ROOT, motes

FIELDS = ["mass", "x", "y", "z", "vx", "vy", "vz"]


def table(path):
    return np.genfromtxt(path, delimiter=",", names=True)


def vectors(rows, *names):
    return np.column_stack([rows[name] for name in names])


@pytest.fixture(scope="module", params=["galaxy", "dam-break", "flock", "fountain"])
def run(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    formats = ["--format", "csv,vtu,ply,npz,tipsy", "--every", 0.02]
    motes("run", request.param, "-n", 500, "--until", 0.05, *formats, "-o", folder)
    return folder, table(folder / "final.csv")


def test_meshio_reads_vtu_and_its_series(run):
    folder, rows = run
    mesh = meshio.read(folder / "final.vtu")
    assert_array_equal(mesh.points, vectors(rows, "x", "y", "z"))
    assert_array_equal(mesh.point_data["velocity"], vectors(rows, "vx", "vy", "vz"))
    assert_array_equal(mesh.cells_dict["vertex"].ravel(), np.arange(len(rows)))
    for name in ("id", *rows.dtype.names[7:]):
        assert_array_equal(mesh.point_data[name], rows[name])
    series = list(ElementTree.parse(folder / "series.pvd").iter("DataSet"))
    times = [meshio.read(folder / each.get("file")).field_data["TimeValue"][0] for each in series]
    assert len(series) == 3
    assert times == [float(each.get("timestep")) for each in series]


def test_meshio_reads_ply(run):
    folder, rows = run
    mesh = meshio.read(folder / "final.ply")
    assert_array_equal(mesh.points, vectors(rows, "x", "y", "z").astype("f4"))
    for name in ("id", *rows.dtype.names[4:]):
        assert_array_equal(mesh.point_data[name], rows[name])


def test_numpy_reads_npz(run):
    folder, rows = run
    arrays = np.load(folder / "final.npz")
    assert arrays["time"] == 0.05
    for name in rows.dtype.names:
        assert_array_equal(arrays[name], rows[name])


def test_pynbody_reads_tipsy(run):
    folder, rows = run
    snapshot = pynbody.load(str(folder / "final.tipsy"))
    assert_array_equal(snapshot["pos"], vectors(rows, "x", "y", "z").astype("f4"))
    assert_array_equal(snapshot["vel"], vectors(rows, "vx", "vy", "vz").astype("f4"))
    assert_array_equal(snapshot["mass"], rows["mass"].astype("f4"))


def test_pynbody_finds_the_physical_units(tmp_path):
    body = "[{ mass = 3e9, position = [8, 0, 0], velocity = [0, '220 km/s', 0] }]"
    (tmp_path / "in.toml").write_text(f"[nbody]\nunits = 'kpc-myr-msun'\nbodies = {body}")
    motes("run", tmp_path / "in.toml", "--steps", 0, "--format", "tipsy", "-o", tmp_path / "out")
    snapshot = pynbody.load(str(tmp_path / "out/final.tipsy"))
    assert_allclose(snapshot["mass"].in_units("Msol"), [3e9], rtol=1e-3)
    assert_allclose(snapshot["x"].in_units("kpc"), [8], rtol=1e-3)
    assert_allclose(snapshot["vy"].in_units("km s^-1"), [220], rtol=1e-3)


BODIES = np.array([[2, -1, 0, 1, 0, 3, 0], [4, 1, 2, 0, -5, 0, 6], [1, 0, -2, -1, 1, 1, 1]], float)
NAMED = dict(zip(FIELDS, BODIES.T, strict=True))
VECTORS = {"Mass": BODIES[:, 0], "pos": BODIES[:, 1:4], "vel": BODIES[:, 4:]}
RECORD = [("name", "U5"), ("mass", ">f4"), ("pos", "f8", 3), ("vel", "i2", 3)]


def write_tipsy(path):
    snapshot = pynbody.new(gas=1, dm=1, star=1, order="gas,dm,star")
    snapshot["mass"], snapshot["pos"], snapshot["vel"] = VECTORS.values()
    snapshot.write(fmt=pynbody.snapshot.tipsy.TipsySnap, filename=str(path))


SAVERS = {
    "plain.npy": lambda path: np.save(path, BODIES),
    "fortran.npy": lambda path: np.save(path, np.asfortranarray(BODIES, ">f4")),
    "integers.npy": lambda path: np.save(path, BODIES.astype("i4")),
    "fields.npy": lambda path: np.save(path, np.rec.fromarrays(BODIES.T, names=FIELDS)),
    "record.npy": lambda path: np.save(
        path, np.array([("star", row[0], row[1:4], row[4:]) for row in BODIES], RECORD)
    ),
    "alone.npz": lambda path: np.savez(path, BODIES),
    "named.npz": lambda path: np.savez(path, time=3.0, names=["a", "b", "c"], **NAMED),
    "vectors.npz": lambda path: np.savez_compressed(path, **VECTORS),
    "savetxt.txt": lambda path: np.savetxt(path, BODIES, header=" ".join(FIELDS)),
    "pynbody.00100": write_tipsy,
}


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("name", SAVERS)
def test_motes_reads_what_others_save(name, tmp_path):
    SAVERS[name](tmp_path / name)
    motes("run", tmp_path / name, "--steps", 0, "-o", tmp_path / "out")
    assert_array_equal(vectors(table(tmp_path / "out/final.csv"), *FIELDS), BODIES)


@pytest.mark.parametrize(
    ("arrays", "words"),
    [
        ({"table": BODIES.T}, "Transpose"),
        ({**NAMED, "z": [1, 2]}, "2 rows"),
        ({**NAMED, "y": [1, np.nan, 2]}, "row 1, y"),
        ({**NAMED, "x": [1j, 2, 3]}, "c16"),
        ({**NAMED, "x": [None, 2, 3]}, "Python objects"),
        ({"a": BODIES, "b": BODIES}, "name them"),
    ],
)
def test_an_unusable_archive_is_refused_with_the_cause(arrays, words, tmp_path):
    np.savez(tmp_path / "bad.npz", **arrays)
    outcome = motes("check", tmp_path / "bad.npz", check=False)
    assert outcome.returncode == 2
    assert words in outcome.stderr


def test_the_schema_accepts_the_built_in_scenes_and_refuses_a_slip():
    schema = json.loads(motes("schema").stdout)
    jsonschema.Draft7Validator.check_schema(schema)
    validator = jsonschema.Draft7Validator(schema)
    for path in (ROOT / "scenes").glob("*.toml"):
        validator.validate(tomllib.loads(path.read_text()))
    assert validator.is_valid({"sph": {"spacing": "5 mm"}, "seed": "1k"})
    assert not validator.is_valid({"boids": {"radus": 1}})
    assert not validator.is_valid({"boids": {"radius": -1}})


@pytest.mark.parametrize("convert", [np.array, np.asfortranarray, lambda a: a.astype(">i2")])
def test_a_grid_goes_in_from_npy_and_comes_out_in_npz_unchanged(tmp_path, convert):
    field = np.arange(24.0).reshape(2, 4, 3) - 5
    np.save(tmp_path / "field.npy", convert(field))
    (tmp_path / "k.cl").write_text("kernel void k(global float3 *field) {}")
    buffer = "{ type = 'float3', size = 'grid', file = 'field.npy' }"
    (tmp_path / "s.toml").write_text(f"[custom]\nsource = 'k.cl'\nbuffers.field = {buffer}")
    motes("run", tmp_path / "s.toml", "--steps", 1, "-o", tmp_path / "out")
    assert_array_equal(np.load(tmp_path / "out/final.npz")["field"], field)
