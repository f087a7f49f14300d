//! Checks of a tank's motion, which must also pass when live keys change.

use super::gauges::{self, Instrument};
use super::table::Method;
use super::{Sph, Walls};
use crate::geometry::Cuboid;
use crate::solver::Time;
use crate::text::brief;
use crate::{Error, Result};

impl Sph {
    /// Checks the keys that need no shapes.
    pub(super) fn check_parts(&self) -> Result<()> {
        for (index, obstacle) in self.obstacle.iter().enumerate() {
            obstacle.check(self.dimensions, &format!("sph.obstacle.{index}"))?;
        }
        self.motion.iter().try_for_each(|motion| motion.check(self.dimensions, "sph.motion"))?;
        self.check_openings()?;
        let is_new = self.obstacle.iter().any(|it| it.moves() || it.shape.is_open())
            || !self.inlet.is_empty()
            || !self.outlet.is_empty();
        let slides = self.lid_velocity != [0.0; 3];
        if self.method == Method::Delta && is_new {
            Err(Error::at_key(
                "sph.method",
                "moving obstacles, sheets, inlets and outlets need the method \"delta-plus\"",
            ))
        } else if self.motion.is_some() && self.shake.is_some() {
            Err(Error::at_key("sph.motion", "give the tank a `motion` or a `shake`, and not both"))
        } else if slides
            && (!self.lid || self.walls != Walls::NoSlip || self.lid_velocity[2] != 0.0)
        {
            Err(Error::at_key(
                "sph.lid_velocity",
                "it needs lid = true and walls = \"no-slip\", and has no part along z",
            ))
        } else {
            Ok(())
        }
    }

    pub(super) fn check_gauges(&self) -> Result<()> {
        let names: Vec<_> =
            self.obstacle.iter().filter_map(|solid| solid.name.as_deref()).collect();
        gauges::check(&self.gauge, self.dimensions, self.interior(), &names)
    }

    pub(super) fn validate_paddle(&self) -> Result<()> {
        let Some(wavemaker) = self.wavemaker() else { return Ok(()) };
        if self.periodic[0] || self.weight().z >= 0.0 || wavemaker.depth <= 0.0 {
            return Err(Error::at_key(
                "sph.paddle",
                "a paddle needs a wall at low x, water in front of it, and gravity down",
            ));
        }
        wavemaker.check()?;
        if self.paddle_travel() > self.tank.size().x {
            let why =
                "waves this long need a stroke that is longer than the tank; shorten the period";
            return Err(Error::at_key("sph.paddle.period", why));
        }
        Ok(())
    }

    /// Gauges and structures that the zone at the far end shelters from the waves.
    pub(super) fn sheltered_by_damping(&self) -> Option<String> {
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

    pub(super) fn validate_speeds(&self, time: &Time, warnings: &mut Vec<String>) -> Result<()> {
        let (sound, expected) = (self.sound_speed(), self.expected_speed());
        let too_slow = format!(
            "the water will reach about {} m/s, and sph.sound_speed should be ten times that",
            brief(expected)
        );
        if sound < 2.0 * expected {
            return Err(Error::at_key("sph.sound_speed", too_slow));
        }
        warnings.extend((sound < 5.0 * expected).then_some(too_slow));
        let stable = self.stable_dt();
        if time.dt.is_some_and(|dt| dt > 2.0 * stable) {
            let stable = brief(stable);
            warnings.push(format!(
                "time.dt is well above the stable {stable} s; without it, it adapts"
            ));
        }
        Ok(())
    }

    /// Says when a run-up is read on a beach that has no friction.
    pub(super) fn friction_warning(&self) -> Option<String> {
        let gauge = self.gauge.iter().find(|gauge| gauge.run_up.is_some())?;
        (self.walls == Walls::FreeSlip && self.wall_friction == 0.0).then(|| {
            format!("the walls have no friction, so a wave that breaks will run up to twice too high at `{}`; set sph.wall_friction, which is about 0.004 for a smooth beach", gauge.name)
        })
    }

    /// Says when a drop could wet a wall that slips.
    pub(super) fn wetting_note(&self) -> Option<String> {
        let is_capillary =
            self.surface_tension > self.density * self.weight().norm() * self.h().powi(2);
        (is_capillary && self.walls == Walls::FreeSlip).then(|| {
            "where a drop meets a wall that slips, a film of it escapes along the wall; for wetting, set sph.walls = \"no-slip\"".into()
        })
    }

    /// Says when surface tension makes the liquid thicker than it was asked to be.
    pub(super) fn ripple_note(&self) -> Option<String> {
        let least = self.ripple_viscosity();
        (self.artificial_viscosity.is_none() && least > self.viscosity && self.viscosity > 0.0).then(|| {
            format!("at this spacing, surface tension needs a viscosity of {} m²/s to stay smooth, so artificial viscosity makes up the rest", brief(least))
        })
    }

    /// Says when a flow that gravity drives along a periodic axis may become too fast.
    pub(super) fn acceleration_note(&self) -> Option<String> {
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
