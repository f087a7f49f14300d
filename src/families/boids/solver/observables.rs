//! Reading, measuring and painting a flock: the host for `cl/boids/report.cl`.

use std::f64::consts::TAU;

use super::BoidsSolver;
use crate::compute::{Compute, Value};
use crate::families::boids::table::Boundary;
use crate::geometry::{Vec3, float4};
use crate::particles::POSITION;
use crate::solver::{
    Canvas, Dynamics, Interactive, Measures, Motion, Observables, Painter, measures,
};
use crate::{Particles, Result};

/// All else that is done for a boid costs about as much as this many neighbours.
const OVERHEAD: f32 = 16.0;

impl BoidsSolver {
    /// The mean position. In a periodic domain it is the circular mean along each axis.
    fn centre(&self, on: &Compute) -> Result<Vec3> {
        let (Self { position, centre, grid, .. }, count) = (self, self.flock.live(on)?);
        on.launch(
            &self.report,
            "boids_centre",
            centre.work(),
            &[&grid.cells, position, &Value(count as u32), &centre.partials],
        )?;
        let sums: [f64; 6] = centre.read(on)?;
        Ok(Vec3::from_fn(|axis, _| match self.boids.boundary {
            Boundary::Periodic => {
                sums[axis].atan2(sums[3 + axis]) / TAU * self.boids.domain.size()[axis]
            }
            _ => sums[axis] / self.boids.count() as f64,
        }))
    }
}

impl Observables for BoidsSolver {
    fn particles(&self, on: &Compute) -> Result<Particles> {
        self.flock.read(on, &self.scale)?.into_particles_by_id(&[""; 0])
    }

    fn measures(&self, on: &Compute) -> Result<Measures> {
        let Self { sorted_position, sorted_velocity, grid, sums, report, .. } = self;
        let neighbours = &self.flow_followed.cast::<f32>();
        let (count, centre) = (self.position.len(), Value(float4(self.centre(on)?, 0.0)));
        self.sort(on)?;
        on.launch(
            report,
            "boids_count",
            self.clusters.work(count),
            &[&grid.cells, &grid.starts, &self.rules(0.0), sorted_position, neighbours],
        )?;
        on.launch(
            report,
            "boids_measure",
            sums.work(),
            &[
                &grid.cells,
                sorted_position,
                sorted_velocity,
                neighbours,
                &self.roles,
                &Value(count as u32),
                &centre,
                &sums.partials,
            ],
        )?;
        let means: [f64; 8] = sums.read(on)?.map(|sum| sum / self.boids.count() as f64);
        Ok(measures([
            ("polarisation", Vec3::from_column_slice(&means[..3]).norm()),
            ("milling", Vec3::from_column_slice(&means[3..6]).norm()),
            ("mean_speed", means[6]),
            ("mean_neighbours", means[7]),
        ]))
    }

    fn work(&self, on: &Compute) -> Result<f64> {
        let count = &Value(self.flock.live(on)? as u32);
        on.launch(
            &self.report,
            "boids_work",
            self.work.work(),
            &[&self.velocity, count, &Value(OVERHEAD), &self.work.partials],
        )?;
        self.work.read_own(on).map(|[work]| work)
    }

    fn gauges(&self, on: &Compute) -> Result<Measures> {
        let predators = self.predators.read(on, &self.scale)?;
        let places = predators.into_particles_by_id(&[""; 0])?.position;
        let columns = places.into_iter().enumerate().flat_map(|(k, place)| {
            POSITION
                .into_iter()
                .zip(place)
                .map(move |(axis, value)| (format!("predator{k}_{axis}"), value))
        });
        Ok(columns.collect())
    }
}

impl Interactive for BoidsSolver {
    fn paint(&self, on: &Compute, canvas: &Canvas) -> Result<()> {
        let Self { position, velocity, predator_position, predator_velocity, scale, .. } = self;
        let by =
            Painter { program: &self.report, kernel: "boids_paint", frame: scale.frame, unit: 1.0 };
        let size = Value((position.len() as f32).cbrt().max(12.0) / 6.0);
        canvas.paint(
            on,
            by,
            position.len() + predator_position.len(),
            &[
                position,
                velocity,
                predator_position,
                predator_velocity,
                &size,
                &self.removed,
                &Value(self.removed.len() as u32),
            ],
        )
    }

    fn motion(&self) -> Motion {
        Motion::single(&self.position, &self.velocity, self.scale)
    }
}
