//! Fountains against theory, through the public library.

use crate::support::{assert_near, distance, farthest, measure, start_toml};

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
        "[fountain]\nobstacle = [{ plane = {} }]\nemitter = [{ count = 1000, lifetime = 4, prewarm = false }]",
    );
    assert!(fountain.particles().unwrap().is_empty());
    fountain.run_until(1.0).unwrap();
    assert_eq!(measure(&fountain, "alive"), 250.0);
    fountain.run_until(9.0).unwrap();
    let drops = fountain.particles().unwrap();
    assert!(drops.len() == 1000 && drops.position.iter().all(|p| p[2] >= 0.0));
    assert_near(measure(&fountain, "top"), 100.0 / (2.0 * 9.81), 0.03);
}

fn alive_at(times: &[f64], dt: f64, keys: &str) -> Vec<f64> {
    let mut fountain =
        start_toml(&format!("time.dt = {dt}\n[[fountain.emitter]]\ncount = 60000\n{keys}"));
    times
        .iter()
        .map(|&time| fountain.run_until(time).map(|()| measure(&fountain, "alive")).unwrap())
        .collect()
}

#[test]
fn the_number_alive_is_what_theory_gives_at_three_time_steps() {
    // Lifetimes are uniform from 1 to 3. A stream's births are steady, so it fills as the integral of
    // the chance of survival. Two bursts share the slots, born at 0.25, 1.75, 3.25 and so on.
    let cases = [
        ("", [0.5, 2.0, 3.5], [0.25, 0.875, 1.0]),
        ("burst_interval = 1.5\ndelay = 0.25", [0.5, 2.0, 4.3], [0.5, 0.8125, 0.6]),
    ];
    for ((keys, times, parts), dt) in
        cases.iter().flat_map(|case| [0.1, 0.013, 0.002].map(|dt| (case, dt)))
    {
        let keys = format!("lifetime_variation = 0.5\nprewarm = false\n{keys}");
        for (alive, part) in alive_at(times, dt, &keys).into_iter().zip(parts) {
            assert_near(alive / (60_000.0 * part), 1.0, 0.01);
        }
    }
}

#[test]
fn dead_particles_are_not_exported_between_bursts() {
    let mut shell =
        start_toml("[[fountain.emitter]]\ncount = 100\nlifetime = 1\nburst_interval = 3");
    for (time, alive) in [(0.0, 100), (0.9, 100), (1.1, 0), (2.9, 0), (3.1, 100)] {
        shell.run_until(time).unwrap();
        assert_eq!(shell.particles().unwrap().len(), alive, "at {time}");
    }
}

#[test]
fn a_stream_has_no_shells_even_with_a_long_sub_interval() {
    let mut jet = start_toml(
        "time.dt = 0.5\n[fountain]\ngravity = [0, 0, 0]\nemitter = [{ count = 200, spread = 0, prewarm = false }]",
    );
    jet.step(7).unwrap();
    let mut heights: Vec<_> = jet.particles().unwrap().position.iter().map(|p| p[2]).collect();
    heights.sort_by(f64::total_cmp);
    heights.windows(2).for_each(|pair| assert_near(pair[1] - pair[0], 0.1, 1e-4));
}

#[test]
fn discs_and_spheres_are_filled_uniformly() {
    for (shape, mean_square, flatness) in [("disc", 2.0, 0.0), ("sphere", 2.4, 0.8)] {
        let places = start_toml(&format!(
            "[fountain]\ngravity = [0, 0, 0]\nemitter = [{{ shape = '{shape}', radius = 2, speed = 0, direction = [1, 0, 0] }}]"
        ));
        let places = places.particles().unwrap().position;
        let mean = |of: fn(&[f64; 3]) -> f64| places.iter().map(of).sum::<f64>() / 1e5;
        assert_near(mean(|&p| distance(p, [0.0; 3]).powi(2)), mean_square, 0.02);
        assert_near(mean(|p| p[0] * p[0]), flatness, 0.02);
    }
}

/// One particle, born at time 0, after `time`: its position and velocity.
fn one_drop(world: &str, emitter: &str, time: f64) -> [[f64; 3]; 2] {
    let mut drop = start_toml(&format!(
        "time.dt = 0.002\n[fountain]\n{world}\n[[fountain.emitter]]\ncount = 1\nspread = 0\nlifetime = 99\nburst_interval = 99\n{emitter}"
    ));
    drop.run_until(time).unwrap();
    let drop = drop.particles().unwrap();
    [drop.position[0], drop.velocity[0]]
}

#[test]
fn drag_brings_a_particle_to_the_airs_own_velocity() {
    let [_, v] = one_drop("drag = 5\nwind = [3, -1, 0]", "", 4.0);
    assert!(distance(v, [3.0, -1.0, -9.81 / 5.0]) < 1e-3);
    // At the core's edge the air turns at `speed`, so this is a quarter turn.
    let whirl = "gravity = [0, 0, 0]\ndrag = 2000\nvortex = [{ radius = 2, speed = 1 }]";
    let [p, _] = one_drop(whirl, "position = [2, 0, 0]\nspeed = 0", std::f64::consts::PI);
    assert!(distance(p, [0.0, 2.0, 0.0]) < 0.005, "{p:?}");
}

#[test]
fn a_bounce_has_its_restitution_and_friction_and_no_wall_is_too_thin() {
    let shapes = [
        "plane = { point = [1, 0, 0], normal = [-1, 0, 0] }",
        "box = { min = [1, -9, -9], max = [1.0001, 9, 9] }",
        "sphere = { center = [3, 0.75, 0], radius = 2 }",
        "cylinder = { start = [3, 0.75, -1], end = [3, 0.75, 1], radius = 2 }",
    ];
    for shape in shapes {
        let world = format!(
            "gravity = [0, 0, 0]\nobstacle = [{{ {shape}, restitution = 0.5, friction = 0.25 }}]"
        );
        // It arrives at (1, 0.75, 0) at (40, 30, 0), and the impulse across the surface is 60.
        let [_, v] = one_drop(&world, "direction = [4, 3, 0]\nspeed = 50", 0.05);
        assert!(distance(v, [-20.0, 15.0, 0.0]) < 1e-3, "{shape}: {v:?}");
    }
}
