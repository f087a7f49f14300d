//! Snapshots, formats, charts and new scenes. `tests/test_readers.py` uses other programs' readers.

use std::fs::File;
use std::io::BufReader;

use serde_json::Value;

use crate::support::{Sandbox, assert_near};

#[test]
fn snapshots_fall_on_the_first_sub_interval_at_or_after_their_time() {
    let sandbox = Sandbox::new();
    let run = sandbox
        .ok("run flock -n 30 --dt 0.1 --substeps 4 --until 1 --every 0.25 --format csv,vtu -o out");
    assert_eq!(run.err, "", "a progress bar belongs only on a terminal");
    assert_eq!(sandbox.table("out/times.csv").column("time"), [0.0, 0.3, 0.5, 0.8, 1.0]);
    assert!(
        sandbox
            .text("out/series.pvd")
            .contains(r#"timestep="0.8" part="0" file="snapshot-000003.vtu""#)
    );
    sandbox.ok("run flock -n 30 --dt 0.1 --steps 3 -o three");
    assert_eq!(sandbox.text("out/snapshot-000001.csv"), sandbox.text("three/final.csv"));
    assert_eq!(sandbox.text("out/snapshot-000004.csv"), sandbox.text("out/final.csv"));
    sandbox.motes("run plummer --until 1 --every 1e-9 -o many").failed(2, &["million", "--every"]);
}

#[test]
fn force_removes_a_runs_files_and_only_those() {
    let sandbox = Sandbox::new();
    sandbox.ok("run plummer -n 30 --steps 4 --every 0.01 --format csv,vtu,ply,npz,tipsy -o out");
    let mine = ["final.csv.bak", "notes.txt", "snapshot-000001.png", "snapshot-1.csv"];
    mine.iter().for_each(|name| sandbox.write(&format!("out/{name}"), "mine"));
    sandbox.ok("run flock -n 30 --steps 1 --format ply -o out --force");
    let mut expected =
        [mine, ["checkpoint.motes", "diagnostics.csv", "final.ply", "scene.toml"]].concat();
    expected.sort_unstable();
    assert_eq!(sandbox.names("out"), expected);
}

#[test]
fn what_a_run_writes_starts_another_in_any_units() {
    for units in ["--seed 1", "--set nbody.units=kpc-myr-msun", "--set nbody.G=3"] {
        let sandbox = Sandbox::new();
        sandbox.ok(&format!("run galaxy -n 200 {units} --steps 2 --format csv,npz,tipsy -o first"));
        let first = sandbox.table("first/final.csv");
        for (format, tolerance) in [("csv", 0.0), ("npz", 0.0), ("tipsy", 2e-7)] {
            let notes =
                sandbox.ok(&format!("run first/final.{format} {units} --steps 0 -o {format}")).err;
            assert!(notes.contains("softening") && notes.contains("time step"), "{notes}");
            let again = sandbox.table(&format!("{format}/final.csv"));
            for name in &first.header[..8] {
                for (got, expected) in again.column(name).into_iter().zip(first.column(name)) {
                    assert_near(got, expected, tolerance * expected.abs());
                }
            }
        }
    }
}

#[test]
fn a_flock_starts_from_any_input_format() {
    let sandbox = Sandbox::new();
    sandbox.ok("run flock -n 50 --steps 1 --format csv,npz,tipsy -o first");
    for format in ["csv", "npz", "tipsy"] {
        sandbox.write("flock.toml", format!("[boids]\nfile = 'first/final.{format}'"));
        sandbox.ok(&format!("run flock.toml --steps 0 -o {format}"));
        let [first, again] =
            ["first", format].map(|run| sandbox.table(&format!("{run}/final.csv")));
        assert!(crate::support::farthest(&first.positions(), &again.positions()) < 2e-6);
        assert_eq!(first.column("vz"), again.column("vz"));
    }
    sandbox.write("xy.csv", "x,y\n1,2\n3,4\n");
    sandbox
        .motes("check flock.toml --set boids.file=xy.csv --set boids.dimensions=2")
        .failed(2, &["x and z"]);
}

#[test]
fn a_bad_table_is_named_with_its_line_and_column() {
    let sandbox = Sandbox::new();
    sandbox.write("stars.csv", "mass;x;y;z\n1;0;0;0\n1;2,5;;0\n");
    sandbox.motes("check stars.csv").failed(2, &["stars.csv", "line 3", "column 3 (y)", "empty"]);
    sandbox.write("light.csv", "x y z\n0 0 0\n1 0 0\n");
    sandbox.motes("check light.csv").failed(2, &["--set nbody.bodies.0.mass=1"]);
    sandbox.ok("run light.csv --set nbody.bodies.0.mass=1 --steps 0 -o out");
    assert_eq!(sandbox.table("out/final.csv").column("mass"), [0.5, 0.5]);
}

#[test]
fn quantities_carry_their_own_units_where_the_scene_has_some() {
    let sandbox = Sandbox::new();
    let body = "{ mass = '2 Msun', position = ['500 pc', 0, 0], velocity = [0, '200 km/s', 0] }";
    sandbox.write(
        "star.toml",
        format!("time.dt = '0.5 Gyr'\n[nbody]\nunits = 'kpc-myr-msun'\nbodies = [{body}]"),
    );
    sandbox.ok("run star.toml --until 2Gyr --log-every 1Gyr -o out");
    assert_eq!(sandbox.table("out/diagnostics.csv").column("time"), [0.0, 1000.0, 2000.0]);
    let [x, y, _] = sandbox.table("out/final.csv").positions()[0];
    assert_near(x, 0.5, 1e-6);
    assert_near(y, 409.085, 1e-3);
    sandbox.motes("check star.toml --dt 3kpc").failed(2, &["time.dt", "Myr"]);
    sandbox.motes("run plummer --until 2Gyr").failed(2, &["no physical units"]);
}

#[test]
fn a_chart_draws_its_column_between_labelled_axes() {
    let sandbox = Sandbox::new();
    sandbox.write("run/diagnostics.csv", "step,time,rising,other\n0,0,1,5\n1,1,2,5\n2,2,3,5\n");
    sandbox.ok("plot run rising -o chart.png --size 600x400");
    let mut reader =
        png::Decoder::new(BufReader::new(File::open(sandbox.path("chart.png")).unwrap()))
            .read_info()
            .unwrap();
    let mut pixels = vec![0; 600 * 400 * 3];
    reader.next_frame(&mut pixels).unwrap();
    let find = |test: fn(&[u8]) -> bool| -> Vec<_> {
        pixels
            .chunks(3)
            .enumerate()
            .filter(|(_, pixel)| test(pixel))
            .map(|(at, _)| (at % 600, at / 600))
            .collect()
    };
    let (line, ink) =
        (find(|p| p[2] > 150 && p[0] < 80), find(|p| p.iter().all(|&value| value < 160)));
    let (top, bottom) = (line[0], line[line.len() - 1]);
    assert!(top.0 > 550 && top.1 < 80 && bottom.0 < 100 && bottom.1 > 320, "{top:?} {bottom:?}");
    assert!(
        ink.iter().any(|&(x, _)| x < 25) && ink.iter().any(|&(_, y)| y > 378),
        "the axes have no names"
    );
    sandbox.ok("plot run other -o flat.png");
    sandbox.motes("plot run risng -o chart.png").failed(2, &["`rising`", "other"]);
    sandbox.motes("plot absent rising -o chart.png").failed(2, &["absent"]);
}

#[test]
fn a_new_scene_is_commented_runs_alike_and_brings_its_files() {
    let sandbox = Sandbox::new();
    // Windows allows no double quotes in a name.
    let file = if cfg!(windows) { "it's two.csv" } else { "it's \"two\".csv" };
    sandbox.write(&format!("data/{file}"), "m,x,y,z,vy\n1,0,0,0,0\n1,1,0,0,1\n");
    let path = format!("../data/{file}");
    sandbox.write("data/two.toml", format!("[[nbody.bodies]]\nfile = {path:?} # a pair\n"));
    for (from, name) in [("data/two.toml", "a/b/two"), ("fountain", "spray")] {
        sandbox.ok(&format!("new {name}.toml --from {from}"));
        let count = if from == "fountain" { "-n 99" } else { "" };
        sandbox.ok(&format!("run {from} {count} --steps 2 -o from --force"));
        let _ = std::fs::remove_dir_all(sandbox.path("data"));
        sandbox.ok(&format!("run {name}.toml {count} --steps 2 -o copy --force"));
        assert_eq!(sandbox.text("from/final.csv"), sandbox.text("copy/final.csv"));
    }
    assert!(
        sandbox.text("a/b/two.toml").contains("# a pair")
            && sandbox.text("spray.toml").contains("prewarm")
    );
    sandbox.ok("new bodies.toml --from copy/final.csv");
    assert!(
        sandbox.text("bodies.toml").contains("# chosen")
            && !sandbox.ok("check bodies.toml").err.contains("time step")
    );
    sandbox.motes("new spray.toml").failed(2, &["exists already"]);
}

#[test]
fn the_schema_and_completions_describe_the_interface() {
    let sandbox = Sandbox::new();
    let schema: Value = serde_json::from_str(&sandbox.ok("schema").out).unwrap();
    let drag = &schema["properties"]["fountain"]["properties"]["drag"];
    assert!(drag["default"] == 0.0 && drag["minimum"] == 0 && drag["unit"] == "1/s", "{drag}");
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let script = sandbox.ok(&format!("completions {shell}")).out;
        assert!(script.contains("resume") && script.contains("log-every"), "{shell}");
    }
}

#[test]
fn a_copy_of_a_runs_scene_is_the_users_own_and_inputs_with_one_name_are_refused() {
    let sandbox = Sandbox::new();
    sandbox.ok("run figure-eight --steps 0 -o out");
    sandbox.ok("new mine/scene.toml --from out/scene.toml");
    sandbox.motes("run mine/scene.toml --steps 0 -o mine --force").failed(2, &["did not write"]);

    sandbox.write("a/stars.csv", "m,x,y,z\n1,0,0,0\n");
    sandbox.write("b/stars.csv", "m,x,y,z\n1,1,0,0\n");
    sandbox
        .write("two.toml", "nbody.bodies = [{ file = 'a/stars.csv' }, { file = 'b/stars.csv' }]");
    sandbox.motes("new copy/two.toml --from two.toml").failed(2, &["one name"]);
}

#[test]
fn what_a_periodic_face_folds_or_carries_round_is_said() {
    let sandbox = Sandbox::new();
    sandbox.write("far.csv", "x,y,z\n1,1,1\n350,1,1\n");
    sandbox.write("flock.toml", "boids.file = 'far.csv'");
    assert!(sandbox.ok("check flock.toml").err.contains("boid 1 is outside"));
    for (x, crosses) in [(0.0, true), (0.5, false)] {
        sandbox.write(
            "tank.toml",
            format!(
                "[sph]\nperiodic = [true, false, false]\nfluid = [{{ box = {{ min = [0, 0, 0], max = [1, 1, 0.5] }} }}]
                obstacle = [{{ sphere = {{ center = [{x}, 0.5, 0.25], radius = 0.2 }} }}]"
            ),
        );
        assert_eq!(sandbox.ok("check tank.toml").err.contains("periodic face"), crosses);
    }
}

#[test]
fn what_a_tipsy_file_holds_besides_bodies_is_said() {
    let sandbox = Sandbox::new();
    let header = [2u32, 3, 0, 1, 1, 0].map(u32::to_be_bytes);
    let dark = [1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.25, 0.0];
    let star = [1.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.02, 7.0, 0.5, 0.0];
    let records: Vec<_> = dark.into_iter().chain(star).flat_map(f32::to_be_bytes).collect();
    sandbox.write("two.tipsy", [&3.5f64.to_be_bytes(), header.as_flattened(), &records].concat());
    sandbox.write("two.param", "bPeriodic = 1\ndPeriod = 1\n");
    let said = sandbox.ok("check two.tipsy --set nbody.units=si").err;
    for words in ["time, 3.5,", "softenings, 0.25 to 0.5,", "periodic", "dKpcUnit"] {
        assert!(said.contains(words), "{said}");
    }
}

#[test]
fn a_scene_states_the_columns_of_a_table_for_bodies_boids_and_buffers() {
    let sandbox = Sandbox::new();
    sandbox.write("in.txt", "# id, then height, then distance\n7 3 1\n8 5 2\n");
    sandbox.write("still.cl", "kernel void k(global float4 *position) {}");
    for scene in [
        "nbody.bodies = [{ file = 'in.txt', mass = 1, columns = ['', 'z', 'x'] }]",
        "boids = { file = 'in.txt', columns = ['', 'z', 'x'] }",
        "[custom]\nsource = 'still.cl'\nbuffers.position = { file = 'in.txt', columns = ['3', '1', '2'] }",
    ] {
        sandbox.write("scene.toml", scene);
        sandbox.ok("run scene.toml --steps 0 -o out --force");
        let table = sandbox.table("out/final.csv");
        assert_eq!([table.column("x"), table.column("z")], [[1.0, 2.0], [3.0, 5.0]], "{scene}");
    }
    sandbox.write("scene.toml", "[custom]\nsource = 'still.cl'\nbuffers.velocity.file = 'in.txt'");
    sandbox.write("in.txt", "x_velocity,y_velocity,z_velocity\n1,2,3\n");
    sandbox.ok("run scene.toml --steps 0 -o out --force");
    assert_eq!(sandbox.table("out/final.csv").column("vy"), [2.0]);
    sandbox.write("in.txt", "vx,vy_measured,vz\n1,2,3\n");
    sandbox.motes("check scene.toml").failed(2, &["vy_measured", "`columns`"]);
}
