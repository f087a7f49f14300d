//! Notes and warnings about a scene that can run, but may not do what was meant.

use crate::families::sph::keys::Instrument;
use crate::families::sph::sampling::Rays;
use crate::families::sph::{Sph, Walls};
use crate::geometry::{BoxIndex, Cuboid, Mesh};
use crate::text::brief;

/// Whether one of these shells lies inside another.
fn has_cavity(shells: &[Mesh], spacing: f64) -> bool {
    let bounds: Vec<_> = shells.iter().map(Mesh::bounds).collect();
    let index = BoxIndex::new(bounds.iter().copied());
    shells.iter().zip(&bounds).any(|(inner, own)| {
        let corner = inner.triangles[0][0];
        let around = index
            .touching(own)
            .into_iter()
            .filter(|&k| bounds[k] != *own && bounds[k].union(*own) == bounds[k]);
        let mut chords = around.flat_map(|k| Rays::through(corner, 0, spacing).chords(&shells[k]));
        chords.any(|chord| chord.entry.at < own.min[0] && own.max[0] < chord.exit.at)
    })
}

impl Sph {
    /// Says how obstacles that are open, hollow or across a periodic face are treated, and which springs and mooring
    /// lines start under load.
    pub fn describe_obstacles(&self, notes: &mut Vec<String>, warnings: &mut Vec<String>) {
        for (index, (solid, obstacle)) in self.placed.solids.iter().zip(&self.obstacle).enumerate()
        {
            let key = format!("sph.obstacle.{index}");
            if obstacle.shape.is_open() && !obstacle.sheet {
                warnings.push(format!("{key} is not closed, so it is taken as a sheet with water on both sides; fill its holes, or set sheet = true"));
            }
            notes.extend(obstacle.rigid.preload_notes(&key));
            if self.space().image_shifts(&solid.bounds).len() > 1 {
                notes.push(format!(
                    "{key} crosses a periodic face, and carries on from the opposite one"
                ));
            }
            let shells: Vec<_> = solid.mesh.iter().flat_map(|mesh| mesh.split()).collect();
            if shells.len() > 1 && has_cavity(&shells, self.spacing()) {
                notes.push(format!("{key} has one shell inside another. Both are solid, so any cavity between them is filled"));
            }
        }
    }

    /// Warns of gauges and structures that are inside the damping zone, where the waves are weakened.
    pub fn damping_warning(&self) -> Option<String> {
        let (start, _) = Some(self.damping_zone()).filter(|(_, gain)| *gain > 0.0)?;
        let gauges = self.gauge.iter().filter(|gauge| {
            Instrument::extent(gauge.instrument(self.dimensions))
                .is_some_and(|ends| ends.iter().any(|end| end.x > start))
        });
        // A zone that the scene gives may be meant to cover a beach. A level bed is never sheltered.
        let is_chosen = self.paddle?.damping.is_none();
        let is_structure = |(solid, region): &(usize, &Cuboid)| {
            let is_gauged = self.is_gauged(*solid) || self.obstacle[*solid].moves();
            let is_bed = region.size().x >= self.tank.size().x
                && region.max[2] < self.occupied_by_liquid().max[2];
            region.max[0] > start && !is_bed && (is_chosen || is_gauged)
        };
        let obstacles = self.summary.solids.iter().enumerate().filter(is_structure);
        let names: Vec<_> = (obstacles.map(|(index, _)| format!("sph.obstacle.{index}")))
            .chain(gauges.map(|gauge| format!("the gauge `{}`", gauge.name)))
            .take(8)
            .collect();
        (!names.is_empty()).then(|| {
            format!(
                "the damping zone absorbs the waves beyond x = {}, and so shelters {}; set sph.paddle.damping to a shorter length, or to 0",
                brief(start),
                names.join(" and ")
            )
        })
    }

    /// Says when a run-up is read on a beach that has no friction.
    pub fn friction_warning(&self) -> Option<String> {
        let gauge = self.gauge.iter().find(|gauge| gauge.run_up.is_some())?;
        (self.walls == Walls::FreeSlip && self.wall_friction == 0.0).then(|| {
            format!("the walls have no friction, so a wave that breaks will run up to twice too high at `{}`; set sph.wall_friction, which is about 0.004 for a smooth beach", gauge.name)
        })
    }

    /// Says when a drop could wet a wall that slips.
    pub fn wetting_note(&self) -> Option<String> {
        let is_capillary = self.surface_tension
            > self.density * self.supported_gravity().norm() * self.h().powi(2);
        (is_capillary && self.walls == Walls::FreeSlip).then(|| {
            "where a drop meets a wall that slips, a film of it escapes along the wall; for wetting, set sph.walls = \"no-slip\"".into()
        })
    }

    /// Says when surface tension makes the liquid thicker than it was asked to be.
    pub fn ripple_note(&self) -> Option<String> {
        let least = self.ripple_viscosity();
        (self.artificial_viscosity.is_none() && least > self.viscosity && self.viscosity > 0.0).then(|| {
            format!("at this spacing, surface tension needs a viscosity of {} m²/s to stay smooth, so artificial viscosity makes up the rest", brief(least))
        })
    }

    /// Says when a flow that gravity drives along a periodic axis may become too fast.
    pub fn acceleration_note(&self) -> Option<String> {
        let ((drive, _), limit) = (self.channel(), self.sound_speed() / 10.0);
        let held_at = self.laminar_speed().filter(|_| self.walls == Walls::NoSlip);
        (drive > 0.0 && held_at.is_none_or(|speed| speed > 1.01 * limit)).then(|| {
            format!(
                "gravity keeps speeding the flow along the periodic axis, and may take it past a tenth of the speed of sound within about {} s; for a longer run, raise sph.sound_speed",
                brief(limit / drive)
            )
        })
    }
}
