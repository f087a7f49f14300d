//! What every force implements.

use crate::Result;
use crate::compute::{Buffer, Compute, Program};
use crate::families::nbody::device::BodyArrays;
use crate::geometry::Float4;
use crate::primitives::ParticleStore;

/// Which part of the bodies' `field` to find.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FieldPart {
    Acceleration,
    Potential,
}

impl FieldPart {
    /// The form of a force's kernels that finds this part.
    pub fn of(self, program: Program) -> Program {
        program.with("POTENTIAL", self == Self::Potential)
    }
}

/// Whose field to find.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Targets {
    All,
    /// Those that `cl/nbody/due.cl` says are due.
    Due {
        /// Sorting all the bodies afresh is worth it only now and then.
        sorts: bool,
        /// About how many are due on this rank.
        expected: usize,
    },
}

impl Targets {
    /// The form of a force's kernels that takes these.
    pub fn of(self, program: Program) -> Program {
        if self == Self::All { program } else { program.with("ONLY_DUE", true) }
    }
}

/// Something that accelerates the bodies. It knows nothing of time steps.
pub trait Force<R>: Send {
    /// Fills the buffers that follow from the scene alone.
    fn prepare(&self, _on: &Compute) -> Result<()> {
        Ok(())
    }

    /// What it carries from one evaluation to the next, if anything. All zeros is a valid start.
    fn carried_state(&self) -> Option<&ParticleStore> {
        None
    }

    /// A count of its work since this was last asked, where that depends on more than the number of bodies.
    fn take_work(&self) -> Option<f64> {
        None
    }

    /// An array of its own that holds nothing between evaluations.
    fn spare(&self) -> Option<&Buffer<Float4>> {
        None
    }

    /// Leaves rough accelerations in the field, if `apply` needs some and there are none yet.
    fn estimate(&self, _on: &Compute, _bodies: &BodyArrays<R>) -> Result<()> {
        Ok(())
    }

    /// Submits its share of one part of the field. The bodies' own gravity comes first and replaces
    /// what is there, which saves a pass to clear it. Every other force adds.
    fn apply(
        &self,
        on: &Compute,
        bodies: &BodyArrays<R>,
        part: FieldPart,
        targets: Targets,
    ) -> Result<()>;
}
