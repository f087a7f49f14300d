//! The bodies, with all that acts on them.

mod environment;

pub use environment::{Environment, Parameters};

use super::device::{BodyArrays, Real};
use super::forces::{FieldPart, Forces};
use super::table::Nbody;
use crate::Result;
use crate::compute::{Arg, Buffer, Compute, Layout, Program, Value, Work};
use crate::solver::SolverContext;

pub struct System<R> {
    pub bodies: BodyArrays<R>,
    /// Those that depend only on position.
    pub forces: Forces<R>,
    pub environment: Environment<R>,
    /// The accelerations by the extra forces, if there are any.
    extra: Option<Buffer<[R; 4]>>,
    /// Whom each body has touched, if they collide.
    contacts: Option<Buffer<u32>>,
    has_escapes: bool,
}

impl<R: Real> System<R> {
    pub fn declare(
        nbody: &Nbody,
        bodies: BodyArrays<R>,
        context: &SolverContext,
        layout: &mut Layout,
    ) -> Self {
        Self {
            forces: Forces::declare(nbody, &bodies, context.tuning, layout),
            environment: Environment::declare(nbody, 1, context, layout),
            extra: nbody.has_extra_forces().then(|| layout.scratch("extra", bodies.len())),
            contacts: nbody.collisions.map(|_| layout.scratch("contacts", bodies.len())),
            has_escapes: nbody.escape_radius.is_some(),
            bodies,
        }
    }

    /// Whether there is nothing but forces that depend only on position.
    pub fn is_plain(&self) -> bool {
        self.extra.is_none() && self.contacts.is_none() && !self.has_escapes
    }

    pub fn program(&self, file: &'static str) -> Program {
        self.environment.program(&self.bodies, file)
    }

    /// Launches a kernel that takes `SYSTEM_ARGUMENTS`, for the sub-interval with this number in its stride.
    pub fn launch(
        &self,
        on: &Compute,
        interval: usize,
        kernel: (&Program, &'static str),
        work: Work,
        own: &[&dyn Arg],
    ) -> Result<()> {
        self.environment.launch(on, (&self.bodies, interval), kernel, work, own)
    }

    pub fn extra_program(&self) -> Option<Program> {
        self.extra.as_ref().map(|_| self.program("nbody/forces/extra_field.cl"))
    }

    /// Finds every body's acceleration. The velocities are `lag` behind the positions.
    pub fn accelerate(&self, on: &Compute, lag: f64) -> Result<()> {
        self.forces.apply(on, &self.bodies, FieldPart::Acceleration)?;
        self.add_extra(on, lag)
    }

    /// Adds the extra forces to accelerations that lack them.
    pub fn add_extra(&self, on: &Compute, lag: f64) -> Result<()> {
        let (Some((extra, program)), bodies) =
            (self.extra.as_ref().zip(self.extra_program()), &self.bodies)
        else {
            return Ok(());
        };
        let [time, lag] = &[bodies.time, lag].map(|it| Value(R::of(it)));
        self.launch(
            on,
            0,
            (&program, "extra_find"),
            bodies.each_body(),
            &[&bodies.field, time, lag, extra],
        )?;
        on.launch(
            &program,
            "extra_add",
            bodies.each_body(),
            &[extra, &bodies.count(), &bodies.field],
        )
    }

    /// Makes the bodies collide that have touched while moving straight on for the last `dt`.
    pub fn collide_along_straight_paths(
        &self,
        on: &Compute,
        interval: usize,
        dt: f64,
    ) -> Result<()> {
        let Some(contacts) = &self.contacts else { return Ok(()) };
        let (program, work, dt) =
            (&self.program("nbody/straight_paths.cl"), self.bodies.each_body(), &Value(R::of(dt)));
        self.launch(on, interval, (program, "contacts_find"), work, &[dt, contacts])?;
        [1u32, 0].into_iter().try_for_each(|takes_tracers| {
            self.launch(
                on,
                interval,
                (program, "contacts_resolve"),
                work,
                &[dt, contacts, &Value(takes_tracers)],
            )
        })
    }

    /// Removes the bodies that are too far away at the end of a sub-interval of this length.
    pub fn remove_escapers(&self, on: &Compute, interval: usize, dt: f64) -> Result<()> {
        if !self.has_escapes {
            return Ok(());
        }
        let (program, [dt, time]) = (
            &self.program("nbody/straight_paths.cl"),
            &[dt, self.bodies.time].map(|it| Value(R::of(it))),
        );
        self.launch(on, interval, (program, "escapes_remove"), Work::Groups(1), &[dt, time])
    }
}
