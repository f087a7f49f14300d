//! What can be read from a simulation. Reading never changes its trajectory.

use super::stepping::Simulation;
use crate::solver::{Analysis, Measures, MeshKind};
use crate::{Array, Column, Error, Particles, Result, Snapshot};

impl Simulation {
    /// Copies the particles from the device.
    pub fn particles(&self) -> Result<Particles> {
        let particles = self.plan.solver.particles(&self.compute)?;
        if particles.is_finite() { Ok(particles) } else { Err(self.blew_up()) }
    }

    /// Copies a custom scene's grids from the device, with its other buffers that are not per
    /// particle. A grid's axes come in NumPy's order: depth, height, width, then any components.
    pub fn arrays(&self) -> Result<Vec<(String, Array)>> {
        self.plan.solver.arrays(&self.compute)
    }

    /// The particles, the arrays and the time together, ready to be written in any format.
    pub fn snapshot(&self) -> Result<Snapshot> {
        let (particles, mut physics) = (self.particles()?, self.scene.family().physics());
        physics.cosmology.iter_mut().for_each(|it| it.scale_factor = self.time());
        Ok(Snapshot {
            particles,
            arrays: self.arrays()?,
            time: self.time(),
            physics,
            all_parts: None,
        })
    }

    /// The family's measures of the whole state, such as `energy`, as in `diagnostics.csv`.
    pub fn diagnostics(&self) -> Result<Vec<(String, f64)>> {
        let measures = match self.measured.take() {
            Some((intervals, measures)) if intervals == self.clock.intervals => measures,
            _ => self.require_finite(self.plan.solver.measures(&self.compute)?)?,
        };
        self.measured.replace(Some((self.clock.intervals, measures.clone())));
        Ok(measures)
    }

    /// The readings of the scene's gauges, as in `gauges.csv`.
    pub fn gauges(&self) -> Result<Vec<(String, f64)>> {
        self.require_finite(self.plan.solver.gauges(&self.compute)?)
    }

    /// The triangles of a fluid scene's tank, obstacles and paddle, where they now are.
    pub fn solids(&self) -> Result<Vec<[[f64; 3]; 3]>> {
        self.corners(MeshKind::Solids)
    }

    /// The triangles of a closed surface round a fluid scene's liquid.
    pub fn surface(&self) -> Result<Vec<[[f64; 3]; 3]>> {
        self.corners(MeshKind::Surface)
    }

    fn corners(&self, kind: MeshKind) -> Result<Vec<[[f64; 3]; 3]>> {
        let triangles = self.plan.solver.mesh(&self.compute, kind)?;
        Ok(triangles.into_iter().map(|triangle| triangle.map(Into::into)).collect())
    }

    /// The power spectrum of the bodies in a periodic box, as in `final.power.csv`.
    pub fn power_spectrum(&self) -> Result<Vec<Column>> {
        self.analysed(Analysis::Power)
    }

    /// Their friends-of-friends halos, as in `final.halos.csv`.
    pub fn halos(&self) -> Result<Vec<Column>> {
        self.analysed(Analysis::Halos)
    }

    fn analysed(&self, analysis: Analysis) -> Result<Vec<Column>> {
        let columns = self.scene.family().analyse(analysis, &self.particles()?);
        columns.ok_or_else(|| {
            Error::input(
                "only bodies in a periodic box have a power spectrum and halos; set nbody.box",
            )
        })
    }

    /// The collisions and escapes so far, as in `events.csv`, if the scene has any to look for.
    pub fn events(&self) -> Option<Vec<Column>> {
        self.plan.solver.events()
    }

    /// Each member's keys and results so far, as in `ensemble.csv`, if the scene is an ensemble.
    pub fn ensemble(&self) -> Result<Option<Vec<Column>>> {
        self.plan.solver.ensemble(&self.compute)
    }

    /// Judges the run since its [`diagnostics`](Self::diagnostics) were `first`, as `motes run` does at
    /// its end.
    pub fn review(&self, first: &[(String, f64)]) -> Result<Review> {
        let (mut measures, mut warnings) = (self.diagnostics()?, Vec::new());
        measures.extend(self.scene.family().review(&first.into(), &measures, &mut warnings));
        warnings.extend(self.plan.solver.warnings(&self.compute)?);
        Ok(Review { measures, warnings })
    }

    /// Fails if the state has blown up, in any way that writing its files would show.
    pub(super) fn require_valid(&self) -> Result<()> {
        self.wait()?;
        self.diagnostics()?;
        if self.plan.solver.detects_blow_ups() { Ok(()) } else { self.particles().map(drop) }
    }

    fn require_finite(&self, measures: Measures) -> Result<Measures> {
        let is_finite = measures.iter().all(|(_, value)| value.is_finite());
        if is_finite { Ok(measures) } else { Err(self.blew_up()) }
    }
}

/// How a run has gone.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Review {
    /// The diagnostics, and then such figures as `energy drift`.
    pub measures: Vec<(String, f64)>,
    /// What looks wrong, with what to change.
    pub warnings: Vec<String>,
}
