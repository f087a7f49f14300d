//! The terms that take passes of their own: the hosts for `cl/sph/tension.cl`, `thick.cl` and `openings.cl`.

use super::arrays::{FluidArrays, WallArrays};
use super::neighbourhood::Neighbourhood;
use crate::compute::{Buffer, Compute, Layout, Program, Value, Work};
use crate::families::sph::Sph;
use crate::geometry::Float4;
use crate::{Result, ranks};

pub struct Tension {
    /// Both are empty if there is no surface tension.
    normal_weight: Buffer<Float4>,
    pub capillary_pressure: Buffer<f32>,
    is_on: bool,
    program: Program,
}

impl Tension {
    pub fn declare(sph: &Sph, all: &Neighbourhood, layout: &mut Layout) -> Self {
        let is_on = sph.surface_tension > 0.0;
        let count = all.fluid.store.capacity() * usize::from(is_on);
        Self {
            is_on,
            normal_weight: layout.scratch("normal_weight", count),
            capillary_pressure: layout.scratch("capillary_pressure", count),
            program: all.program("sph/tension.cl", all.clusters),
        }
    }

    pub fn find(&self, on: &Compute, all: &Neighbourhood) -> Result<()> {
        let Self { normal_weight, capillary_pressure, is_on, program } = self;
        if !is_on {
            return Ok(());
        }
        normal_weight.resize(all.fluid.store.capacity());
        capillary_pressure.resize(all.fluid.store.capacity());
        all.launch(on, (program, "sph_normals"), all.each_cluster(), &[normal_weight])?;
        all.launch(
            on,
            (program, "sph_capillary"),
            all.each_cluster(),
            &[normal_weight, capillary_pressure],
        )
    }
}

pub struct Thickness {
    count: u32,
    longest_dt: f32,
    stages: [Buffer<Float4>; 2],
    program: Program,
}

impl Thickness {
    /// None if viscosity is stable without it.
    pub fn declare(
        sph: &Sph,
        all: &Neighbourhood,
        longest_dt: f64,
        layout: &mut Layout,
    ) -> Option<Self> {
        Some(sph.viscous_stages(longest_dt)).filter(|&count| count > 1).map(|count| Self {
            count,
            longest_dt: longest_dt as f32,
            stages: [(); 2].map(|()| layout.scratch("viscous_stage", sph.summary.fluid)),
            program: all.program("sph/thick.cl", all.clusters),
        })
    }

    pub fn kick(&self, on: &Compute, all: &Neighbourhood) -> Result<()> {
        let FluidArrays { store, sorted, position_id, velocity_strain, rates, .. } = &all.fluid;
        let (program, each, [mut latest, mut older]) =
            (&self.program, all.fluid.each_particle(), self.stages.each_ref());
        let gain = &Value(2.0 / (self.count * (self.count + 1)) as f32);
        on.launch(
            program,
            "sph_first_stage",
            each,
            &[&store.population, &sorted.velocity_volume, rates, gain, latest, older],
        )?;
        for number in 2..=self.count {
            let (dt, number) = (&Value(self.longest_dt), &Value(number as f32));
            all.launch(
                on,
                (program, "sph_next_stage"),
                all.each_cluster(),
                &[rates, gain, dt, number, latest, older],
            )?;
            (latest, older) = (older, latest);
        }
        on.launch(
            program,
            "sph_thick_kick",
            each,
            &[&all.timer, &store.population, position_id, latest, velocity_strain, rates],
        )
    }
}

pub struct Inlets {
    /// The place in the walls' store of their first particle.
    pub first: u32,
    program: Program,
}

impl Inlets {
    pub fn of(sph: &Sph, all: &Neighbourhood) -> Option<Self> {
        let program = Program::new("sph/openings.cl")
            .with("LOADS", all.has_loads)
            .with("DIVIDED", ranks::is_divided());
        (!sph.inlet.is_empty()).then_some(Self { first: 0, program })
    }

    pub fn drift(&self, on: &Compute, all: &Neighbourhood) -> Result<()> {
        let (WallArrays { labels, at_rest, .. }, count) = (&all.walls, all.walls.count());
        let work = Work::Items((count.0 - self.first) as usize);
        on.launch(
            &self.program,
            "sph_drift_inlets",
            work,
            &[&all.timer, &all.bodies.states, labels, &Value(self.first), &count, at_rest],
        )
    }

    /// Drops the particles that have left, and adds those that have come in. It ends a sub-interval.
    pub fn exchange(&self, on: &Compute, all: &Neighbourhood) -> Result<()> {
        let Neighbourhood { fluid, walls, bodies, water, .. } = all;
        on.launch(
            &self.program,
            "sph_exchange",
            Work::Groups(1),
            &[
                &fluid.sorted.grid.cells,
                &fluid.sorted.grid.starts,
                water,
                &bodies.plans,
                &bodies.states,
                &walls.labels,
                &Value(self.first),
                &walls.count(),
                &walls.places,
                &walls.sorted.position_pressure,
                &walls.at_rest,
                &Value(fluid.store.capacity() as u32),
                &fluid.store.population,
                &fluid.position_id,
                &fluid.velocity_strain,
                &fluid.rates,
                &fluid.stopped,
                &fluid.loss_counts,
                &fluid.present,
                &all.roles,
                &fluid.id_high,
                &fluid.next_high,
                &Value([ranks::rank(), ranks::count()].map(|it| it as u32)),
            ],
        )
    }
}
