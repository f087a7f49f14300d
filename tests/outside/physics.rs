//! The fountain and boids against theory, through the public library.

use motes::Scene;

use crate::support::{assert_near, distance, farthest, measure, start, start_toml};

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
fn vicseks_order_falls_with_noise_as_in_an_independent_implementation() {
    for (noise, expected) in [(0.5, 0.986), (2.0, 0.785), (5.0, 0.062)] {
        let overrides = motes::Overrides::default()
            .count(400)
            .set("boids.noise", noise)
            .set("time.substeps", 10);
        let mut flock = start(&Scene::load_with("vicsek", &overrides).unwrap());
        flock.step(100).unwrap();
        let order =
            (0..300).map(|_| flock.step(1).map(|()| measure(&flock, "polarisation")).unwrap());
        assert_near(order.sum::<f64>() / 300.0, expected, 0.025);
    }
}
