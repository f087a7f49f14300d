//! The quantities that follow from a tank's parameters.

use super::Sph;
use super::motion::Motion;
use super::openings::Face;
use super::paddle::{PaddleKind, Wavemaker};
use super::rigid::RigidBody;
use super::table::Method;
use crate::geometry::{Cuboid, Domain, Vec3};
use crate::text::rounded;

/// The friction coefficient of a turbulent flow over a smooth wall, at about its least.
const TURBULENT_FRICTION: f64 = 0.003;

/// The most stages that smooth the acceleration of a thick liquid.
const MOST_STAGES: f64 = 32.0;

impl Sph {
    /// What a wall particle belongs to, as `cl/sph/water.cl` has it.
    pub(super) const TANK_TAG: u32 = 0;
    pub(super) const PADDLE_TAG: u32 = 1;

    pub(super) fn obstacle_tag(index: usize) -> u32 {
        2 + index as u32
    }

    pub(super) fn inlet_tag(&self, index: usize) -> u32 {
        Self::obstacle_tag(self.obstacle.len() + index)
    }

    pub(super) fn obstacle_named(&self, name: &str) -> Option<usize> {
        self.obstacle.iter().position(|solid| solid.name.as_deref() == Some(name))
    }

    /// Whether a gauge reads the force or the moment on an obstacle.
    pub(super) fn is_gauged(&self, index: usize) -> bool {
        let mut names = self.gauge.iter().flat_map(|gauge| gauge.force.iter().chain(&gauge.moment));
        names.any(|name| self.obstacle[index].name.as_ref() == Some(name))
    }

    pub(super) fn in_plane(&self, [x, y, z]: [f64; 3]) -> Vec3 {
        Vec3::new(x, if self.dimensions == 2 { 0.0 } else { y }, z)
    }

    /// An obstacle's centre of mass at the start.
    pub(super) fn centre_of(&self, index: usize) -> Vec3 {
        let own = self.summary.moments.get(index).map_or([0.0; 3], |moments| moments.centre);
        self.obstacle[index].rigid.center_of_mass.unwrap_or(own).into()
    }

    pub(super) fn rigid_body(&self, index: usize) -> Option<RigidBody> {
        let obstacle = Some(&self.obstacle[index]).filter(|it| it.rigid.is_free())?;
        let rotation = obstacle.shape.keys.rotation().into_inner();
        Some(obstacle.rigid.body(self.summary.moments[index], rotation, self.dimensions))
    }

    pub(super) fn tank_motion(&self) -> Option<Motion> {
        self.motion.clone().or(self.shake.map(Into::into))
    }

    /// How far particles go on beyond an outlet.
    pub(super) fn buffer_length(&self) -> f64 {
        2.0 * self.smoothing * self.spacing.unwrap_or(0.0)
    }

    /// The tank, with its outlets' buffers.
    pub(super) fn basin(&self) -> Cuboid {
        self.outlet
            .iter()
            .fold(self.tank, |basin, outlet| outlet.face.moved_out(basin, self.buffer_length()))
    }
    pub(super) fn spacing(&self) -> f64 {
        self.spacing.expect("resolving a scene sets the spacing")
    }

    /// The smoothing length.
    pub(super) fn h(&self) -> f64 {
        self.smoothing * self.spacing()
    }

    /// The tank, with its periodic axes.
    pub(super) fn space(&self) -> Domain {
        Domain { bounds: self.tank, periodic: self.periodic }
    }

    /// Where particles may be: the tank, and the air above an open one.
    pub(super) fn interior(&self) -> Cuboid {
        let mut interior = self.basin();
        if !self.lid && !self.periodic[2] {
            interior.max[2] = f64::INFINITY;
        }
        interior
    }

    /// The tank, and any liquid that starts above it.
    pub(super) fn occupied(&self) -> Cuboid {
        let mouths = self.inlet.iter().map(|inlet| self.mouth_of(inlet));
        mouths.fold(self.tank.union(self.occupied_by_liquid()), Cuboid::union)
    }

    pub(super) fn occupied_by_liquid(&self) -> Cuboid {
        self.summary.fluids.iter().copied().reduce(Cuboid::union).unwrap_or(self.tank)
    }

    /// The part of gravity that walls bear. The rest drives a flow along periodic axes.
    pub(super) fn weight(&self) -> Vec3 {
        Vec3::from_fn(|axis, _| if self.periodic[axis] { 0.0 } else { self.gravity[axis] })
    }

    /// The depth of the water at the paddle.
    pub(super) fn depth(&self) -> f64 {
        self.summary.paddle_depth
    }

    pub(super) fn wavemaker(&self) -> Option<Wavemaker> {
        let (depth, g, seed) = (self.depth(), -self.gravity[2], self.summary.seed);
        self.paddle.map(|paddle| Wavemaker { paddle, depth, g, seed })
    }

    /// Where the paddle meets the bed.
    pub(super) fn paddle_foot(&self) -> Vec3 {
        let at_paddle = self
            .summary
            .fluids
            .iter()
            .filter(|fluid| fluid.min[0] < self.tank.min[0] + self.spacing());
        let surface =
            at_paddle.map(|fluid| fluid.max[2]).fold(self.tank.min[2] + self.depth(), f64::max);
        Vec3::new(self.tank.min[0], self.tank.centre().y, surface - self.depth())
    }

    /// The metres or radians by which an absorbing paddle may leave its track.
    pub(super) fn paddle_yield(&self) -> f64 {
        let absorbing = self.wavemaker().filter(|it| it.paddle.absorption);
        absorbing.map_or(0.0, |it| 2.0 * it.amplitude())
    }

    /// How far along x any part of the paddle may go from where it rests.
    pub(super) fn paddle_travel(&self) -> f64 {
        self.wavemaker().map_or(0.0, |it| {
            let lever = if it.paddle.kind == PaddleKind::Flap { self.tank.size().z } else { 1.0 };
            lever * (it.amplitude() + self.paddle_yield())
        })
    }

    /// Waves are damped at the rate gain × (x - start)² beyond start. This gives the start and gain.
    pub(super) fn damping_zone(&self) -> (f64, f64) {
        let Some(it) = self.wavemaker() else { return (self.tank.max[0], 0.0) };
        let usual = it.wavelength().unwrap_or(0.0).min(self.tank.size().x / 2.0);
        let length = it.paddle.damping.unwrap_or(usual);
        let period = it.paddle.period.unwrap_or(length / (it.g * it.depth).sqrt());
        (
            self.tank.max[0] - length,
            if length > 0.0 { 12.0 / period / (length * length) } else { 0.0 },
        )
    }

    /// The gravity along periodic axes, and the width of the channel that it drives a flow through.
    pub(super) fn channel(&self) -> (f64, f64) {
        let walled = (0..3).filter(|&axis| !self.periodic[axis]);
        let gap = walled.map(|axis| self.tank.size()[axis]).fold(0.0, f64::max);
        ((Vec3::from(self.gravity) - self.weight()).norm(), gap)
    }

    /// The speed at which viscosity holds that flow between walls that drag on it, by Poiseuille's law.
    pub(super) fn laminar_speed(&self) -> Option<f64> {
        let (drive, gap) = self.channel();
        (self.viscosity > 0.0 && gap > 0.0).then(|| drive * gap * gap / (8.0 * self.viscosity))
    }

    /// The speed of a fall across the liquid's whole height, on top of its speed at the start; or of
    /// the flow that anything else drives, if that is more.
    pub(super) fn expected_speed(&self) -> f64 {
        let g = self.weight();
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
            let thinnest =
                bounds.size().iter().copied().filter(|&side| side > 0.0).fold(f64::MAX, f64::min);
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

    pub(super) fn sound_speed(&self) -> f64 {
        self.sound_speed.unwrap_or_else(|| match self.expected_speed() {
            0.0 => 10.0,
            expected => rounded(10.0 * expected, 3),
        })
    }

    pub(super) fn artificial_viscosity(&self) -> f64 {
        let usual = match (self.viscosity, self.paddle, self.method) {
            (0.0, Some(_), Method::DeltaPlus) => 0.001,
            (0.0, ..) => 0.02,
            _ => 0.0,
        };
        // It acts like a kinematic viscosity of about alpha h c / 16.
        let lacking = self.ripple_viscosity() - self.viscosity;
        self.artificial_viscosity
            .unwrap_or_else(|| (16.0 * lacking / (self.h() * self.sound_speed())).max(usual))
    }

    /// Under surface tension, ripples a few particles long grow unless the viscosity is at least this.
    pub(super) fn ripple_viscosity(&self) -> f64 {
        0.08 * (self.surface_tension * self.h() / self.density).sqrt()
    }

    /// Whether the liquid fills a tank that nothing enters or leaves.
    pub(super) fn is_sealed(&self) -> bool {
        self.summary.is_full && self.inlet.is_empty() && self.outlet.is_empty()
    }

    /// Whether viscosity acts along the line between two particles, as a free surface needs.
    pub(super) fn has_central_viscosity(&self) -> bool {
        self.viscosity > 0.0 && self.method == Method::DeltaPlus && !self.summary.is_full
    }

    /// Particles shift at this times h², the rate of strain and the gradient of their concentration.
    pub(super) fn shifting_rate(&self) -> f64 {
        if self.method == Method::DeltaPlus { 100.0 * self.shifting } else { 0.0 }
    }

    /// The longest sub-interval at which sound, ripples and springs are stable.
    fn inviscid_dt(&self) -> f64 {
        let h = self.h();
        let ripples = 0.1 * (self.density * h.powi(3) / self.surface_tension).sqrt();
        let bodies = (0..self.obstacle.len())
            .filter_map(|k| Some(self.obstacle[k].rigid.stable_dt(&self.rigid_body(k)?)));
        bodies.fold((self.cfl * h / self.sound_speed()).min(ripples), f64::min)
    }

    /// The longest at which viscosity is, in one stage.
    pub(super) fn viscous_dt(&self) -> f64 {
        let h = self.h();
        // Artificial viscosity acts like a kinematic one of alpha h c / 8 at most, and Monaghan and
        // Gingold's term damps the shortest waves twice as fast as Morris's.
        let laminar = self.viscosity * if self.has_central_viscosity() { 2.0 } else { 1.0 };
        0.08 * h * h / (laminar + self.artificial_viscosity() * h * self.sound_speed() / 8.0)
    }

    /// How many stages of `cl/sph/thick.cl` make viscosity stable over a sub-interval. 1 needs none.
    pub(super) fn viscous_stages(&self, dt: f64) -> u32 {
        let stages = ((1.0 + 8.0 * dt / self.viscous_dt()).sqrt() - 1.0) / 2.0;
        let has_stages = self.method == Method::DeltaPlus && self.viscosity > 0.0;
        if has_stages { (stages - 1e-9).ceil().clamp(1.0, MOST_STAGES) as u32 } else { 1 }
    }

    pub(super) fn stable_dt(&self) -> f64 {
        let stages = f64::from(self.viscous_stages(self.inviscid_dt()));
        self.inviscid_dt().min(self.viscous_dt() * stages * (stages + 1.0) / 2.0)
    }

    /// The z of the surface that an outlet on this face holds.
    pub(super) fn outlet_level(&self, face: Face) -> Option<f64> {
        Some(self.tank.min[2] + self.outlet.iter().find(|outlet| outlet.face == face)?.depth?)
    }

    /// The mass of a particle.
    pub(super) fn mass(&self) -> f64 {
        self.density * self.summary.volume
    }

    /// Tait's equation: the pressure at a density.
    pub(super) fn pressure_at(&self, density: f64) -> f64 {
        self.stiffness() * ((density / self.density).powi(7) - 1.0)
    }

    pub(super) fn density_at(&self, pressure: f64) -> f64 {
        self.density * (1.0 + pressure / self.stiffness()).powf(1.0 / 7.0)
    }

    pub(super) fn stiffness(&self) -> f64 {
        self.density * self.sound_speed().powi(2) / 7.0
    }

    /// The constant of Wendland's kernel, which is its value at r = 0.
    pub(super) fn kernel_peak(&self) -> f64 {
        let shape = if self.dimensions == 2 { 7.0 / 4.0 } else { 21.0 / 16.0 };
        shape / (std::f64::consts::PI * self.h().powi(self.dimensions as i32))
    }
}
