//! Changing a run's schedule, its live keys and its device as it resumes.

use crate::support::{Sandbox, assert_near, farthest};

#[test]
fn snapshots_and_rows_follow_new_periods_and_keep_their_numbering() {
    let sandbox = Sandbox::new();
    sandbox.ok("run plummer -n 9 --dt 0.25 --until 1 --log-every 1 -o out");
    sandbox.ok("resume out --until 2 --every 0.5");
    sandbox.ok("resume out --until 4 --every 1.5 --log-every 0.75");
    sandbox.ok("resume out --until 4.5");
    assert_eq!(sandbox.table("out/times.csv").column("time"), [1.0, 1.5, 2.0, 3.0, 4.5]);
    assert_eq!(
        sandbox.table("out/diagnostics.csv").column("time"),
        [0.0, 1.0, 2.0, 2.25, 3.0, 3.75, 4.5]
    );
    assert_eq!(sandbox.text("out/snapshot-000004.csv"), sandbox.text("out/final.csv"));
}

#[test]
fn a_live_key_acts_from_the_resume_on_and_is_recorded() {
    let sandbox = Sandbox::new();
    // A drop in free fall, whose gravity is doubled half way: v = g t / 2 + 2 g t / 2.
    sandbox.write(
        "drop.toml",
        "[sph]\ndimensions = 2\nspacing = 0.05\ngravity = [0, 0, -1]\nsound_speed = 30
        fluid = [{ box = { min = [0.4, 0, 0.7], max = [0.6, 0, 0.9] } }]",
    );
    sandbox.ok("run drop.toml --until 0.1 -o out");
    sandbox.ok("resume out --until 0.15 --set sph.gravity.2=-2 --dt 0.0004");
    sandbox.ok("resume out --until 0.2");
    let speeds = sandbox.table("out/final.csv").column("vz");
    assert_near(speeds.iter().sum::<f64>() / 16.0, -0.3, 1e-3);
    assert!(sandbox.text("out/scene.toml").contains("# From time 0.1: sph.gravity.2=-2\n"));
}

#[test]
fn a_new_step_continues_the_same_orbit_with_either_integrator() {
    let sandbox = Sandbox::new();
    for integrator in ["leapfrog", "hermite"] {
        sandbox.ok(&format!("run figure-eight --set nbody.integrator={integrator} --dt 0.001 --steps 0 -o out --force"));
        let start = sandbox.table("out/final.csv").positions();
        sandbox.ok("resume out --until 3");
        sandbox.ok("resume out --until 6.32591398 --dt 0.0004");
        assert!(farthest(&sandbox.table("out/final.csv").positions(), &start) < 1e-4);
    }
}

#[test]
fn what_cannot_change_or_would_be_wrong_is_explained_and_touches_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("same.csv", "m,x,y,z\n1,0,0,0\n1,0,0,0\n1,1,0,0\n");
    let cases: &[(&str, &str, &[&str])] = &[
        ("plummer -n 9", "--set nbody.bodies.0.mass=2", &["cannot change", "nbody.softening"]),
        ("plummer -n 9", "--set nbody.softning=1", &["`softening`"]),
        ("plummer -n 9", "--seed 3", &["`seed` cannot change"]),
        ("plummer -n 9", "-n 20", &["-n cannot change"]),
        ("plummer -n 9", "--format vtu", &["keeps its --format"]),
        ("same.csv --set nbody.softening=0.1", "--set nbody.softening=0", &["same point"]),
        ("flock -n 9", "--set boids.min_speed=99", &["max_speed"]),
        ("dam-break -n 99", "--set sph.gravity=[0,0,-999]", &["sph.sound_speed"]),
        ("wave-tank -n 300", "--set sph.gravity=[0,0,-9]", &["decides how the run starts"]),
        ("heat -n 99", "--set custom.parameters.radius=0.1", &["decides how the run starts"]),
    ];
    for (scene, flags, words) in cases {
        sandbox.ok(&format!("run {scene} --steps 0 -o out --force"));
        sandbox.motes(&format!("resume out --steps 1 {flags}")).failed(2, words);
        assert!(sandbox.path("out/final.csv").exists());
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_run_returns_to_its_own_one_of_two_identical_devices() {
    let sandbox = Sandbox::new();
    let motes = |arguments: &str| {
        let mut command = sandbox.command(arguments);
        crate::support::outcome(command.env("POCL_DEVICES", "pthread pthread")).succeeded().out
    };
    let devices: Vec<serde_json::Value> = serde_json::from_str(&motes("devices --json")).unwrap();
    let twins = devices.iter().filter(|device| device["platform"] == "Portable Computing Language");
    let twins: Vec<_> = twins.map(|device| &device["index"]).collect();
    assert_eq!(twins.len(), 2);
    for index in twins {
        motes(&format!("run plummer -n 9 --steps 1 --device {index} -o out --force"));
        assert!(motes("resume out --steps 1").contains(&format!("(device {index})")));
    }
}

#[test]
fn snapshots_fall_at_exactly_the_listed_times_before_and_after_a_resumption() {
    let sandbox = Sandbox::new();
    sandbox.write("free.csv", "mass,x,y,z,vx\n1,0,0,0,2\n");
    let run = "run free.csv --set nbody.integrator=leapfrog --dt 0.25 -o out";
    sandbox.motes(&format!("{run} --at 2 --until 1")).failed(2, &["--at 2", "ends before"]);
    sandbox.motes(run).failed(2, &["--steps", "--until"]);
    sandbox.ok(&format!("{run} --at 0.7,0,0.3,5 --steps 4"));
    sandbox.ok("resume out --until 5.5");
    sandbox.motes("resume out --at 5.4").failed(2, &["already at time 5.5"]);
    sandbox.ok("resume out --at 5.6,6.01");
    let times = [0.0, 0.3, 0.7, 5.0, 5.6, 6.01];
    assert_eq!(sandbox.table("out/times.csv").column("time"), times);
    for (index, time) in times.into_iter().enumerate() {
        let snapshot = sandbox.table(&format!("out/snapshot-{index:06}.csv"));
        assert!((snapshot.column("x")[0] - 2.0 * time).abs() < 1e-12, "{time}");
    }
}
