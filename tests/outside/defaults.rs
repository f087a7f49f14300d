//! What Motes chooses for a scene must suit it, or come with a warning that says what to set.

use std::f64::consts::{PI, TAU};

use motes::{Overrides, Particles, Scene};

use crate::support::{Sandbox, assert_near, distance, farthest, measure, start, start_toml};

/// A scene's notes and warnings, as one text.
fn said_of(text: &str) -> String {
    Scene::from_toml(text).unwrap().notes().collect::<Vec<_>>().join("\n")
}

/// One of the keys that a scene resolves to.
fn chosen(text: &str, table: &str, key: &str) -> toml::Value {
    let resolved = Scene::from_toml(text).unwrap().to_toml().unwrap();
    resolved.parse::<toml::Table>().unwrap()[table][key].clone()
}

/// The kinetic energy about the mean velocity and the softened sum over pairs, of equal masses.
fn internal_energy(bodies: &Particles, count: usize, g: f64, softening: f64) -> f64 {
    let (mass, x, v) = (bodies.mass[0], &bodies.position[..count], &bodies.velocity[..count]);
    let mean = [0, 1, 2].map(|axis| v.iter().map(|v| v[axis]).sum::<f64>() / count as f64);
    let pairs = (0..count).flat_map(|a| (0..a).map(move |b| distance(x[a], x[b]).hypot(softening)));
    v.iter().map(|&v| mass * distance(v, mean).powi(2) / 2.0).sum::<f64>()
        - g * mass * mass * pairs.map(f64::recip).sum::<f64>()
}

#[test]
fn a_comet_returns_to_aphelion_about_a_body_or_a_fixed_mass_with_no_integrator_named() {
    // With G M = 1, a = 1 and e = 0.97, aphelion is at 1.97 and the period is 2π.
    let comet = format!(
        "{{ mass = 0, position = [1.97, 0, 0], velocity = [0, {}, 0] }}",
        (0.03f64 / 1.97).sqrt()
    );
    for scene in [
        format!("nbody.bodies = [{comet}, {{}}]"),
        format!("[nbody]\npotential = [{{ model = 'point-mass', mass = 1 }}]\nbodies = [{comet}]"),
    ] {
        let mut system = start_toml(&scene);
        system.run_until(TAU).unwrap();
        assert!(
            distance(system.particles().unwrap().position[0], [1.97, 0.0, 0.0]) < 1e-6,
            "{scene}"
        );
    }
    let said = said_of(&format!("time.dt = 0.01\nnbody.bodies = [{comet}, {{}}]"));
    assert!(said.contains("within 0.03 of") && said.contains("nbody.integrator=auto"), "{said}");
}

#[test]
fn leapfrog_stays_for_quiet_orbits_and_crossing_ones_get_the_map_or_a_warning() {
    let planets = |orbit: &str, more: &str| {
        format!(
            "[nbody]\n{more}\nbodies = [{{}}, {{ mass = 1e-3, orbit = {{}} }}, {{ mass = 0, orbit = {{ mean_anomaly = 150, {orbit} }} }}]"
        )
    };
    let (apart, crossing) = ("semi_major_axis = 2", "semi_major_axis = 1.1, eccentricity = 0.2");
    assert_eq!(chosen(&planets(apart, ""), "nbody", "integrator").as_str(), Some("leapfrog"));
    assert!(!said_of(&planets(apart, "")).contains("too long"));
    assert_eq!(
        chosen(&planets(crossing, ""), "nbody", "integrator").as_str(),
        Some("wisdom-holman")
    );
    assert!(said_of(&planets(crossing, "integrator = 'leapfrog'")).contains("orbits that cross"));
    assert!(!said_of(&(planets(crossing, "") + "\n[time]\ndt = 1e-4")).contains("too long"));
}

#[test]
fn stable_orbits_that_only_seem_to_cross_keep_leapfrog_and_get_no_warning() {
    for others in [
        "{ mass = 1e-3, orbit = {} }, { mass = 0, orbit = { mean_anomaly = 60 } }",
        // A binary that drifts at 0.707, and a planet on a circle of radius 6 round it.
        "{ position = [1, 0, 0], velocity = [0, 1.414, 0] }, { mass = 1e-3, position = [6.5, 0, 0], velocity = [0, 1.284, 0] }",
    ] {
        let scene = format!("nbody.bodies = [{{}}, {others}]");
        assert_eq!(chosen(&scene, "nbody", "integrator").as_str(), Some("leapfrog"), "{others}");
        assert!(!said_of(&scene).contains("too long"), "{others}");
    }
}

#[test]
fn a_negligible_softening_or_a_hidden_group_does_not_set_the_step() {
    for bodies in ["[{}, { mass = 3e-6, orbit = {} }]", "[{ model = 'plummer', count = 500 }]"] {
        let step = |softening| {
            chosen(&format!("[nbody]\nsoftening = {softening}\nbodies = {bodies}"), "time", "dt")
        };
        assert_eq!(step("1e-6"), step("0"));
    }
    let end = |size| {
        let tracers = format!(
            "{{ model = 'plummer', count = 300, mass = 0, position = [40, 0, 0], velocity = [90, 0, 0], size = {size} }}"
        );
        let mut both = start_toml(&format!(
            "nbody.bodies = [{{ model = 'plummer', count = 100 }}, {tracers}]"
        ));
        both.step(3).and_then(|()| both.particles()).unwrap()
    };
    assert!(end(0) == end(1));
}

#[test]
fn a_cluster_in_fast_motion_is_the_cluster_at_rest_in_another_frame() {
    let sandbox = Sandbox::new();
    let run = |speed: f64, flags: &str| {
        sandbox.write(
            "s.toml",
            format!(
                "nbody.bodies = [{{ model = 'plummer', count = 200, velocity = [{speed}, 0, 0] }}]"
            ),
        );
        sandbox.ok(&format!("run s.toml --until 1 {flags} -o out --force"));
        let outcome = sandbox.ok("resume out --until 2");
        let places = sandbox.table("out/final.csv").positions();
        let log = sandbox.table("out/diagnostics.csv");
        let last = ["step", "kinetic", "virial_ratio"].map(|name| log.column(name).pop().unwrap());
        (
            places.into_iter().map(|[x, y, z]| [x - 2.0 * speed, y, z]).collect::<Vec<_>>(),
            last,
            outcome.err,
        )
    };
    let ((resting, at_rest, _), (moving, in_motion, _)) = (run(0.0, ""), run(3e4, ""));
    assert!(farthest(&resting, &moving) < 1e-4);
    assert_eq!(at_rest[0], in_motion[0]);
    assert_near(in_motion[1] - 3e4 * 3e4 / 2.0, at_rest[1], 1e-2);
    assert_near(in_motion[2], at_rest[2], 1e-4);
    assert!(run(3e4, "--dt 1 --set nbody.softening=0.02").2.contains("energy drifted"));
}

#[test]
fn a_moving_systems_momenta_are_given_about_the_scenes_origin() {
    let mut pair = start_toml(
        "nbody.bodies = [
            { mass = 2, position = [0, 3, 0], velocity = [100, 0, 0] },
            { mass = 2, position = [1, 3, 0], velocity = [100, 2, 0] },
        ]",
    );
    pair.run_until(PI).unwrap();
    for (name, exact) in
        [("momentum_x", 400.0), ("angular_momentum_z", 4.0 - 1200.0), ("energy", 20_000.0)]
    {
        assert_near(measure(&pair, name), exact, 1e-3);
    }
}

#[test]
fn a_small_cluster_on_a_large_orbit_keeps_its_internal_energy() {
    let cluster = "{ model = 'plummer', count = 300, cutoff = 5, position = [3e4, 0, 0], velocity = [0, 100, 0] }";
    for scene in [
        format!(
            "[nbody]\nbodies = [{cluster}]\npotential = [{{ model = 'point-mass', mass = 3e8 }}]"
        ),
        format!("[nbody]\nbodies = [{cluster}, {{ mass = 3e8 }}]"),
    ] {
        let softening = chosen(&scene, "nbody", "softening").as_float().unwrap();
        // The cluster's own crossing time is about 3, and it moves by its radius in 0.01.
        assert!(chosen(&scene, "time", "dt").as_float().unwrap() > 0.02);
        let mut orbiting = start_toml(&scene);
        let before = internal_energy(&orbiting.particles().unwrap(), 300, 1.0, softening);
        orbiting.run_until(300.0).unwrap();
        assert_near(
            internal_energy(&orbiting.particles().unwrap(), 300, 1.0, softening) / before,
            1.0,
            5e-3,
        );
        assert_eq!(orbiting.warnings().count(), 0);
        let single = start_toml(&format!("{scene}\nprecision = 'single'"));
        assert!(single.warnings().any(|warning| warning.contains("nbody.precision=double")));
    }
}

#[test]
fn a_hard_binary_is_followed_or_else_named_before_the_run() {
    let sandbox = Sandbox::new();
    sandbox.ok("run plummer -n 400 --steps 0 -o stars");
    let stars = sandbox.table("stars/final.csv");
    let rows: String = stars
        .rows
        .iter()
        .map(|row| row.iter().skip(1).take(7).collect::<Vec<_>>().join(",") + "\n")
        .collect();
    // Two stars like the others, on a circle 1e-4 across.
    sandbox.write(
        "in.csv",
        format!(
            "x,y,z,vx,vy,vz,m\n{rows}0.5,0,0,0,3.5355,0,0.0025\n0.5001,0,0,0,-3.5355,0,0.0025\n"
        ),
    );
    for (flags, harm) in [("", "unbinds"), ("--set nbody.softening=0", "too long")] {
        let followed = sandbox.ok(&format!("check in.csv {flags}"));
        assert!(
            followed.out.contains("individual") && !followed.err.contains("warning"),
            "{}",
            followed.out
        );
        let said = sandbox.ok(&format!("check in.csv --set nbody.integrator=leapfrog {flags}")).err;
        assert!(
            said.contains("warning: bodies 400 and 401 are a hard binary") && said.contains(harm),
            "{said}"
        );
    }
    assert!(!sandbox.ok("check stars/final.csv").err.contains("warning"));
    let at_rest = "0.5,0,0,0,0,0,0.0025\n0.5001,0,0,0,0,0,0.0025";
    sandbox.write("in.csv", format!("x,y,z,vx,vy,vz,m\n{rows}{at_rest}"));
    assert!(!sandbox.ok("check in.csv").err.contains("binary"));
}

#[test]
fn bodies_that_fill_a_periodic_box_are_pointed_out() {
    let sandbox = Sandbox::new();
    let rows: String =
        (0..729).map(|k| format!("1,{},{},{}\n", k % 9, k / 9 % 9, k / 81)).collect();
    sandbox.write("box.csv", format!("m,x,y,z\n{rows}"));
    assert!(sandbox.ok("check box.csv").err.contains("Unless nbody.box gives its side"));
    sandbox.ok("run cold-collapse -n 729 --steps 0 -o ball");
    assert!(!sandbox.ok("check ball/final.csv").err.contains("periodic"));
}

#[test]
fn a_gentle_slope_does_not_set_the_speed_of_sound() {
    let channel = "[sph]
        dimensions = 2
        spacing = 0.05
        periodic = [true, false, false]
        walls = 'no-slip'
        gravity = [0.005, 0, -10]
        viscosity = 1e-6
        fluid = [{ box = { min = [0, 0, 0], max = [1, 0, 0.45] } }]";
    // Ten times the speed of a fall through the water's depth.
    assert_eq!(chosen(channel, "sph", "sound_speed").as_float(), Some(30.0));
    assert!(said_of(channel).contains("about 600 s"));
}

#[test]
fn a_step_that_jumps_over_what_a_particle_should_feel_is_warned_of() {
    for (name, dt) in [("flock", 5.0), ("tornado", 0.5)] {
        let scene =
            Scene::load_with(name, &Overrides::default().count(50).set("time.dt", dt)).unwrap();
        assert!(start(&scene).warnings().any(|warning| warning.contains("--dt")), "{name}");
    }
}
