//! Scenes and checkpoints that released versions wrote. Every later version must open them, so the
//! files in `tests/stored` are never changed or made again.
//!
//! Each fixture holds a scene with its inputs, its checkpoint and last state after two steps, and in
//! `continued` what the same release gave two steps later. `run-folder` is a whole run. Two MPI ranks
//! wrote `ranks-tree`, whose checkpoint has a file for each, and `ranks-sph`, whose checkpoint is one file.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::{Sandbox, Table};

/// Each fixture, with the part of a quantity's largest value that rounding may change in two steps.
/// Pressure magnifies the rounding of density by the square of the speed of sound, and a hard binary
/// magnifies that of its stars' positions over its many orbits.
const FIXTURES: [(&str, f64); 35] = [
    ("format-1/fountain", 3e-6),
    ("format-1/bursts", 3e-6),
    ("format-1/leapfrog", 3e-6),
    ("format-1/tree", 3e-6),
    ("format-1/tracers", 3e-6),
    ("format-1/hermite", 1e-12),
    ("format-1/boids", 3e-6),
    ("format-1/reynolds", 3e-6),
    ("format-1/vicsek", 3e-6),
    ("format-1/couzin", 3e-6),
    ("format-1/sph", 1e-4),
    ("format-1/sph-mesh", 1e-4),
    ("format-1/sph-paddle", 1e-4),
    ("format-1/custom", 1e-5),
    ("format-1/custom-grid", 3e-6),
    ("format-2/fountain", 3e-6),
    ("format-2/leapfrog", 3e-6),
    ("format-2/tree", 3e-6),
    ("format-2/box", 3e-6),
    ("format-2/cosmology", 3e-6),
    ("format-2/collisions", 1e-12),
    ("format-2/hermite", 1e-12),
    ("format-2/binaries", 1e-7),
    ("format-2/planets", 1e-12),
    ("format-2/ensemble", 1e-12),
    ("format-2/reynolds", 3e-6),
    ("format-2/vicsek", 3e-6),
    ("format-2/couzin", 3e-6),
    ("format-2/sph-bodies", 1e-4),
    ("format-2/sph-inlet", 1e-4),
    ("format-2/sph-drop", 1e-4),
    ("format-2/custom", 3e-6),
    ("format-2/flame", 3e-6),
    ("format-2/ranks-tree", 3e-6),
    ("format-2/ranks-sph", 1e-4),
];

type Columns = BTreeMap<String, Vec<f64>>;

/// Whether a column is no part of a fixture's state, and is computed again when that is written.
fn is_recomputed(fixture: &str, column: &str) -> bool {
    let own = match fixture {
        "format-2/binaries" => "ax ay az",
        "format-2/planets" => {
            "ax ay az semi_major_axis eccentricity inclination node periapsis mean_anomaly"
        }
        "format-2/flame" => "density radii reaches estimate picture",
        _ => "",
    };
    own.split(' ').chain(["potential", "pressure", "energy"]).any(|name| name == column)
}

/// How closely a column of a fixture is matched.
fn tolerance(fixture: &str, column: &str, rounding: f64) -> f64 {
    match (fixture, column) {
        // That release's tree differs from a direct sum of the same bodies by 3.1e-4 of the largest force,
        // by 2e-5 in the potentials, and by 3.1e-5 in the velocities after four steps, so a tree that
        // approximates differently cannot agree with it any better than that.
        ("format-1/tree", "ax" | "ay" | "az") => 4e-4,
        ("format-1/tree", "vx" | "vy" | "vz") => 4e-5,
        ("format-1/tree", "potential") => 3e-5,
        // That release's force gauges missed the momentum of particles that a wall stopped.
        ("format-1/sph" | "format-1/sph-mesh", "F_x" | "F_y" | "F_z") => 1e-2,
        // It is the difference of two energies that agree to six digits.
        ("format-2/ensemble", "ensemble.csv energy_error") => 1e6 * rounding,
        // Rounding may tip a colour into the next of its 256 levels.
        ("format-2/flame", "picture") => 4e-3,
        _ => rounding,
    }
}

fn stored(fixture: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored").join(fixture)
}

/// Copies a file, or a folder with all that it holds, if it is there.
fn copy(from: &Path, sandbox: &Sandbox, to: &str) {
    if let Ok(bytes) = fs::read(from) {
        sandbox.write(to, bytes);
    }
    for entry in from.read_dir().into_iter().flatten().map(Result::unwrap) {
        copy(&entry.path(), sandbox, &format!("{to}/{}", entry.file_name().display()));
    }
}

/// A sandbox with the fixture's files in the folder `fixture`, and its checkpoint alone in `old`.
fn sandbox_with(fixture: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    copy(&stored(fixture), &sandbox, "fixture");
    for name in ["checkpoint.motes", "checkpoint-parts"] {
        copy(&stored(fixture).join(name), &sandbox, &format!("old/{name}"));
    }
    sandbox
}

/// Takes the label of the exact part out of a checkpoint's header, which leaves only the portable state usable.
fn disown_exact_part(checkpoint: &Path) {
    let bytes = fs::read(checkpoint).unwrap();
    let length = u64::from_le_bytes(bytes[12..20].try_into().unwrap());
    let (header, arrays) = bytes[24..].split_at(length as usize);
    let mut header: Value = serde_json::from_slice(header).unwrap();
    header["content"]["exact"] = Value::Null;
    let header = serde_json::to_vec(&header).unwrap();
    let (length, crc32) = (header.len() as u64, crc32fast::hash(&header));
    let parts = [&bytes[..12], &length.to_le_bytes(), &crc32.to_le_bytes(), &header, arrays];
    fs::write(checkpoint, parts.concat()).unwrap();
}

/// A table's columns. A column of words becomes one for each word, which is 1 in the rows that have it.
fn columns(path: &Path) -> Columns {
    let (table, mut columns) = (Table::read(path), Columns::new());
    for (index, name) in table.header.iter().enumerate() {
        if name == "event" || name == "outcome" {
            let words = || table.rows.iter().map(|row| &row[index]);
            let rows_with = |word| words().map(|other| f64::from(other == word)).collect();
            columns.extend(words().map(|word| (word.into(), rows_with(word))));
        } else {
            columns.insert(name.clone(), table.column(name));
        }
    }
    columns
}

/// The columns of the last state in a run's folder, with any grids, events and members of an ensemble.
fn last_state(folder: &Path) -> Columns {
    let mut state = columns(&folder.join("final.csv"));
    if let Ok(file) = File::open(folder.join("final.npz")) {
        let mut archive = zip::ZipArchive::new(file).unwrap();
        for index in 0..archive.len() {
            let entry = archive.by_index(index).unwrap();
            let name = entry.enclosed_name().unwrap().with_extension("").display().to_string();
            if name != "time" {
                let read = || npyz::NpyFile::new(entry).unwrap().into_vec().unwrap();
                state.entry(name).or_insert_with(read);
            }
        }
    }
    for file in ["events.csv", "ensemble.csv"].iter().filter(|file| folder.join(file).exists()) {
        let table = columns(&folder.join(file));
        state.extend(table.into_iter().map(|(name, values)| (format!("{file} {name}"), values)));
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

/// Resumes the checkpoint in the sandbox's folder `old`, and returns the notes that opening it gave.
fn assert_opens_and_continues(sandbox: &Sandbox, fixture: &str, rounding: f64) -> String {
    let (folder, continued) = (sandbox.path("old"), stored(fixture).join("continued"));
    let notes = sandbox.ok("resume old --steps 0").err;
    let close = |name: &str| tolerance(fixture, name, rounding);
    let limit = |name: &str| if is_recomputed(fixture, name) { close(name) } else { 0.0 };
    assert_alike(fixture, &last_state(&folder), &last_state(&stored(fixture)), limit);
    sandbox.ok("resume old --steps 2");
    assert_alike(fixture, &last_state(&folder), &last_state(&continued), close);
    assert_alike(fixture, &last_rows(&folder), &last_rows(&continued), close);
    notes
}

#[test]
fn stored_checkpoints_open_bit_for_bit_and_continue_to_within_rounding() {
    for (fixture, rounding) in FIXTURES {
        assert_opens_and_continues(&sandbox_with(fixture), fixture, rounding);
    }
}

/// This is how they open on another kind of device, and once their solver has changed.
#[test]
fn stored_checkpoints_do_the_same_from_their_portable_state_alone() {
    for (fixture, rounding) in FIXTURES.into_iter().filter(|it| !it.0.starts_with("format-1/")) {
        let sandbox = sandbox_with(fixture);
        disown_exact_part(&sandbox.path("old/checkpoint.motes"));
        let notes = assert_opens_and_continues(&sandbox, fixture, rounding);
        assert!(notes.contains("portable state"), "{fixture}: {notes}");
    }
}

#[test]
fn stored_scenes_give_the_results_that_they_did() {
    for (fixture, rounding) in FIXTURES {
        let sandbox = sandbox_with(fixture);
        // The default method for fluids corrects that release's walls and wakes.
        let method =
            if fixture.starts_with("format-1/sph") { "--set sph.method=delta" } else { "" };
        sandbox.ok(&format!("run fixture/scene.toml --steps 4 -o new {method}"));
        let expected = last_state(&stored(fixture).join("continued"));
        let close = |name: &str| tolerance(fixture, name, rounding);
        assert_alike(fixture, &last_state(&sandbox.path("new")), &expected, close);
    }
}

#[test]
fn a_stored_run_folder_is_continued_whole_and_replaced_whole() {
    for fixture in ["format-1/run-folder", "format-2/run-folder"] {
        let sandbox = sandbox_with(fixture);
        sandbox.ok("resume fixture --until 0.3");
        for name in ["snapshot-000000.csv", "snapshot-000002.tipsy", "scene.toml"] {
            let [now, before] = [sandbox.path("fixture"), stored(fixture)]
                .map(|folder| fs::read(folder.join(name)).unwrap());
            assert!(now == before, "{fixture}: {name}");
        }
        assert_eq!(sandbox.table("fixture/times.csv").column("snapshot"), [0.0, 1.0, 2.0, 3.0]);
        assert_eq!(sandbox.table("fixture/diagnostics.csv").rows.len(), 4, "{fixture}");

        let sandbox = sandbox_with(fixture);
        sandbox.ok("run flock -n 9 --steps 0 --format ply -o fixture --force");
        let names = ["checkpoint.motes", "diagnostics.csv", "final.ply", "scene.toml"];
        assert_eq!(sandbox.names("fixture"), names, "{fixture}");
    }
}
