//! Solids that move in a tank, against mechanics. Those that are in the air have a puddle far away.

use std::f64::consts::{PI, TAU};

use motes::Simulation;

use crate::support::{Sandbox, assert_near, measure, start_toml};

/// A 2-D tank 2 m square, in which the obstacle `it` has these keys and a pose gauge.
fn in_air(keys: &str, others: &str) -> String {
    format!(
        "[sph]\ndimensions = 2\nspacing = 0.05\nsound_speed = 40\ntank = {{ min = [-1, 0, 0], max = [1, 0, 2] }}
        fluid = [{{ box = {{ min = [-1, 0, 0], max = [-0.95, 0, 0.05] }} }}]\ngauge = [{{ name = 'R', pose = 'it' }}]
        [[sph.obstacle]]\nname = 'it'\n{keys}\n{others}"
    )
}

const BLOCK: &str = "box = { min = [-0.2, 0, 0.9], max = [0.2, 0, 1.1] }";

/// x, z and pitch.
fn pose_at(simulation: &mut Simulation, time: f64) -> [f64; 3] {
    simulation.run_until(time).unwrap();
    let read = simulation.gauges().unwrap();
    [0, 2, 4].map(|column| read[column].1)
}

#[test]
fn a_thrown_block_follows_a_parabola_along_its_free_axes_and_keeps_its_spin() {
    let keys = format!("{BLOCK}\ndensity = 500\nvelocity = [1, 0, 2]\nspin = [0, 100, 0]");
    for (free, expected) in [("", [0.3, 1.15855, 30.0]), ("free = ['z']", [0.0, 1.15855, 0.0])] {
        let pose = pose_at(&mut start_toml(&in_air(&keys, free)), 0.3);
        pose.into_iter().zip(expected).for_each(|(got, exact)| assert_near(got, exact, 2e-3));
    }
}

#[test]
fn a_hinged_bar_and_a_sprung_block_swing_at_their_natural_periods() {
    // The bar hangs from 0.4 m above its middle, and the block has 40 kg for each metre.
    let pendulum = TAU * ((0.4f64.powi(2) + (0.16 + 0.04) / 12.0) / (9.81 * 0.4)).sqrt();
    let hinge = "hinge = { point = [0, 0, 1.4] }\nspin = [0, 10, 0]";
    let spring = "free = ['x']\nvelocity = [0.1, 0, 0]\nspring = [{ from = [0, 0, 1], to = [0.8, 0, 1], stiffness = 4000 }]";
    for (keys, period, reach) in
        [(hinge, pendulum, -0.4 * 10f64.to_radians() * pendulum / TAU), (spring, TAU / 10.0, 0.01)]
    {
        let mut body = start_toml(&in_air(&format!("{BLOCK}\ndensity = 500\n{keys}"), ""));
        assert_near(pose_at(&mut body, period / 4.0)[0] / reach, 1.0, 0.01);
        assert_near(pose_at(&mut body, period / 2.0)[0] / reach, 0.0, 0.02);
    }
}

#[test]
fn a_line_that_starts_under_load_is_noted() {
    for (kind, length, expected) in [
        (
            "mooring",
            0.5,
            Some("mooring.0 starts stretched by 0.5 m, so it jolts the body with 50 N"),
        ),
        ("mooring", 1.0, None),
        ("mooring", 1.5, None),
        ("spring", 1.5, Some("spring.0 starts compressed by 0.5 m")),
    ] {
        let line = format!("from = [0, 0, 1], to = [1, 0, 1], length = {length}, stiffness = 100");
        let text = in_air(&format!("{BLOCK}\nmass = 40\n{kind} = [{{ {line} }}]"), "");
        let scene = motes::Scene::from_toml(&text).unwrap();
        let notes = Vec::from_iter(scene.notes()).join("\n");
        assert!(expected.map_or(!notes.contains("jolts"), |it| notes.contains(it)), "{notes}");
    }
}

#[test]
fn a_mooring_line_pulls_only_when_taut_or_by_its_weight() {
    let moored = |line: &str| {
        let keys =
            format!("{BLOCK}\nmass = 40\nfree = ['x']\nmooring = [{{ from = [0, 0, 1], {line} }}]");
        pose_at(&mut start_toml(&in_air(&keys, "")), 0.05)[0] * 2.0 * 40.0 / 0.05f64.powi(2)
    };
    assert_near(moored("to = [1, 0, 1], length = 1.2, stiffness = 100"), 0.0, 1e-9);
    assert_near(moored("to = [1, 0, 1], length = 0.5, stiffness = 100"), 50.0, 0.1);
    // A catenary whose horizontal pull is that of 2 m of it lifts √5 m to a height of 1 m, over a span of 2 acosh(1.5).
    let span = 3.0 - 5f64.sqrt() + 2.0 * 1.5f64.acosh();
    assert_near(
        moored(&format!("to = [{span}, 0, 0], length = 3, weight = 10, stiffness = 1e6")),
        20.0,
        0.1,
    );
}

#[test]
fn a_block_lands_on_another_and_slides_to_rest_by_coulombs_law() {
    let lower =
        "[[sph.obstacle]]\nbox = { min = [-0.3, 0, 0.01], max = [0.3, 0, 0.41] }\ndensity = 900";
    let [x, z, pitch] =
        pose_at(&mut start_toml(&in_air(&format!("{BLOCK}\ndensity = 500"), lower)), 0.8);
    assert!(x.abs() < 5e-3 && (z - 0.5).abs() < 5e-3 && pitch.abs() < 0.5, "{x} {z} {pitch}");

    let keys = "box = { min = [-0.2, 0, 0], max = [0.2, 0, 0.2] }\ndensity = 500\nvelocity = [1.5, 0, 0]\nfriction = 0.3";
    let [x, z, _] = pose_at(&mut start_toml(&in_air(keys, "")), 0.7);
    assert_near(x, 1.5 * 1.5 / (2.0 * 0.3 * 9.81), 0.01);
    assert_near(z, 0.1, 5e-3);
}

#[test]
fn a_solid_follows_its_table_or_its_sinusoid_and_is_exported_where_it_is() {
    let sandbox = Sandbox::new();
    sandbox.write("gate.csv", "t [ms];z [cm];pitch_deg\r\n0;100;0\r\n100;110;15\r\n200;120;30\r\n");
    let scene = in_air(&format!("{BLOCK}\nmotion = {{ file = 'gate.csv' }}"), "");
    sandbox.write("gate.toml", scene.replace("[sph]", "[sph]\nexport_surface = true"));
    sandbox.ok("run gate.toml --until 0.05 -o out");
    std::fs::remove_dir_all(sandbox.path("out/inputs")).unwrap();
    sandbox.ok("resume out --until 0.3");
    let last = |name| sandbox.table("out/gauges.csv").column(name).pop().unwrap();
    assert_near(last("R_z"), 1.2, 1e-5);
    assert_near(last("R_pitch"), 30.0, 1e-4);
    assert!(
        sandbox.path("out/final.surface.stl").exists()
            && sandbox.path("out/final.solids.stl").exists()
    );

    let swing =
        "motion = { amplitude = [0.1, 0, 0], angle = [0, 90, 0], period = 1, pivot = [0, 0, 0.8] }";
    let mut body = start_toml(&in_air(&format!("{BLOCK}\n{swing}"), "").replace("= 40", "= 99"));
    let [x, z, _] = pose_at(&mut body, 1.0 / 12.0);
    assert_near(x, 0.05 + 0.2 * (PI / 4.0).sin(), 1e-5);
    assert_near(z, 0.8 + 0.2 * (PI / 4.0).cos(), 1e-5);
    let solids = body.solids().unwrap();
    let top = solids.as_flattened().iter().map(|at| at[2]).filter(|&z| z < 1.9).fold(0.0, f64::max);
    assert_near(top, z + 0.3 * (PI / 4.0).sin(), 1e-5);

    for (table, words) in [
        ("time,z\n0,0\n0,1\n", "must increase"),
        ("time,heave\n0,0\n", "one of x, y, z"),
        ("time,y\n0,0\n1,1\n", "2-D"),
    ] {
        sandbox.write("gate.csv", table);
        sandbox.motes("check gate.toml").failed(2, &[words]);
    }
}

#[test]
fn water_in_a_tank_that_is_slowly_tilted_stays_level() {
    let mut tank = start_toml(
        "[sph]\ndimensions = 2\nspacing = 0.02\ntank = { min = [-0.2, 0, 0], max = [0.2, 0, 0.3] }
        motion = { angle = [0, 10, 0], period = 12, ease = 0.5 }\nfluid = [{ box = { min = [-0.2, 0, 0], max = [0.2, 0, 0.16] } }]
        gauge = [{ name = 'a', level = [-0.1, 0, 0] }, { name = 'b', level = [0.1, 0, 0] }]",
    );
    tank.run_until(3.0).unwrap();
    let levels = tank.gauges().unwrap();
    assert_near((levels[1].1 - levels[0].1) / 0.2, 10f64.to_radians().tan(), 0.015);
}

#[test]
fn sheets_and_thin_plates_hold_water_back() {
    let sandbox = Sandbox::new();
    let corners =
        |x: f64| format!("v {x} -1 -1\nv {x} 1 -1\nv {} 1 1\nv {} -1 1\n", x + 0.2, x + 0.2);
    sandbox.write("sheet.obj", corners(0.3) + "f 1 2 3 4\n");
    let sides = "f 1 2 3 4\nf 8 7 6 5\nf 1 5 6 2\nf 2 6 7 3\nf 3 7 8 4\nf 4 8 5 1\n";
    sandbox.write("plate.obj", corners(0.3) + &corners(0.301) + sides);
    for (mesh, said) in [
        ("'sheet.obj'", "not closed"),
        ("'sheet.obj', sheet = true", "thickened"),
        ("'plate.obj'", "thickened"),
    ] {
        sandbox.write(
            "dam.toml",
            format!("[sph]\ndimensions = 2\nspacing = 0.02\nfluid = [{{ box = {{ min = [0, 0, 0], max = [0.4, 0, 0.4] }} }}]\nobstacle = [{{ mesh = {mesh} }}]"),
        );
        let err = sandbox.ok("run dam.toml --until 0.5 -o out --force").err;
        assert!(err.contains(said) && err.contains("warning") == (said == "not closed"), "{err}");
        let water = sandbox.table("out/final.csv").positions();
        assert!(water.len() > 370 && water.iter().all(|[x, _, z]| *x < 0.4 + 0.1 * z), "{mesh}");
    }
}

#[test]
fn a_bed_from_points_or_from_a_map_leaves_the_water_above_it() {
    let sandbox = Sandbox::new();
    sandbox.write("points.xyz", "0.0 0 0.1\n1 0 0.3\n0 1 0.1\n1 1 0.3\n0.4 0.5 0.18\n");
    sandbox.write("profile.csv", "x [cm],z [cm]\n0,10\n100,30\n");
    sandbox.write("map.csv", "0.1,0.2,0.3\n0.1,0.2,0.3\n");
    for bed in [
        "'points.xyz'",
        "'profile.csv'",
        "'map.csv', extent = { min = [0, 0, 0], max = [1, 1, 1] }",
    ] {
        let pond = "fluid = [{ box = { min = [0, 0, 0], max = [1, 0, 0.5] } }]";
        sandbox.write(
            "lake.toml",
            format!(
                "[sph]\ndimensions = 2\nspacing = 0.05\n{pond}\nobstacle = [{{ bed = {bed} }}]"
            ),
        );
        sandbox.ok("run lake.toml --steps 0 -o out --force");
        assert_near(sandbox.table("out/final.csv").column("mass").iter().sum(), 300.0, 0.5);
        sandbox.ok("resume out --steps 1");
    }
}

#[test]
fn liquid_from_a_file_is_the_liquid_that_was_written() {
    let sandbox = Sandbox::new();
    let tank =
        |fluid: &str| format!("[sph]\ndimensions = 2\nspacing = 0.05\nfluid = [{{ {fluid} }}]");
    sandbox.write("first.toml", tank("box = { min = [0, 0, 0], max = [0.42, 0, 0.5] }"));
    sandbox.write("second.toml", tank("file = 'first/final.csv'"));
    sandbox.ok("run first.toml --until 0.1 -o first");
    sandbox.ok("run second.toml --steps 0 -o second");
    let [first, second] = ["first", "second"].map(|run| sandbox.table(&format!("{run}/final.csv")));
    for name in ["x", "z", "mass", "density"] {
        first
            .column(name)
            .into_iter()
            .zip(second.column(name))
            .for_each(|(a, b)| assert_near(a, b, 1e-4));
    }
    sandbox.motes("check second.toml -n 50").failed(2, &["from a file"]);
}

#[test]
fn a_jet_pours_its_discharge_times_its_factor_until_there_is_no_room() {
    let sandbox = Sandbox::new();
    sandbox.write("tap.csv", "time,factor\n0,0\n0.4,2\n");
    let scene = "[sph]\nspacing = 0.04\nsmoothing = 1.5
        inlet = [{ disc = { center = [0.5, 0.5, 0.7], radius = 0.1 }, velocity = [0.3, 0, -0.4], file = 'tap.csv' }]";
    sandbox.write("jet.toml", scene);
    let mut jet = crate::support::start(&motes::Scene::load(sandbox.path("jet.toml")).unwrap());
    jet.run_until(0.9).unwrap();
    let layer = PI * 0.01 * 0.04;
    assert_near(measure(&jet, "inflow"), PI * 0.01 * 0.5 * (0.4 + 1.0), layer / 2.0);
    let water = jet.particles().unwrap();
    assert_near(water.mass.iter().sum(), 1000.0 * measure(&jet, "inflow"), 1e-9);
    assert!(water.id.iter().copied().eq(0..water.len() as u32));
    sandbox.motes("run jet.toml --until 1 --set sph.capacity=30").failed(2, &["sph.capacity"]);
    let summary = sandbox.ok("run jet.toml --until 0.4 --json -o out").out;
    let summary: serde_json::Value = serde_json::from_str(&summary).unwrap();
    assert_eq!(summary["particles"], sandbox.table("out/final.csv").column("x").len());
}

#[test]
fn a_log_that_a_stream_rolls_along_its_bed_resumes_exactly() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "stream.toml",
        "time.substeps = 10\n[sph]\ndimensions = 2\nspacing = 0.025\ntank = { min = [0, 0, 0], max = [0.8, 0, 0.4] }
        fluid = [{ box = { min = [0, 0, 0], max = [0.8, 0, 0.2] }, velocity = [0.8, 0, 0] }]
        inlet = [{ face = 'x-min', velocity = [0.8, 0, 0], depth = 0.2 }]\noutlet = [{ face = 'x-max', depth = 0.2 }]
        obstacle = [{ name = 'log', sphere = { center = [0.3, 0, 0.07], radius = 0.06 }, density = 3000 }]
        gauge = [{ name = 'R', pose = 'log' }]",
    );
    sandbox.ok("run stream.toml --steps 60 -o whole");
    sandbox.ok("run stream.toml --steps 37 --log-every 0.001 -o parts");
    sandbox.ok("resume parts --steps 23");
    assert!(sandbox.text("whole/final.csv") == sandbox.text("parts/final.csv"));
    let last =
        |file: &str, name| sandbox.table(&format!("parts/{file}.csv")).column(name).pop().unwrap();
    assert_near(last("gauges", "R_z"), 0.06, 2e-3);
    assert!(last("gauges", "R_pitch") > 0.0 && last("diagnostics", "outflow") > 0.0);
}

#[test]
fn slow_water_and_a_slow_block_keep_their_speed_far_from_the_middle_of_a_long_tank() {
    // A sub-interval takes them 0.1 µm, where single precision has steps of 2 µm.
    let scene = "time.dt = 1e-4\n[sph]\ndimensions = 2\nspacing = 0.05\nsound_speed = 40\ngravity = [0, 0, 0]
        tank = { min = [-20, 0, 0], max = [20, 0, 1] }\ngauge = [{ name = 'R', pose = 'it' }]
        fluid = [{ box = { min = [18, 0, 0.4], max = [18.2, 0, 0.6] }, velocity = [0.001, 0, 0] }]
        obstacle = [{ name = 'it', box = { min = [-18.2, 0, 0.4], max = [-17.8, 0, 0.6] }, density = 500, velocity = [0.001, 0, 0] }]";
    let mut simulation = start_toml(scene);
    let places = |simulation: &mut Simulation, time| {
        let block = pose_at(simulation, time)[0];
        [block, simulation.particles().unwrap().position[0][0]]
    };
    let (before, after) = (places(&mut simulation, 0.0), places(&mut simulation, 0.2));
    before
        .into_iter()
        .zip(after)
        .for_each(|(from, to)| assert!((to - from - 2e-4).abs() < 1e-5, "{from} {to}"));
}
