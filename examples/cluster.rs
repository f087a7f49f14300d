//! Loads a scene, steps it and reads its particles: `cargo run --release --example cluster`.

use motes::{Device, Overrides, Result, Scene, Simulation};

fn main() -> Result<()> {
    let changes = Overrides::default().count(2000).set("nbody.softening", 0.02);
    let scene = Scene::load_with("cold-collapse", &changes)?;
    let device = Device::best()?;
    println!("{} bodies on {}", scene.count(), device.name());

    let mut simulation = Simulation::new(&scene, &device)?;
    for quarter in 0..=6 {
        simulation.run_until(f64::from(quarter) / 4.0)?;
        let particles = simulation.particles()?;
        let mut radii: Vec<_> =
            particles.position.iter().map(|[x, y, z]| x.hypot(*y).hypot(*z)).collect();
        radii.sort_by(f64::total_cmp);
        println!("t = {:.2}: half are within {:.3}", simulation.time(), radii[radii.len() / 2]);
    }
    Ok(())
}
