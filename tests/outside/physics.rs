//! Each family against theory, through the public library.

use std::f64::consts::TAU;

use motes::{Overrides, Scene};

use crate::support::{assert_near, distance, farthest, measure, start, start_toml};

#[test]
fn a_binary_of_unequal_masses_follows_keplers_circle() {
    // G M = 4 and the separation is 1, so the angular speed is 2.
    let mut binary = start_toml(
        "time.dt = 0.001
        [nbody]
        G = 0.5
        bodies = [
            { mass = 6, position = [-0.25, 0, 0], velocity = [0, -0.5, 0] },
            { mass = 2, position = [0.75, 0, 0], velocity = [0, 1.5, 0] },
        ]",
    );
    binary.run_until(TAU / 8.0).unwrap();
    let expected = [[0.0, -0.25, 0.0], [0.0, 0.75, 0.0]];
    assert!(farthest(&binary.particles().unwrap().position, &expected) < 1e-5);
    assert_near(measure(&binary, "energy"), -3.0, 1e-4);
    assert_near(measure(&binary, "angular_momentum_z"), 3.0, 1e-4);
}

#[test]
fn the_plummer_scene_is_in_henon_units_and_stays_in_equilibrium() {
    let overrides = Overrides::default().count(4000).set("time.dt", 0.02);
    let mut cluster = start(&Scene::load_with("plummer", &overrides).unwrap());
    let energy = measure(&cluster, "energy");
    assert_near(energy, -0.25, 0.015);
    cluster.run_until(2.0).unwrap();
    assert_near(measure(&cluster, "energy"), energy, 2e-4);
    assert_near(measure(&cluster, "kinetic") / measure(&cluster, "potential"), -0.5, 0.02);
    assert_near(measure(&cluster, "momentum_x"), 0.0, 1e-6);
}

#[test]
fn the_galaxy_starts_in_balance_and_turns_anticlockwise() {
    let galaxy =
        start(&Scene::load("galaxy").unwrap().with_count(16_000).unwrap()).particles().unwrap();
    let [ax, ay, az, group] = ["ax", "ay", "az", "group"].map(|name| galaxy.column(name).unwrap());
    // The virial theorem holds for each group by itself: the sum of v² equals that of -r·a.
    for wanted in [0.0, 1.0, 2.0] {
        let (mut motion, mut pull, mut spin, mut count) = (0.0, 0.0, 0.0, 0.0);
        for k in (0..galaxy.len()).filter(|&k| group[k] == wanted) {
            let ([x, y, z], v) = (galaxy.position[k], galaxy.velocity[k]);
            motion += distance(v, [0.0; 3]).powi(2);
            pull -= x * ax[k] + y * ay[k] + z * az[k];
            spin += f64::from(x * v[1] > y * v[0]);
            count += 1.0;
        }
        assert_near(motion / pull, 1.0, 0.08);
        assert_near(spin / count, if wanted == 0.0 { 1.0 } else { 0.5 }, 0.05);
    }
}

#[test]
fn a_drop_with_drag_follows_the_closed_form_whatever_the_sub_interval() {
    for dt in [0.3, 0.001] {
        let mut fountain = start_toml(&format!(
            "time.dt = {dt}
            [fountain]
            drag = 0.7
            emitter = [{{ position = [1, 2, 3], direction = [3, 0, 4], speed = 10, spread = 0, count = 50 }}]"
        ));
        fountain.run_until(2.5).unwrap();
        let drops = fountain.particles().unwrap();
        let ages = drops.column("age").unwrap();
        let (k, terminal) = (0.7, -9.81 / 0.7);
        let expected = ages.iter().map(|&t| {
            let reach = (1.0 - f64::exp(-k * t)) / k;
            [1.0 + 6.0 * reach, 2.0, 3.0 + terminal * t + (8.0 - terminal) * reach]
        });
        assert!(farthest(&drops.position, &expected.collect::<Vec<_>>()) < 1e-3);
        assert_near(ages.iter().sum::<f64>() / 50.0, 1.0, 0.021);
    }
}

#[test]
fn a_cold_fountain_fills_at_its_rate_and_nothing_falls_through_the_floor() {
    let mut fountain = start_toml(
        "[fountain]\nfloor = {}\nemitter = [{ count = 1000, lifetime = 4, prewarm = false }]",
    );
    assert!(fountain.particles().unwrap().is_empty());
    fountain.run_until(1.0).unwrap();
    assert_eq!(measure(&fountain, "alive"), 250.0);
    fountain.run_until(9.0).unwrap();
    let drops = fountain.particles().unwrap();
    assert!(drops.len() == 1000 && drops.position.iter().all(|p| p[2] >= 0.0));
    assert_near(measure(&fountain, "top"), 100.0 / (2.0 * 9.81), 0.03);
}

#[test]
fn a_flock_keeps_its_density_at_any_count_and_lines_up_within_its_speed_limits() {
    let flock = Scene::load("flock").unwrap();
    assert_near(measure(&start(&flock.with_count(20_000).unwrap()), "mean_neighbours"), 32.0, 0.3);
    let mut small = start(&flock.with_count(500).unwrap());
    assert_near(measure(&small, "mean_neighbours"), 32.0, 1.0);
    assert!(measure(&small, "polarisation") < 0.15);
    small.run_until(60.0).unwrap();
    assert!(measure(&small, "polarisation") > 0.8);
    let speeds = small.particles().unwrap().velocity.into_iter().map(|v| distance(v, [0.0; 3]));
    assert!(speeds.into_iter().all(|speed| (0.4999..1.5001).contains(&speed)));
}

#[test]
fn still_water_keeps_its_hydrostatic_pressure() {
    let mut pond = start_toml(
        "[sph]
        dimensions = 2
        spacing = 0.02
        tank = { min = [0, 0, 0], max = [0.41, 0, 0.5] }
        fluid = [{ box = { min = [0, 0, 0], max = [0.41, 0, 0.3] } }]",
    );
    pond.run_until(1.0).unwrap();
    let water = pond.particles().unwrap();
    assert_near(water.mass.iter().sum(), 1000.0 * 0.41 * 0.3, 1e-6);
    for (position, &pressure) in water.position.iter().zip(water.column("pressure").unwrap()) {
        assert_near(pressure, 9810.0 * (0.3 - position[2]), 0.03 * 9810.0 * 0.3);
    }
}

#[test]
fn a_breaking_dam_loses_no_water_and_gains_no_energy() {
    let mut dam = start(&Scene::load("dam-break").unwrap().with_count(1000).unwrap());
    let mut energy = measure(&dam, "energy");
    for tenths in 1..=10 {
        dam.run_until(f64::from(tenths) / 10.0).unwrap();
        let now = measure(&dam, "energy");
        assert!(now < 1.005 * energy, "{now} after {energy}");
        // Joukowsky's water hammer for Ritter's front, 2 √(g H), at a sound speed of 10 √(2 g H).
        assert!(measure(&dam, "max_density_error") < 0.1 * 2f64.sqrt());
        energy = now;
    }
    assert_eq!(measure(&dam, "lost"), 0.0);
    assert!(dam.particles().unwrap().position.iter().any(|p| p[0] > 1.5));
}

#[test]
fn water_thrown_over_the_rim_is_counted_as_spilled() {
    let mut splash = start_toml(
        "[sph]
        dimensions = 2
        spacing = 0.05
        fluid = [{ box = { min = [0.7, 0, 1.5], max = [0.9, 0, 1.7] }, velocity = [3, 0, 0] }]",
    );
    splash.run_until(0.2).unwrap();
    assert_eq!(["lost", "spilled", "leaked"].map(|name| measure(&splash, name)), [16.0, 16.0, 0.0]);
    assert!(splash.particles().unwrap().is_empty());
}
