//! Flocks against theory and published results, through the public library.

use motes::{Overrides, Scene, Simulation};

use crate::support::{Sandbox, assert_near, distance, measure, start, start_toml};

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

/// The mean of a diagnostic over this many steps.
fn mean_over(steps: u32, flock: &mut Simulation, name: &str) -> f64 {
    let values = (0..steps).map(|_| flock.step(1).map(|()| measure(flock, name)).unwrap());
    values.sum::<f64>() / f64::from(steps)
}

fn vicsek(overrides: Overrides) -> Simulation {
    let overrides = overrides.count(400).set("time.substeps", 10);
    let mut flock = start(&Scene::load_with("vicsek", &overrides).unwrap());
    flock.step(100).unwrap();
    flock
}

#[test]
fn vicseks_order_falls_with_noise_as_in_an_independent_implementation() {
    for (noise, expected) in [(0.5, 0.986), (2.0, 0.785), (5.0, 0.062)] {
        let mut flock = vicsek(Overrides::default().set("boids.noise", noise));
        assert_near(mean_over(300, &mut flock, "polarisation"), expected, 0.025);
    }
}

#[test]
fn vectorial_noise_matches_its_mean_field_when_everyone_sees_everyone() {
    // The order p solves p = <(p + eta cos a) / |(p + eta cos a, eta sin a)|> over the angle a.
    let eta = 0.5;
    let order = (0..50).fold(1.0, |p: f64, _| {
        let angles = (0..1000).map(|k| f64::from(k) * std::f64::consts::TAU / 1000.0);
        angles.map(|a| (eta * a.sin()).atan2(p + eta * a.cos()).cos()).sum::<f64>() / 1000.0
    });
    let settings =
        Overrides::default().set("boids.noise_kind", "vectorial").set("boids.radius", 20);
    let mut flock = vicsek(settings.set("boids.noise", eta));
    assert_near(mean_over(20, &mut flock, "polarisation"), order, 0.005);
}

#[test]
fn widening_couzins_orientation_zone_gives_a_swarm_then_a_mill_then_parallel_flight() {
    // The paper's own values, with an attraction zone 14 wide.
    let orders = |orientation: f64| {
        let mut school = start_toml(&format!(
            "time = {{ dt = 0.1, substeps = 10 }}
            [boids]
            model = 'couzin'
            count = 100
            boundary = 'open'
            domain = {{ min = [0, 0, 0], max = [10, 10, 10] }}
            speed = 3
            noise = 0.2
            repulsion_radius = 1
            orientation_radius = {orientation}
            radius = {}",
            orientation + 14.0
        ));
        school.step(150).unwrap();
        ["polarisation", "milling"].map(|name| mean_over(40, &mut school, name))
    };
    let [swarm, mill, parallel] = [1.0, 2.0, 8.0].map(orders);
    assert!(swarm[0] < 0.35 && swarm[1] < 0.35, "{swarm:?}");
    assert!(mill[0] < 0.35 && mill[1] > 0.65, "{mill:?}");
    assert!(parallel[0] > 0.65 && parallel[1] < 0.35, "{parallel:?}");
}

fn listed(rows: impl Iterator<Item = [f64; 6]>, keys: &str) -> Simulation {
    let sandbox = Sandbox::new();
    let rows = rows.map(|row| row.map(|value| value.to_string()).join(",") + "\n");
    sandbox.write("in.csv", format!("x,y,z,vx,vy,vz\n{}", rows.collect::<String>()));
    sandbox.write("flock.toml", format!("[boids]\nfile = 'in.csv'\n{keys}"));
    start(&Scene::load(sandbox.path("flock.toml")).unwrap())
}

#[test]
fn a_ring_mills_perfectly_even_across_a_periodic_corner() {
    let ring = (0..60).map(|k| f64::from(k) * std::f64::consts::TAU / 60.0);
    let flock =
        listed(ring.map(|a| [3.0 * a.cos(), 3.0 * a.sin(), 0.0, -a.sin(), a.cos(), 0.0]), "");
    assert_near(measure(&flock, "milling"), 1.0, 1e-5);
    assert_near(measure(&flock, "polarisation"), 0.0, 1e-5);
}

#[test]
fn neighbours_are_counted_once_in_one_cell_in_a_tiny_box_and_beside_far_strays() {
    let huddle = || (0..50).map(|k| [0.3 + f64::from(k) * 1e-3, 0.3, 0.3, 1.0, 0.0, 0.0]);
    for keys in ["", "domain = { min = [0, 0, 0], max = [0.7, 1.9, 2.5] }", "boundary = 'walls'"] {
        assert_eq!(measure(&listed(huddle(), keys), "mean_neighbours"), 49.0);
    }
    let strays = [1e3, 1e3 + 0.5, -4e6, 7e9].map(|x| [x, x, -x, 1.0, 0.0, 0.0]);
    for keys in ["", "domain = { min = [-1e10, -1e10, -1e10], max = [1e10, 1e10, 1e10] }"] {
        let flock = listed(huddle().chain(strays), &format!("boundary = 'open'\n{keys}"));
        assert_near(measure(&flock, "mean_neighbours"), (50.0 * 49.0 + 2.0) / 54.0, 1e-9);
    }
}

#[test]
fn boids_listed_at_rest_set_off_in_all_directions() {
    let flock = listed((0..400).map(|k| [f64::from(k) / 20.0, 0.0, 0.0, 0.0, 0.0, 0.0]), "");
    assert!(measure(&flock, "polarisation") < 0.15);
    assert_near(measure(&flock, "mean_speed"), 1.0, 1e-6);
}

const ROOM: &str = "[boids]\ncount = 600\ndomain = { min = [-5, -5, -5], max = [5, 5, 5] }\n";

#[test]
fn every_model_keeps_out_of_obstacles_and_inside_walls() {
    for model in ["reynolds", "couzin", "vicsek"] {
        let mut flock = start_toml(&format!(
            "time.dt = 0.1\n{ROOM}model = '{model}'\nboundary = 'walls'
            obstacle = [{{ sphere = {{ center = [0, 0, 0], radius = 2 }} }}]
            attractor = [{{ strength = 20 }}]"
        ));
        for _ in 0..10 {
            flock.step(20).unwrap();
            for p in flock.particles().unwrap().position {
                assert!(
                    distance(p, [0.0; 3]) > 1.999 && p.iter().all(|x| x.abs() <= 5.0),
                    "{model}"
                );
            }
        }
    }
}

#[test]
fn an_attractor_holds_an_open_flock_together() {
    let farthest = |keys: &str| {
        let mut flock = start_toml(&format!("{ROOM}boundary = 'open'\n{keys}"));
        flock.run_until(40.0).unwrap();
        let places = flock.particles().unwrap().position;
        places.into_iter().map(|p| distance(p, [9.0, 0.0, 0.0])).fold(0.0, f64::max)
    };
    assert!(
        farthest("") > 20.0
            && farthest("attractor = [{ position = [9, 0, 0], radius = 2 }]") < 10.0
    );
}

#[test]
fn a_predator_flies_at_its_speed_and_the_flock_clears_a_space_round_it() {
    let near_it = |fear: f64| {
        let mut flock = start_toml(&format!(
            "{ROOM}cohesion = 0\nalignment = 0\npredator = [{{ position = [0, 0, 0], speed = 0.3, radius = 3, fear = {fear} }}]"
        ));
        let place = |flock: &Simulation| {
            let gauges = flock.gauges().unwrap();
            [0, 1, 2].map(|axis| gauges[axis].1)
        };
        flock.run_until(5.0).unwrap();
        let before = place(&flock);
        flock.step(1).unwrap();
        assert_near(distance(before, place(&flock)), 0.3 * 0.05, 1e-5);
        flock
            .particles()
            .unwrap()
            .position
            .into_iter()
            .filter(|&p| distance(p, before) < 2.0)
            .count()
    };
    // Evenly spread, 20 would be that near.
    let [calm, afraid] = [0.0, 6.0].map(near_it);
    assert!(calm > 10 && afraid < 3, "{calm} and {afraid}");
}
