//! The library inside another program.

use std::thread;

use motes::Scene;

use crate::support::{FAMILIES, start};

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
