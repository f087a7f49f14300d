//! Converting a snapshot from its file's units to a scene's.

use crate::formats::physics::Physics;
use crate::formats::snapshot::Snapshot;
use crate::particles::SOFTENING;
use crate::particles::units::System;
use crate::text::brief;
use crate::{Column, Particles};

/// The snapshot in the units of `target`, if that has gravity. It keeps its box and its cosmology
/// only where its numbers are unchanged.
pub fn converted(mut snapshot: Snapshot, target: Physics, notes: &mut Vec<String>) -> Snapshot {
    let Some(g) = target.g else { return snapshot };
    let own = snapshot.physics;
    if own.g.is_none() && target.cosmology.is_none() {
        if target.system.is_none() {
            notes.push(format!(
                "it states no units, so its numbers are taken as they stand, with G = {}. If they are GADGET's usual kpc, 1e10 Msun and km/s, in which G = {}, set nbody.units=gadget; for any others, set nbody.code_units",
                brief(g), brief(System::GADGET.g())
            ));
        }
        snapshot.physics = Physics { box_size: own.box_size, cosmology: own.cosmology, ..target };
        return snapshot;
    }
    let factors @ [length, mass, speed] = own.factors_to(target);
    if factors == [1.0; 3] {
        return snapshot;
    }
    notes.push(match own.system.and(target.system) {
        _ if target.cosmology.is_some() && [length, mass] == [1.0; 2] => {
            "its velocities are multiplied by √a to make them peculiar, as GADGET's convention has it".into()
        }
        Some(_) => "converted from its own units to the scene's".into(),
        None => format!(
            "its masses are multiplied by {}, since its G is not the scene's {}",
            brief(mass),
            brief(g)
        ),
    });
    let Particles { position, velocity, mass: masses, columns, .. } = &mut snapshot.particles;
    let scale = |values: &mut [f64], factor: f64| values.iter_mut().for_each(|it| *it *= factor);
    scale(position.as_flattened_mut(), length);
    scale(velocity.as_flattened_mut(), speed);
    scale(masses, mass);
    for Column { name, values, .. } in columns {
        match name.as_str() {
            SOFTENING => scale(values, length),
            "ax" | "ay" | "az" => scale(values, speed * speed / length),
            "potential" => scale(values, speed * speed),
            _ => {}
        }
    }
    snapshot.time = if own.cosmology.is_some() { 0.0 } else { snapshot.time * length / speed };
    snapshot.physics = Physics { box_size: own.box_size.map(|size| size * length), ..target };
    snapshot
}
