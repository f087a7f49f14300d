//! The library inside another program.

use std::thread;

use motes::{Overrides, Particles, Scene};

use crate::support::{FAMILIES, assert_near, farthest, measure, start, start_toml};

fn small(name: &str) -> Scene {
    Scene::load(name).unwrap().with_count(300).unwrap()
}

#[test]
fn simulations_move_between_threads_and_run_side_by_side() {
    let workers = FAMILIES.map(|name| {
        let mut simulation = start(&small(name));
        simulation.step(1).unwrap();
        thread::spawn(move || simulation.step(3).map(|()| simulation))
    });
    for (name, worker) in FAMILIES.into_iter().zip(workers) {
        let mut alone = start(&small(name));
        alone.step(4).unwrap();
        let moved = worker.join().unwrap().unwrap();
        assert!(moved.particles().unwrap() == alone.particles().unwrap(), "{name}");
    }
}

#[test]
fn loading_the_particles_that_a_simulation_gives_back_reproduces_its_state() {
    let hermite = Overrides::default().count(70).set("nbody.integrator", "hermite");
    let others = [small("tidal-tails"), Scene::load_with("plummer", &hermite).unwrap()];
    for scene in FAMILIES.map(small).into_iter().chain(others) {
        // The second goes another way, so that only loading can make the two alike.
        let (mut first, mut second, name) = (start(&scene), start(&scene), scene.name());
        let mut slowed = second.particles().unwrap();
        slowed.velocity.iter_mut().for_each(|v| *v = [0.01 - 0.5 * v[0], 0.5 * v[1], 0.5 * v[2]]);
        second.set_particles(&slowed).unwrap();
        first.step(3).unwrap();
        second.run_until(first.time()).unwrap();
        let given = first.particles().unwrap();
        assert!(second.particles().unwrap().velocity != given.velocity, "{name}");

        second.set_particles(&given).unwrap();
        let loaded = second.particles().unwrap();
        assert!(loaded.position == given.position && loaded.velocity == given.velocity, "{name}");
        assert!(loaded.column("density") == given.column("density"), "{name}");

        let end = first.time() * 4.0 / 3.0;
        [&mut first, &mut second]
            .into_iter()
            .for_each(|simulation| simulation.run_until(end).unwrap());
        let [ours, theirs] =
            [first, second].map(|simulation| simulation.particles().unwrap().position);
        let (miss, travelled) = (farthest(&ours, &theirs), farthest(&ours, &given.position));
        assert!(miss < 1e-3 * travelled, "{name}: {miss} of {travelled}");
    }
}

#[test]
fn particles_that_are_set_get_their_own_forces() {
    for integrator in ["leapfrog", "hermite"] {
        let mut planet = start_toml(&format!(
            "time.dt = 0.001\n[nbody]\nintegrator = '{integrator}'
            bodies = [{{ mass = 0, position = [1, 0, 0], velocity = [0, 1, 0] }}, {{ mass = 1 }}]"
        ));
        planet.run_until(0.5).unwrap();
        // A circular orbit of radius 4 has the speed 1 / 2 and the period 16 π.
        let mut particles = planet.particles().unwrap();
        (particles.position[0], particles.velocity[0]) = ([4.0, 0.0, 0.0], [0.0, 0.5, 0.0]);
        planet.set_particles(&particles).unwrap();
        assert_near(planet.particles().unwrap().column("ax").unwrap()[0], -1.0 / 16.0, 1e-14);
        planet.run_until(0.5 + 4.0 * std::f64::consts::PI).unwrap();
        assert!(farthest(&planet.particles().unwrap().position[..1], &[[0.0, 4.0, 0.0]]) < 1e-6);
    }
}

#[test]
fn particles_that_cannot_be_set_are_refused_and_change_nothing() {
    type Change = fn(&mut Particles);
    let cases: [(&str, Change, &str); 10] = [
        ("plummer", |it| it.id.swap(0, 1), "ids"),
        ("flock", |it| it.mass[0] *= 2.0, "masses"),
        ("plummer", |it| it.velocity.truncate(5), "one entry for each id"),
        ("plummer", |it| it.position[3][0] = f64::NAN, "not finite"),
        ("plummer", |it| it.columns[0].name = "spin".into(), "`spin`"),
        ("plummer", |it| it.columns[4].values[0] = 9.0, "`group`"),
        ("flock", |it| it.position[7][2] = -50.0, "particle 7 leaves the periodic box along z"),
        ("vicsek", |it| it.velocity[2][1] = 1.0, "plane"),
        ("dam-break", |it| it.velocity[0][0] = 1e4, "beyond what this scene can simulate"),
        ("fountain", |it| it.position[0][0] = 1e40, "beyond what this scene can simulate"),
    ];
    for (name, change, words) in cases {
        let [mut refusing, mut untouched] = [(); 2].map(|()| start(&small(name)));
        let mut particles = refusing.particles().unwrap();
        change(&mut particles);
        let error = refusing.set_particles(&particles).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
        [&mut refusing, &mut untouched]
            .into_iter()
            .for_each(|simulation| simulation.step(2).unwrap());
        assert!(refusing.particles().unwrap() == untouched.particles().unwrap(), "{words}");
    }
}

#[test]
fn water_that_touches_a_wall_keeps_the_velocities_that_are_set() {
    let mut tank = start(&small("dam-break"));
    let mut particles = tank.particles().unwrap();
    particles.position.iter_mut().for_each(|p| p[0] *= 0.6);
    particles.velocity.fill([-0.25, -0.125, -0.5]);
    tank.set_particles(&particles).unwrap();
    assert!(tank.particles().unwrap().velocity == particles.velocity);
}

#[test]
fn diagnostics_follow_particles_that_are_set() {
    let mut cluster = start(&small("plummer"));
    let (mut particles, before) = (cluster.particles().unwrap(), measure(&cluster, "kinetic"));
    particles.velocity.as_flattened_mut().iter_mut().for_each(|v| *v *= 2.0);
    cluster.set_particles(&particles).unwrap();
    assert_near(measure(&cluster, "kinetic"), 4.0 * before, 1e-12);
}
