//! The pull of the external potentials: the host for `cl/nbody/forces/external.cl`.

use super::force::{FieldPart, Force, Targets};
use crate::Result;
use crate::compute::{Buffer, Compute, Layout, Program, Value, kernel_structs};
use crate::families::nbody::device::{BodyArrays, Real};
use crate::families::nbody::initial_conditions::Formula;
use crate::families::nbody::table::Nbody;
use crate::particles::Scale;
use crate::particles::units::GRAVITATIONAL_CONSTANT;

kernel_structs! {
    pub struct PackedPotential<R> as ExternalPotential in "nbody/forces/external.cl" {
        centre: [R; 4],
        gm: R,
        scale_length: R,
        scale_height: R,
        shape: R,
        width: R,
        angle: R,
        pattern_speed: R,
        padding: R,
    }
}

/// How many formulas a scene's potentials have, and a bit for each kind among them.
#[derive(Clone, Copy)]
pub struct Shapes {
    pub count: usize,
    bits: u32,
}

impl Shapes {
    pub fn of(nbody: &Nbody) -> Self {
        let each = nbody.potential.iter().flat_map(|potential| potential.components());
        each.fold(Self { count: 0, bits: 0 }, |all, it| Self {
            count: all.count + 1,
            bits: all.bits | 1 << it.formula as u32,
        })
    }

    /// The form of a file that includes these kernels.
    pub fn define(self, file: Program, part: FieldPart) -> Program {
        part.of(file).with("EXTERNAL_POTENTIALS", self.count as u32).with("SHAPES", self.bits)
    }
}

pub fn pack_potentials<R: Real>(nbody: &Nbody, scale: &Scale) -> Vec<PackedPotential<R>> {
    let (g, length) = (nbody.g() / scale.unit(GRAVITATIONAL_CONSTANT), scale.frame.length);
    let each = nbody.potential.iter().flat_map(|potential| {
        let centre: [f64; 4] = scale.frame.enter(potential.position.into()).push(0.0).into();
        potential.components().into_iter().map(move |it| PackedPotential {
            centre: centre.map(R::of),
            gm: R::of(g * it.mass / scale.mass),
            scale_length: R::of(it.length / length),
            scale_height: R::of((it.height / length).max(R::LEAST_SOFTENING)),
            shape: R::of((it.formula as u32).into()),
            width: R::of(it.width / if it.formula == Formula::Bar { length } else { 1.0 }),
            angle: R::of(it.angle),
            pattern_speed: R::of(it.pattern_speed * scale.time),
            padding: R::of(0.0),
        })
    });
    each.collect()
}

pub struct External<R> {
    packed: Vec<PackedPotential<R>>,
    shapes: Shapes,
    pub potentials: Buffer<PackedPotential<R>>,
}

impl<R: Real> External<R> {
    pub fn declare(layout: &mut Layout, nbody: &Nbody, bodies: &BodyArrays<R>) -> Self {
        let packed = pack_potentials(nbody, &bodies.scale);
        Self {
            potentials: layout.scratch("potentials", packed.len()),
            shapes: Shapes::of(nbody),
            packed,
        }
    }
}

impl<R: Real> Force<R> for External<R> {
    fn prepare(&self, on: &Compute) -> Result<()> {
        on.write(&self.potentials, &self.packed)
    }

    fn apply(
        &self,
        on: &Compute,
        bodies: &BodyArrays<R>,
        part: FieldPart,
        targets: Targets,
    ) -> Result<()> {
        if self.packed.is_empty() {
            return Ok(());
        }
        on.launch(
            &targets.of(self.shapes.define(bodies.program("nbody/forces/external.cl"), part)),
            "external_add",
            bodies.each_body(),
            &[
                &self.potentials,
                &bodies.position_mass,
                &bodies.count(),
                &Value(R::of(bodies.time)),
                &bodies.levels,
                &bodies.due,
                &bodies.field,
            ],
        )
    }
}
