//! The portable state of every solver: loading it, and continuing from it.

use std::sync::Arc;

use serde_json::Value;

use super::{Checkpoint, Saved, Simulation};
use crate::compute::{Compute, Tuning, Variant};
use crate::formats::checkpoint;
use crate::particles::PARTICLES;
use crate::{Device, Overrides, Scene};

/// Every family, and every option that changes what a solver keeps.
const CASES: [(&str, &[(&str, &str)]); 19] = [
    ("fountain", &[("fountain.emitter.0.prewarm", "false")]),
    ("fireworks", &[]),
    ("galaxy", &[("nbody.solver", "tree")]),
    (
        "plummer",
        &[("nbody.bodies.0.position", "[300, 0, 0]"), ("nbody.bodies.0.velocity", "[40, 0, 0]")],
    ),
    ("cosmic-web", &[("time.dt", "0.02")]),
    ("cosmic-web", &[("nbody.precision", "double")]),
    ("globular", &[("time.dt", "2e-5")]),
    ("kirkwood", &[]),
    ("accretion", &[("nbody.bodies.1.body_radius", "0.004")]),
    ("stream", &[]),
    (
        "plummer",
        &[
            ("nbody.integrator", "hermite"),
            ("nbody.steps", "shared"),
            ("nbody.bodies.0.position", "[1e9, 0, 0]"),
        ],
    ),
    ("tidal-tails", &[]),
    ("murmuration", &[]),
    ("vicsek", &[]),
    ("sloshing", &[]),
    ("pier", &[]),
    ("floating-box", &[]),
    ("gas", &[]),
    ("heat", &[]),
];

fn scenes() -> impl Iterator<Item = Scene> {
    CASES.into_iter().map(|(name, keys)| {
        let overrides = Overrides::default().count(400).set("time.substeps", 3);
        Scene::load_with(
            name,
            &keys.iter().fold(overrides, |all, (key, value)| all.set(key, value)),
        )
        .unwrap()
    })
}

fn open(variant: Variant) -> Arc<Compute> {
    let device = Device::best().unwrap();
    Arc::new(Compute::tuned(&device, Tuning::new(&device, variant)).unwrap())
}

/// Saves `simulation`, lets `edit` change the file's header, and restores it on `on`.
fn restored(simulation: &Simulation, on: &Arc<Compute>, edit: impl Fn(&mut Value)) -> Simulation {
    let file = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    Saved::of(simulation, simulation.scene.to_toml().unwrap(), Value::Null)
        .unwrap()
        .write(&file)
        .unwrap();
    let bytes = std::fs::read(&file).unwrap();
    let (mut header, opened) =
        checkpoint::open::<Value, _>(&bytes[..], bytes.len() as u64).unwrap();
    edit(&mut header);
    let arrays: Vec<_> = opened.arrays().map(Result::unwrap).collect();
    let kept =
        arrays.iter().filter(|(name, _)| !header["exact"].is_null() || !name.starts_with("exact/"));
    let kept: Vec<_> = kept.map(|(name, bytes)| (name.clone(), &bytes[..])).collect();
    checkpoint::write(&mut std::fs::File::create(&file).unwrap(), &header, &kept).unwrap();
    let checkpoint = Checkpoint::open(&file).unwrap();
    let scene = checkpoint.scene(&Overrides::default()).unwrap();
    checkpoint.restore(&scene, on.clone()).unwrap()
}

/// The largest difference between two states, each kind of value as a part of its own largest.
fn difference(a: &Simulation, b: &Simulation) -> f64 {
    let values = |simulation: &Simulation| {
        let (particles, arrays) = (simulation.particles().unwrap(), simulation.arrays().unwrap());
        let ids = particles.id.iter().map(|&id| id.into()).collect();
        let own = [
            ids,
            particles.position.concat(),
            particles.velocity.concat(),
            vec![simulation.time()],
        ];
        own.into_iter().chain(arrays.into_iter().map(|(_, array)| array.values))
    };
    let differences = values(a).zip(values(b)).map(|(a, b): (Vec<f64>, Vec<f64>)| {
        assert_eq!(a.len(), b.len());
        let size = a.iter().fold(f64::MIN_POSITIVE, |size, x| x.abs().max(size));
        a.iter().zip(b).map(|(a, b)| (a - b).abs() / size).fold(0.0, f64::max)
    });
    differences.fold(0.0, f64::max)
}

#[test]
fn without_its_exact_part_a_checkpoint_opens_the_same_and_continues_and_says_so() {
    let on = open(Variant::Cpu);
    for scene in scenes() {
        let (mut original, name) = (Simulation::on(&scene, on.clone()).unwrap(), scene.name());
        original.step(5).unwrap();
        assert_eq!(restored(&original, &on, |_| ()).notes().count(), 0, "{name}");
        let mut portable = restored(&original, &on, |header| header["exact"] = Value::Null);
        assert!(portable.notes().any(|note| note.contains("portable state")), "{name}");
        assert!(portable.particles().unwrap() == original.particles().unwrap(), "{name}");
        assert_eq!(portable.diagnostics().unwrap(), original.diagnostics().unwrap(), "{name}");
        assert_eq!(portable.gauges().unwrap(), original.gauges().unwrap(), "{name}");
        [&mut original, &mut portable]
            .into_iter()
            .for_each(|simulation| simulation.step(5).unwrap());
        assert_eq!(portable.clock().updates, original.clock().updates, "{name}");
        // Only the last digits of the clock, and of a strain near 0, are not carried over.
        assert!(difference(&original, &portable) < 1e-12, "{name}");
    }
}

#[test]
fn a_checkpoint_continues_on_another_kind_of_device_either_way() {
    let [cpu, gpu] = [Variant::Cpu, Variant::Gpu].map(open);
    for (scene, (from, to)) in scenes().zip([(&cpu, &gpu), (&gpu, &cpu)].into_iter().cycle()) {
        let (mut original, name) = (Simulation::on(&scene, from.clone()).unwrap(), scene.name());
        original.step(2).unwrap();
        let mut moved = restored(&original, to, |_| ());
        assert!(moved.notes().any(|note| note.contains("another kind of device")), "{name}");
        assert_eq!(difference(&original, &moved), 0.0, "{name}");
        [&mut original, &mut moved].into_iter().for_each(|simulation| simulation.step(1).unwrap());
        assert!(difference(&original, &moved) < 1e-4, "{name}");
    }
}

#[test]
fn a_state_without_rates_gets_them_and_one_that_is_short_of_particles_is_refused() {
    let on = open(Variant::Cpu);
    let start = |name| {
        Simulation::on(&Scene::load(name).unwrap().with_count(300).unwrap(), on.clone()).unwrap()
    };
    let mut cluster = start("plummer");
    let (before, mut state) = (cluster.particles().unwrap(), cluster.solver().state(&on).unwrap());
    ["ax", "ay", "az"]
        .into_iter()
        .for_each(|name| state.table_mut(PARTICLES).unwrap().remove(name));
    cluster.plan.solver.load(&on, state, cluster.clock).unwrap();
    assert!(cluster.particles().unwrap() == before);

    let mut flock = start("flock");
    let mut state = flock.solver().state(&on).unwrap();
    let boids = state.table_mut(PARTICLES).unwrap();
    *boids = boids.select(&[0, 1]);
    let error = flock.plan.solver.load(&on, state, flock.clock).unwrap_err();
    assert!(error.to_string().contains("2 rows where the scene has 300"));
}

#[test]
fn the_exact_part_of_another_version_of_a_solver_is_not_used() {
    let on = open(Variant::Cpu);
    let original = Simulation::on(&scenes().next().unwrap(), on.clone()).unwrap();
    let newer = restored(&original, &on, |header| header["exact"]["version"] = 0.into());
    assert!(newer.notes().any(|note| note.contains("this version of the solver")));
}

#[test]
fn spilled_water_leaves_the_store_and_reading_it_changes_nothing() {
    let scene = Scene::from_toml(
        "time.dt = 0.001\n[sph]\ndimensions = 2\nspacing = 0.05\nsound_speed = 20\ngravity = [0, 0, 0]
        fluid = [{ box = { min = [0.6, 0, 1.2], max = [0.9, 0, 1.4] }, velocity = [2, 0, 0] }, { box = { min = [0, 0, 0], max = [0.5, 0, 0.2] }, velocity = [0, 0, -0.1] }]",
    );
    let (scene, on) = (scene.unwrap(), open(Variant::Cpu));
    let [mut watched, mut alone] = [(); 2].map(|()| Simulation::on(&scene, on.clone()).unwrap());
    for _ in 0..30 {
        watched.step(10).and_then(|()| watched.diagnostics()).unwrap();
    }
    alone.step(300).unwrap();
    // The 6 x 4 particles above the rim have flown over the wall, and the 10 x 4 below have stayed.
    let portable = restored(&alone, &on, |header| header["exact"] = Value::Null);
    for simulation in [&watched, &portable] {
        assert_eq!(simulation.particles().unwrap().id, (24..64).collect::<Vec<_>>());
        assert!(simulation.particles().unwrap() == alone.particles().unwrap());
        assert_eq!(simulation.diagnostics().unwrap(), alone.diagnostics().unwrap());
        assert!(simulation.diagnostics().unwrap().contains(&("spilled".into(), 24.0)));
    }
}
