//! How fast the liquid is expected to flow, and the speed of sound that follows from that.

use crate::families::sph::Sph;
use crate::families::sph::sampling::thinnest_side;
use crate::geometry::{Cuboid, Vec3};
use crate::text::rounded;

/// The friction coefficient of a turbulent flow over a smooth wall, at about its least.
const TURBULENT_FRICTION: f64 = 0.003;

impl Sph {
    /// The part of gravity that walls support. The rest drives a flow along periodic axes.
    pub fn supported_gravity(&self) -> Vec3 {
        Vec3::from_fn(|axis, _| if self.periodic[axis] { 0.0 } else { self.gravity[axis] })
    }

    /// The gravity along periodic axes, and the width of the channel that it drives a flow through.
    pub fn channel(&self) -> (f64, f64) {
        let walled = (0..3).filter(|&axis| !self.periodic[axis]);
        let gap = walled.map(|axis| self.tank.size()[axis]).fold(0.0, f64::max);
        ((Vec3::from(self.gravity) - self.supported_gravity()).norm(), gap)
    }

    /// The steady speed of the `channel`'s flow between no-slip walls, by Poiseuille's law.
    pub fn laminar_speed(&self) -> Option<f64> {
        let (drive, gap) = self.channel();
        (self.viscosity > 0.0 && gap > 0.0).then(|| drive * gap * gap / (8.0 * self.viscosity))
    }

    /// An estimate of the fastest flow. It is the speed that the liquid would reach by falling through its whole
    /// height, unless an inlet, an outlet, a solid or the tank's motion drives a faster one.
    pub fn expected_speed(&self) -> f64 {
        let g = self.supported_gravity();
        let level = |region: &Cuboid, end: f64| {
            -g.dot(&region.centre()) + end * g.abs().dot(&region.size()) / 2.0
        };
        let fall = |speed: f64, from: f64| {
            (speed * speed + 2.0 * (from - level(&self.tank, -1.0)).max(0.0)).sqrt()
        };
        let falls = self.fluid.iter().zip(&self.summary.fluids).map(|(fluid, bounds)| {
            let own = fluid
                .listed
                .iter()
                .flat_map(|file| &file.velocity)
                .map(|&it| Vec3::from(it).norm());
            let thinnest = thinnest_side(bounds);
            // Surface tension drives a drop as a fall under its own pressure would.
            let capillary = 4.0 * f64::from(self.dimensions - 1) * self.surface_tension
                / (self.density * thinnest);
            fall(
                Vec3::from(fluid.velocity).norm() + own.fold(0.0, f64::max),
                level(bounds, 1.0) + capillary / 2.0,
            )
        });
        let inflows = self
            .inlet
            .iter()
            .map(|inlet| fall(inlet.top_speed(), level(&self.mouth_of(inlet), 1.0)));
        let outlets =
            self.outlet.iter().map(|outlet| (2.0 * g.norm() * outlet.depth.unwrap_or(0.0)).sqrt());
        let solids = self.obstacle.iter().zip(&self.summary.solids).map(|(obstacle, bounds)| {
            let (rigid, radius) = (&obstacle.rigid, bounds.size().norm());
            let [speed, spin] =
                [rigid.velocity, rigid.spin].map(|it| Vec3::from(it.unwrap_or_default()).norm());
            let drop = f64::from(rigid.is_free())
                * (level(bounds, -1.0) - level(&self.occupied_by_liquid(), 1.0)).max(0.0);
            let prescribed =
                obstacle.motion.as_ref().map_or(0.0, |motion| motion.top_speed(radius));
            // Water goes round a solid faster than the solid goes.
            1.5 * (prescribed
                + (speed + spin.to_radians() * radius / 2.0).hypot((2.0 * drop).sqrt()))
        });
        // Long before a fast flow reached its laminar speed, it would turn turbulent.
        let (drive, gap) = self.channel();
        let channel =
            self.laminar_speed().unwrap_or(0.0).min((drive * gap / TURBULENT_FRICTION).sqrt());
        let shaken = self
            .tank_motion()
            .map_or(0.0, |motion| motion.top_speed(self.tank.size().norm() / 2.0));
        let others = [channel, 2.0 * shaken, Vec3::from(self.lid_velocity).norm()];
        falls.chain(inflows).chain(outlets).chain(solids).chain(others).fold(0.0, f64::max)
    }

    pub fn sound_speed(&self) -> f64 {
        self.sound_speed.unwrap_or_else(|| match self.expected_speed() {
            0.0 => 10.0,
            expected => rounded(10.0 * expected, 3),
        })
    }
}
