//! Reading the particles, the diagnostics, the gauges and the meshes.

use super::SphSolver;
use super::fluid_arrays::FluidArrays;
use super::structs::Timer;
use super::surface::surface_of;
use crate::compute::Compute;
use crate::geometry::{Solid, Triangle};
use crate::solver::{Measures, MeshKind, Observables, measures};
use crate::{Column, Particles, Result, ranks};

impl Observables for SphSolver {
    fn particles(&self, on: &Compute) -> Result<Particles> {
        let mut particles = self.read_fluid(on)?.into_particles_by_id(&["density"])?;
        let pressures =
            particles.columns[0].values.iter().map(|&density| self.sph.pressure_at(density));
        particles.columns.push(Column::new("pressure", pressures.collect()));
        particles.mass.fill(self.sph.mass());
        Ok(particles)
    }

    fn measures(&self, on: &Compute) -> Result<Measures> {
        let (Self { sph, sums, report, .. }, system) = (self, &self.verlet.system);
        let FluidArrays { store, position_id, velocity_strain, .. } = &system.fluid;
        system.fluid.remove_lost(on)?;
        on.launch(
            report,
            "sph_measure",
            sums.work(),
            &[&system.water, &store.population, position_id, velocity_strain, &sums.partials],
        )?;
        let [kinetic, potential, internal, strain] = sums.read(on)?;
        let [kinetic, potential, internal] = [kinetic, potential, internal].map(|e| e * sph.mass());
        let [spilled, leaked, drained, entered] = self.counts(on)?;
        let Timer { dt, ticks, .. } = system.read_timer(on)?;
        let mut found = measures([
            ("energy", kinetic + potential + internal),
            ("kinetic", kinetic),
            ("potential", potential),
            ("internal", internal),
            ("max_density_error", strain),
            ("dt", if ticks == 0 { self.verlet.longest_dt } else { dt.into() }),
            ("lost", spilled + leaked),
            ("spilled", spilled),
            ("leaked", leaked),
        ]);
        if !sph.inlet.is_empty() || !sph.outlet.is_empty() {
            let (count, volume) = (ranks::total(store.live(on)?), sph.summary.volume);
            found.extend(measures([
                ("count", count as f64),
                ("inflow", entered * volume),
                ("outflow", drained * volume),
            ]));
        }
        Ok(found)
    }

    fn work(&self, on: &Compute) -> Result<f64> {
        self.verlet.work(on)
    }

    fn gauges(&self, on: &Compute) -> Result<Measures> {
        self.gauges.read(on, &self.sph, &self.verlet.system)
    }

    fn moving_solids(&self, on: &Compute) -> Result<Vec<Solid>> {
        let (solids, bodies) = (self.sph.movable_solids(), &self.verlet.system.bodies);
        if solids.is_empty() {
            return Ok(Vec::new());
        }
        let (moves, space) = (bodies.displacements(&on.read(&bodies.states)?), self.sph.space());
        let placed =
            solids.iter().map(|(tag, solid)| solid.moved(&moves[*tag as usize])).map(|solid| {
                let offset = solid.centre() - space.bounds.centre();
                solid.shifted(space.nearest_image(offset) - offset)
            });
        Ok(placed
            .flat_map(|solid| solid.periodic_images(&space, 0.0).into_iter().chain([solid]))
            .collect())
    }

    fn mesh(&self, on: &Compute, kind: MeshKind) -> Result<Vec<Triangle>> {
        Ok(match kind {
            MeshKind::Solids => self.sph.surfaces_with(self.moving_solids(on)?),
            MeshKind::Surface => surface_of(
                &ranks::gather(&self.particles(on)?.position),
                self.sph.summary.volume,
                self.sph.dimensions,
            ),
        })
    }
}
