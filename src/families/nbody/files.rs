//! Reading the groups' files, and saying what a run does not take from them.

use std::path::Path;
use std::sync::Arc;

use super::table::{CodeUnits, Nbody};
use crate::formats::{self, Keep, Request, Snapshot};
use crate::geometry::{Cuboid, Vec3};
use crate::particles::{KIND, RADIUS, SOFTENING};
use crate::solver::Dynamics;
use crate::text::{brief, grouped};
use crate::{Error, Particles, Result};

impl Nbody {
    pub(super) fn read_groups(&mut self, folder: &Path, notes: &mut Vec<String>) -> Result<()> {
        let files = self.bodies.iter_mut().filter_map(|group| group.file.as_mut());
        files.for_each(|file| *file = folder.join(&file));
        if self.units.is_none() && self.code_units.is_none() && self.g.is_none() {
            notes.extend(self.take_units_from_files());
        }
        let (physics, keep) =
            (self.physics(), if self.collisions.is_some() { Keep::Sizes } else { Keep::Labels });
        for group in &mut self.bodies {
            let Some(file) = &group.file else { continue };
            let (needs_mass, columns) = (group.mass.is_none(), &group.columns);
            let request = Request { physics, needs_mass, columns, keep };
            let snapshot = formats::read(file, request, notes)?;
            notes.extend(passed_over(&snapshot).map(|note| format!("{}: {note}", file.display())));
            if keep == Keep::Sizes
                && group.body_radius.is_none()
                && snapshot.particles.column(RADIUS).is_none()
            {
                let why = "collisions need its bodies' sizes, and it has no usable column `radius`; add one, or set the group's `body_radius`";
                return Err(Error::reading(file, why));
            }
            group.listed = Some(Arc::new(snapshot.particles));
        }
        Ok(())
    }

    /// Gives the scene the units of its first GADGET file that states any, and returns a note of that.
    fn take_units_from_files(&mut self) -> Option<String> {
        let (file, own) = self.bodies.iter().find_map(|group| {
            let file = group.file.as_ref()?;
            Some((file.display().to_string(), formats::gadget_physics(file)?.isolated()))
                .filter(|(_, own)| own.g.is_some())
        })?;
        self.code_units = own.system.map(CodeUnits::of);
        self.g = own.g.filter(|_| own.system.is_none());
        own.system.map(|system| format!("{file}: the scene takes its units, which are {system}"))
    }
}

/// Notes of what a file holds that has no bearing on the run.
fn passed_over(
    Snapshot { particles, time, physics, .. }: &Snapshot,
) -> impl Iterator<Item = String> {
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
    let softenings = particles.column(SOFTENING).map(|all| {
        let [least, most] = [f64::min, f64::max].map(|pick| all.iter().copied().reduce(pick).unwrap_or(0.0));
        let range = if least == most { brief(most) } else { format!("{} to {}", brief(least), brief(most)) };
        format!("its softenings, {range}, go to the output, but the forces use one for all bodies, which nbody.softening sets")
    });
    let space = match physics.cosmology {
        Some(cosmology) => Some(format!(
            "it is part of an expanding universe, at the scale factor {}. Gravity here is neither periodic nor expanding, so the bodies start with their peculiar velocities alone, as an isolated system that will collapse",
            brief(cosmology.scale_factor)
        )),
        None if fills_a_cube(particles) => Some(
            "its bodies fill a cube, as those of a periodic box do. Gravity here is never periodic, so the cube is isolated and will collapse".into(),
        ),
        None => physics.box_size.map(|size| {
            format!("its box of side {} is passed over, since gravity here is never periodic", brief(size))
        }),
    };
    [time, gas, softenings, space].into_iter().flatten()
}

/// Whether hundreds of bodies have a cube for their bounds, and reach into all its corners.
fn fills_a_cube(bodies: &Particles) -> bool {
    let points = bodies.position.iter().map(|&position| Vec3::from(position));
    let (bounds, mut corners) = (Cuboid::holding(points.clone()), 0u8);
    for offset in points.map(|point| (point - bounds.centre()).component_div(&bounds.size())) {
        let corner = (0..3).map(|axis| u8::from(offset[axis] > 0.0) << axis).sum::<u8>();
        corners |= u8::from(offset.amin() > 0.3) << corner;
    }
    bodies.len() >= 500 && corners == u8::MAX && bounds.size().min() > 0.95 * bounds.size().max()
}
