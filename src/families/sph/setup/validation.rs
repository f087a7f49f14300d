//! Checks of keys that depend on one another. None reads a file, so they can run again when a live key changes.

use crate::families::shapes::direction;
use crate::families::sph::keys::{Face, check_gauges};
use crate::families::sph::table::Method;
use crate::families::sph::{Sph, Walls};
use crate::geometry::Vec3;
use crate::solver::Time;
use crate::text::brief;
use crate::{Error, Result};

impl Sph {
    /// Checks the keys that need no shapes.
    pub fn check_keys(&self) -> Result<()> {
        for (index, obstacle) in self.obstacle.iter().enumerate() {
            obstacle.check(self.dimensions, &format!("sph.obstacle.{index}"))?;
        }
        self.motion.iter().try_for_each(|motion| motion.check(self.dimensions, "sph.motion"))?;
        self.check_openings()?;
        let needs_delta_plus = self.obstacle.iter().any(|it| it.moves() || it.shape.is_open())
            || !self.inlet.is_empty()
            || !self.outlet.is_empty();
        let slides = self.lid_velocity != [0.0; 3];
        if self.method == Method::Delta && needs_delta_plus {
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

    fn check_openings(&self) -> Result<()> {
        let mut faces: Vec<_> = self.paddle.map(|_| Face::XMin).into_iter().collect();
        let inlets = self
            .inlet
            .iter()
            .enumerate()
            .filter_map(|(k, it)| Some((format!("sph.inlet.{k}"), it.face?, it.depth)));
        let outlets = self
            .outlet
            .iter()
            .enumerate()
            .map(|(k, it)| (format!("sph.outlet.{k}"), it.face, it.depth));
        for (key, face, depth) in inlets.chain(outlets) {
            let why = if self.periodic[face.axis()] || self.tank.size()[face.axis()] == 0.0 {
                "the tank has no wall there"
            } else if face == Face::ZMax && !self.lid {
                "the tank has no lid; set sph.lid, or give an inlet a `box` or a `disc`"
            } else if faces.contains(&face) {
                "a paddle, an inlet or an outlet already has this face"
            } else if face.axis() == 2 && depth.is_some() {
                "a level face has no `depth`"
            } else {
                faces.push(face);
                continue;
            };
            return Err(Error::at_key(format!("{key}.face"), why));
        }
        for (k, inlet) in self.inlet.iter().enumerate() {
            let refuse =
                |part: &str, why: &str| Err(Error::at_key(format!("sph.inlet.{k}{part}"), why));
            let given = [inlet.face.is_some(), inlet.cuboid.is_some(), inlet.disc.is_some()];
            if given.into_iter().filter(|&is_given| is_given).count() != 1 {
                return refuse("", "give exactly one of `face`, `box` and `disc`");
            }
            let flow = direction(inlet.velocity, format!("sph.inlet.{k}.velocity"))?;
            let (mouth, room) = (self.mouth_of(inlet), self.interior().grown(Vec3::repeat(1e-9)));
            let sides = mouth.size().iter().filter(|&&side| side > 0.0).count();
            if flow.dot(&inlet.normal()) < 0.5 {
                return refuse(
                    ".velocity",
                    "the velocity must point into the tank, within 60° of the face's normal",
                );
            } else if inlet.depth.is_some() && inlet.face.is_none() {
                return refuse(".depth", "only a face has a `depth`");
            } else if sides + 1 < self.dimensions as usize {
                return refuse(".box", "this box has no area across its velocity");
            } else if !room.contains(mouth.centre()) {
                return refuse("", "this inlet is outside the tank");
            }
        }
        Ok(())
    }

    pub fn check_gauges(&self) -> Result<()> {
        let names: Vec<_> =
            self.obstacle.iter().filter_map(|solid| solid.name.as_deref()).collect();
        check_gauges(&self.gauge, self.dimensions, self.interior(), &names)
    }

    pub fn validate_paddle(&self) -> Result<()> {
        let Some(wavemaker) = self.wavemaker() else { return Ok(()) };
        if self.periodic[0] || self.supported_gravity().z >= 0.0 || wavemaker.depth <= 0.0 {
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

    pub fn validate_speeds(&self, time: &Time, warnings: &mut Vec<String>) -> Result<()> {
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
}
