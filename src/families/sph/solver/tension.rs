//! Surface tension: the host for `cl/sph/tension.cl`.

use super::system::System;
use crate::Result;
use crate::compute::{Buffer, Compute, Layout, Program};
use crate::families::sph::Sph;
use crate::geometry::Float4;

pub struct Tension {
    /// Both are empty if there is no surface tension.
    normal_weight: Buffer<Float4>,
    pub capillary_pressure: Buffer<f32>,
    is_on: bool,
    program: Program,
}

impl Tension {
    pub fn declare(sph: &Sph, system: &System, layout: &mut Layout) -> Self {
        let is_on = sph.surface_tension > 0.0;
        let count = system.fluid.store.capacity() * usize::from(is_on);
        Self {
            is_on,
            normal_weight: layout.scratch("normal_weight", count),
            capillary_pressure: layout.scratch("capillary_pressure", count),
            program: system.program("sph/tension.cl", system.clusters),
        }
    }

    pub fn find(&self, on: &Compute, system: &System) -> Result<()> {
        let Self { normal_weight, capillary_pressure, is_on, program } = self;
        if !is_on {
            return Ok(());
        }
        normal_weight.resize(system.fluid.store.capacity());
        capillary_pressure.resize(system.fluid.store.capacity());
        system.launch(on, (program, "sph_normals"), system.each_cluster(), &[normal_weight])?;
        system.launch(
            on,
            (program, "sph_capillary"),
            system.each_cluster(),
            &[normal_weight, capillary_pressure],
        )
    }
}
