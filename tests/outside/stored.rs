//! Scenes and checkpoints that released versions wrote. Every later version must open them, so the
//! files in `tests/stored` are never changed or made again.
//!
//! Each fixture holds a scene with its inputs, its checkpoint and last state after two steps, and in
//! `continued` what the same release gave two steps later. `run-folder` is a whole run.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use crate::support::{Sandbox, Table};

/// Each fixture, with the part of a quantity's largest value that rounding may change in two steps.
/// Pressure magnifies the rounding of density by the square of the speed of sound.
const FIXTURES: [(&str, f64); 15] = [
    ("fountain", 3e-6),
    ("bursts", 3e-6),
    ("leapfrog", 3e-6),
    ("tree", 3e-6),
    ("tracers", 3e-6),
    ("hermite", 1e-12),
    ("boids", 3e-6),
    ("reynolds", 3e-6),
    ("vicsek", 3e-6),
    ("couzin", 3e-6),
    ("sph", 1e-4),
    ("sph-mesh", 1e-4),
    ("sph-paddle", 1e-4),
    ("custom", 1e-5),
    ("custom-grid", 3e-6),
];

/// Columns that are no part of a state, and are computed again when it is written.
const RECOMPUTED: [&str; 3] = ["potential", "pressure", "energy"];

type Columns = BTreeMap<String, Vec<f64>>;

/// How closely a column of a fixture is matched. The released tree's own forces differ from a direct
/// sum of the same bodies by 3.1e-4 of the largest, its potentials by 2e-5, and its velocities after four
/// steps by 3.1e-5, so a tree that approximates differently cannot agree with them any better than that.
fn tolerance(fixture: &str, column: &str, rounding: f64) -> f64 {
    match (fixture, column) {
        ("tree", "ax" | "ay" | "az") => 4e-4,
        ("tree", "vx" | "vy" | "vz") => 4e-5,
        ("tree", "potential") => 3e-5,
        _ => rounding,
    }
}

fn stored(fixture: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored/format-1").join(fixture)
}

/// A sandbox with the fixture's files in the folder `fixture`, and its checkpoint alone in `old`.
fn sandbox_with(fixture: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    for entry in stored(fixture).read_dir().unwrap().map(Result::unwrap) {
        if let Ok(bytes) = fs::read(entry.path()) {
            sandbox.write(&format!("fixture/{}", entry.file_name().display()), bytes);
        }
    }
    let checkpoint = fs::read(sandbox.path("fixture/checkpoint.motes")).unwrap();
    sandbox.write("old/checkpoint.motes", checkpoint);
    sandbox
}

/// The columns of the last state in a run's folder, and any grid.
fn last_state(folder: &Path) -> Columns {
    let table = Table::read(&folder.join("final.csv"));
    let mut state: Columns =
        table.header.iter().map(|name| (name.clone(), table.column(name))).collect();
    if let Ok(file) = File::open(folder.join("final.npz")) {
        let mut archive = zip::ZipArchive::new(file).unwrap();
        for name in ["temperature", "is_held"] {
            let array = npyz::NpyFile::new(archive.by_name(&format!("{name}.npy")).unwrap());
            state.insert(name.into(), array.unwrap().into_vec().unwrap());
        }
    }
    state
}

/// The last row of each of a run's logs: its step and time, and its gauges.
fn last_rows(folder: &Path) -> Columns {
    let diagnostics = Table::read(&folder.join("diagnostics.csv"));
    let gauges = Some(folder.join("gauges.csv")).filter(|path| path.exists());
    let last = |table: &Table, name: &str| (name.into(), vec![table.column(name).pop().unwrap()]);
    let mut rows: Columns = ["step", "time"].map(|name| last(&diagnostics, name)).into();
    if let Some(gauges) = gauges.map(|path| Table::read(&path)) {
        rows.extend(gauges.header.iter().map(|name| last(&gauges, name)));
    }
    rows
}

/// A vector's components are all measured against the largest of them.
#[track_caller]
fn assert_alike(fixture: &str, found: &Columns, expected: &Columns, limit: impl Fn(&str) -> f64) {
    let stem = |name: &str| name.trim_end_matches(['x', 'y', 'z']).to_owned();
    for (name, values) in expected {
        let components = expected.iter().filter(|(other, _)| stem(other) == stem(name));
        let size = components.flat_map(|(_, values)| values).fold(0.0, |a, b| b.abs().max(a));
        assert_eq!(found[name].len(), values.len(), "{fixture}: {name}");
        for (found, expected) in found[name].iter().zip(values) {
            let miss = (found - expected).abs();
            assert!(miss <= limit(name) * size, "{fixture}: {name} is {found}, not {expected}");
        }
    }
}

#[test]
fn format_1_checkpoints_open_bit_for_bit_and_continue_to_within_rounding() {
    for (fixture, rounding) in FIXTURES {
        let (sandbox, continued) = (sandbox_with(fixture), stored(fixture).join("continued"));
        let folder = sandbox.path("old");
        sandbox.ok("resume old --steps 0");
        let close = |name: &str| tolerance(fixture, name, rounding);
        let limit = |name: &str| if RECOMPUTED.contains(&name) { close(name) } else { 0.0 };
        assert_alike(fixture, &last_state(&folder), &last_state(&stored(fixture)), limit);
        sandbox.ok("resume old --steps 2");
        assert_alike(fixture, &last_state(&folder), &last_state(&continued), close);
        // That release's force gauges missed the momentum of particles that a wall stopped.
        let limit = |name: &str| if name.starts_with("F_") { 1e-2 } else { rounding };
        assert_alike(fixture, &last_rows(&folder), &last_rows(&continued), limit);
    }
}

#[test]
fn format_1_scenes_give_the_results_that_they_did() {
    for (fixture, rounding) in FIXTURES {
        let sandbox = sandbox_with(fixture);
        // The default method for fluids corrects that release's walls and wakes.
        let method = if fixture.starts_with("sph") { "--set sph.method=delta" } else { "" };
        sandbox.ok(&format!("run fixture/scene.toml --steps 4 -o new {method}"));
        let expected = last_state(&stored(fixture).join("continued"));
        let close = |name: &str| tolerance(fixture, name, rounding);
        assert_alike(fixture, &last_state(&sandbox.path("new")), &expected, close);
    }
}

#[test]
fn a_format_1_run_folder_is_continued_whole_and_replaced_whole() {
    let sandbox = sandbox_with("run-folder");
    sandbox.ok("resume fixture --until 0.3");
    for name in ["snapshot-000000.csv", "snapshot-000002.tipsy", "scene.toml"] {
        let [now, before] = [sandbox.path("fixture"), stored("run-folder")]
            .map(|folder| fs::read(folder.join(name)).unwrap());
        assert!(now == before, "{name}");
    }
    assert_eq!(sandbox.table("fixture/times.csv").column("snapshot"), [0.0, 1.0, 2.0, 3.0]);
    assert_eq!(sandbox.table("fixture/diagnostics.csv").rows.len(), 4);

    let sandbox = sandbox_with("run-folder");
    sandbox.ok("run flock -n 9 --steps 0 --format ply -o fixture --force");
    let names = ["checkpoint.motes", "diagnostics.csv", "final.ply", "scene.toml"];
    assert_eq!(sandbox.names("fixture"), names);
}
