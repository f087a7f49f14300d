//! The pull of the fixed potentials: the host for `cl/nbody/forces/external.cl`.

use super::force::{FieldPart, Force};
use crate::Result;
use crate::compute::{Buffer, Compute, Layout, Program, kernel_structs};
use crate::families::nbody::body_arrays::BodyArrays;
use crate::families::nbody::external_potential::ExternalPotential;
use crate::families::nbody::real::Real;

kernel_structs! {
    pub struct PackedPotential<R> as ExternalPotential in "nbody/forces/external.cl" {
        centre: [R; 4],
        gm: R,
        scale_length: R,
        scale_height: R,
        is_nfw: R,
    }
}

pub struct External<R> {
    packed: Vec<PackedPotential<R>>,
    pub potentials: Buffer<PackedPotential<R>>,
}

/// The form of a file that includes these kernels.
pub fn program<R: Real>(
    file: Program,
    potentials: &Buffer<PackedPotential<R>>,
    part: FieldPart,
) -> Program {
    part.of(file).with("EXTERNAL_POTENTIALS", potentials.len() as u32)
}

impl<R: Real> External<R> {
    pub fn declare(
        layout: &mut Layout,
        potentials: &[ExternalPotential],
        bodies: &BodyArrays<R>,
    ) -> Self {
        let BodyArrays { scale, g, .. } = bodies;
        let packed = potentials.iter().map(|potential| {
            let [length, height] = potential.scales().map(|length| length / scale.frame.length);
            let centre: [f64; 4] = scale.frame.enter(potential.position.into()).push(0.0).into();
            PackedPotential {
                centre: centre.map(R::of),
                gm: R::of(g * potential.strength() / scale.mass),
                scale_length: R::of(length),
                scale_height: R::of(height.max(R::LEAST_SOFTENING)),
                is_nfw: R::of(potential.is_halo().into()),
            }
        });
        Self {
            packed: packed.collect(),
            potentials: layout.scratch("potentials", potentials.len()),
        }
    }
}

impl<R: Real> Force<R> for External<R> {
    fn prepare(&self, on: &Compute) -> Result<()> {
        on.write(&self.potentials, &self.packed)
    }

    fn apply(&self, on: &Compute, bodies: &BodyArrays<R>, part: FieldPart) -> Result<()> {
        if self.packed.is_empty() {
            return Ok(());
        }
        let program = program(bodies.program("nbody/forces/external.cl"), &self.potentials, part);
        on.launch(
            &program,
            "external_add",
            bodies.each_body(),
            &[&self.potentials, &bodies.position_mass, &bodies.count(), &bodies.field],
        )
    }
}
