//! The forces on the bodies. Each is a file here, with its kernels in `cl/nbody/forces`.

mod calibration;
mod direct;
mod essential;
mod external;
mod force;
mod mesh;
mod multipole;
mod selection;
mod slabs;
mod tree;

pub use direct::pairs_per_launch;
pub use external::{PackedPotential, Shapes, pack_potentials};
pub use force::{FieldPart, Targets};

use super::device::{BodyArrays, Real};
use super::table::{Method, Nbody};
use crate::Result;
use crate::compute::{Arg, Buffer, Compute, Layout, Program, Tuning, Value, Work, kernel_structs};
use crate::geometry::Float4;
use crate::primitives::ParticleStore;
use direct::Direct;
use external::External;
use force::Force;
use mesh::Mesh;
use multipole::Multipole;

kernel_structs! {
    struct InlineForces<R> in "nbody/forces/inline.cl" {
        g: R,
        soft2: R,
        time: R,
        sources: u32,
        padding: u32,
    }
}

/// All of a scene's forces together, which is all that an integrator knows of them.
pub struct Forces<R> {
    /// Gravity between pairs, then any mesh, then the external potentials.
    each: Vec<Box<dyn Force<R>>>,
    /// Whether gravity is summed over every pair, as `cl/nbody/forces/inline.cl` sums it.
    pub is_direct: bool,
    /// Whether none of them changes with time.
    pub is_steady: bool,
    inline: InlineForces<R>,
    shapes: Shapes,
    pub potentials: Buffer<PackedPotential<R>>,
    softenings: Buffer<R>,
}

impl<R: Real> Forces<R> {
    pub fn declare(
        nbody: &Nbody,
        bodies: &BodyArrays<R>,
        tuning: Tuning,
        layout: &mut Layout,
    ) -> Self {
        let is_direct = nbody.solver != Method::Tree;
        let mass = nbody.statistics.mass / bodies.scale.mass;
        let mesh = bodies.split.map(|split| Mesh::declare(layout, bodies, split, mass));
        let gravity: Box<dyn Force<R>> = match is_direct {
            true => Box::new(Direct::declare(layout, tuning, bodies)),
            false => {
                Box::new(Multipole::declare(layout, tuning, bodies, nbody.accuracy, mesh.as_ref()))
            }
        };
        let mesh = mesh.map(|mesh| Box::new(mesh) as Box<dyn Force<R>>);
        let external = External::declare(layout, nbody, bodies);
        let (g, soft2, sources) = (R::of(bodies.g), bodies.soft2(), bodies.sources() as u32);
        Self {
            potentials: external.potentials.clone(),
            softenings: bodies.softenings.clone(),
            each: [Some(gravity), mesh, Some(Box::new(external))].into_iter().flatten().collect(),
            is_direct,
            inline: InlineForces { g, soft2, time: R::of(0.0), sources, padding: 0 },
            shapes: Shapes::of(nbody),
            is_steady: nbody.potential.iter().all(|potential| potential.pattern_speed.is_none()),
        }
    }

    pub fn prepare(&self, on: &Compute) -> Result<()> {
        self.each.iter().try_for_each(|force| force.prepare(on))
    }

    /// What gravity carries from one evaluation to the next.
    pub fn carried_state(&self) -> Option<&ParticleStore> {
        self.each[0].carried_state()
    }

    /// A count of gravity's work since this was last asked.
    pub fn take_work(&self, bodies: &BodyArrays<R>) -> f64 {
        self.each[0].take_work().unwrap_or(bodies.len() as f64)
    }

    /// An array that holds nothing between evaluations, if gravity is by the tree.
    pub fn spare(&self) -> Option<&Buffer<Float4>> {
        self.each[0].spare()
    }

    /// Leaves every body's potential in the field. The tree finds it with each acceleration, for little more.
    pub fn find_potentials(&self, on: &Compute, bodies: &BodyArrays<R>) -> Result<()> {
        if self.is_direct { self.apply(on, bodies, FieldPart::Potential) } else { Ok(()) }
    }

    /// Submits the kernels that find one part of every body's field.
    pub fn apply(&self, on: &Compute, bodies: &BodyArrays<R>, part: FieldPart) -> Result<()> {
        self.apply_to(on, bodies, part, Targets::All)
    }

    /// The same for some of the bodies. In a box, it first brings back those that have left, if it sorts them.
    pub fn apply_to(
        &self,
        on: &Compute,
        bodies: &BodyArrays<R>,
        part: FieldPart,
        targets: Targets,
    ) -> Result<()> {
        if bodies.split.is_some() && !matches!(targets, Targets::Due { sorts: false, .. }) {
            Mesh::wrap(on, bodies)?;
        }
        self.each.iter().try_for_each(|force| force.apply(on, bodies, part, targets))
    }

    /// Finds the accelerations of bodies that have none yet.
    pub fn apply_afresh(&self, on: &Compute, bodies: &BodyArrays<R>) -> Result<()> {
        bodies.split.map(|_| Mesh::wrap(on, bodies)).transpose()?;
        self.each.iter().try_for_each(|force| force.estimate(on, bodies))?;
        self.apply(on, bodies, FieldPart::Acceleration)
    }

    /// Finds one part of the bodies' own gravity where no sub-interval follows. In open space the tree's first estimate is accurate enough.
    pub fn apply_once(&self, on: &Compute, bodies: &BodyArrays<R>, part: FieldPart) -> Result<()> {
        match (self.is_direct, bodies.split) {
            (true, _) => self.apply(on, bodies, part),
            (false, Some(_)) => self.apply_afresh(on, bodies),
            (false, None) => self.each[0].estimate(on, bodies),
        }
    }

    /// A file whose own kernels call the forces as functions.
    pub fn inline_program(&self, bodies: &BodyArrays<R>, file: &'static str) -> Program {
        self.shapes.define(bodies.program(file), FieldPart::Acceleration)
    }

    /// Launches such a kernel, which takes `FORCE_ARGUMENTS` and then its `own`. Its times count from `time`.
    pub fn launch_inline(
        &self,
        on: &Compute,
        (program, kernel): (&Program, &'static str),
        work: Work,
        time: f64,
        own: &[&dyn Arg],
    ) -> Result<()> {
        let inline = Value(InlineForces { time: R::of(time), ..self.inline });
        on.launch(
            program,
            kernel,
            work,
            &[&[&inline as &dyn Arg, &self.potentials, &self.softenings], own].concat(),
        )
    }
}
