//! Viscosity that is too strong for one explicit step: the host for `cl/sph/thick.cl`.

use super::fluid_arrays::FluidArrays;
use super::system::System;
use crate::Result;
use crate::compute::{Buffer, Compute, Layout, Program, Value};
use crate::families::sph::Sph;
use crate::geometry::Float4;

pub struct ViscousStages {
    count: u32,
    longest_dt: f32,
    stages: [Buffer<Float4>; 2],
    program: Program,
}

impl ViscousStages {
    /// None if viscosity is stable in one stage.
    pub fn declare(
        sph: &Sph,
        system: &System,
        longest_dt: f64,
        layout: &mut Layout,
    ) -> Option<Self> {
        Some(sph.viscous_stages(longest_dt)).filter(|&count| count > 1).map(|count| Self {
            count,
            longest_dt: longest_dt as f32,
            stages: [(); 2].map(|()| layout.scratch("viscous_stage", sph.summary.fluid)),
            program: system.program("sph/thick.cl", system.clusters),
        })
    }

    pub fn kick(&self, on: &Compute, system: &System) -> Result<()> {
        let FluidArrays { store, sorted, position_id, velocity_strain, rates, .. } = &system.fluid;
        let (program, each, [mut latest, mut older]) =
            (&self.program, system.fluid.each_particle(), self.stages.each_ref());
        let gain = &Value(2.0 / (self.count * (self.count + 1)) as f32);
        on.launch(
            program,
            "sph_first_stage",
            each,
            &[&store.population, &sorted.velocity_volume, rates, gain, latest, older],
        )?;
        for number in 2..=self.count {
            let (dt, number) = (&Value(self.longest_dt), &Value(number as f32));
            system.launch(
                on,
                (program, "sph_next_stage"),
                system.each_cluster(),
                &[rates, gain, dt, number, latest, older],
            )?;
            (latest, older) = (older, latest);
        }
        on.launch(
            program,
            "sph_thick_kick",
            each,
            &[&system.timer, &store.population, position_id, latest, velocity_strain, rates],
        )
    }
}
