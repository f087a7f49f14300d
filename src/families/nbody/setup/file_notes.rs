//! Telling the user what a file of bodies holds that the run does not use.

use crate::Particles;
use crate::families::nbody::initial_conditions::Bodies;
use crate::formats::Snapshot;
use crate::geometry::{Cuboid, Vec3};
use crate::particles::{KIND, SOFTENING};
use crate::text::{brief, grouped};

/// Notes of what a file holds that has no bearing on the run.
pub fn unused_contents(
    (Snapshot { time, physics, .. }, particles): (&Snapshot, &Particles),
    group: &Bodies,
    is_in_box: bool,
) -> impl Iterator<Item = String> + use<> {
    let time = (*time != 0.0 && physics.cosmology.is_none()).then(|| {
        format!("its time, {}, is passed over, and the run starts at time 0", brief(*time))
    });
    let gas = particles.column(KIND).map(|kinds| kinds.iter().filter(|&&kind| kind == 0.0).count());
    let gas = gas.filter(|&count| count > 0).map(|count| {
        format!(
            "its {} gas particles (kind 0) move as collisionless bodies, with no pressure",
            grouped(count as u64)
        )
    });
    let softenings = particles.column(SOFTENING).filter(|_| group.softening.is_none()).map(|all| {
        let [least, most] = [f64::min, f64::max].map(|pick| all.iter().copied().reduce(pick).unwrap_or(0.0));
        let range = if least == most { brief(most) } else { format!("{} to {}", brief(least), brief(most)) };
        format!("its softenings, {range}, go to the output, but the forces use nbody.softening unless the group has softening = \"file\"")
    });
    let space = match physics.cosmology {
        _ if is_in_box => None,
        Some(cosmology) => Some(format!(
            "it is part of an expanding universe, at the scale factor {}. Its bodies are taken as a part of its box and not the whole, so they start with their peculiar velocities alone, as an isolated system that will collapse",
            brief(cosmology.scale_factor)
        )),
        None if fills_a_cube(particles) => Some(
            "its bodies fill a cube, as those of a periodic box do. Unless nbody.box gives its side, the cube is isolated and will collapse".into(),
        ),
        None => physics.box_size.map(|size| {
            format!("its box of side {} is passed over, since only nbody.box makes gravity periodic", brief(size))
        }),
    };
    [time, gas, softenings, space].into_iter().flatten()
}

/// Whether hundreds of bodies have a cube for their bounds, and reach into all its corners.
pub fn fills_a_cube(bodies: &Particles) -> bool {
    let points = bodies.position.iter().map(|&position| Vec3::from(position));
    let (bounds, mut corners) = (Cuboid::holding(points.clone()), 0u8);
    for offset in points.map(|point| (point - bounds.centre()).component_div(&bounds.size())) {
        let corner = (0..3).map(|axis| u8::from(offset[axis] > 0.0) << axis).sum::<u8>();
        corners |= u8::from(offset.amin() > 0.3) << corner;
    }
    bodies.len() >= 500 && corners == u8::MAX && bounds.size().min() > 0.95 * bounds.size().max()
}
