//! Checks of a tank's motion, which must also pass when live keys change.

use super::{Sph, Walls};
use crate::geometry::Cuboid;
use crate::solver::{Dynamics, Time};
use crate::text::brief;
use crate::{Error, Result};

impl Sph {
    pub(super) fn validate_paddle(&self) -> Result<()> {
        let Some(paddle) = self.paddle else { return Ok(()) };
        if self.periodic[0] || self.weight().z >= 0.0 {
            return Err(Error::at_key(
                "sph.paddle",
                "a paddle needs a wall at low x, and gravity down",
            ));
        }
        let steepest =
            f64::min(0.78 * self.depth(), paddle.wavelength(self.depth(), -self.gravity[2]) / 7.0);
        if paddle.wave_height > steepest {
            let (depth, steepest) = (brief(self.depth()), brief(steepest));
            let why = format!(
                "in {depth} m of water and at this period, a wave breaks above {steepest} m"
            );
            return Err(Error::at_key("sph.paddle.wave_height", why));
        }
        if self.paddle_amplitude() > self.tank.size().x {
            let why =
                "waves this long need a stroke that is longer than the tank; shorten the period";
            return Err(Error::at_key("sph.paddle.period", why));
        }
        Ok(())
    }

    /// Gauges and structures that the zone at the far end shelters from the waves.
    pub(super) fn sheltered_by_damping(&self) -> Option<String> {
        let (start, _) = Some(self.damping_zone()).filter(|(_, gain)| *gain > 0.0)?;
        let gauges = self
            .gauge
            .iter()
            .filter(|gauge| gauge.pressure.or(gauge.height).is_some_and(|[x, ..]| x > start));
        // A zone that the scene gives may be meant to cover a beach. A level bed is never sheltered.
        let is_chosen = self.paddle?.damping.is_none();
        let is_structure = |(solid, region): &(usize, &Cuboid)| {
            let name = self.obstacle[*solid].name.as_ref();
            let is_gauged =
                name.is_some() && self.gauge.iter().any(|gauge| gauge.force.as_ref() == name);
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
        let stable = self.longest_dt(&Time::default());
        if time.dt.is_some_and(|dt| dt > 2.0 * stable) {
            let stable = brief(stable);
            warnings.push(format!(
                "time.dt is well above the stable {stable} s; without it, it adapts"
            ));
        }
        Ok(())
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
