//! The host for `cl/sph/gauges.cl`.

use std::ops::Range;

use super::arrays::pair_program;
use super::structs::Reading;
use super::verlet::Verlet;
use crate::Result;
use crate::compute::{Buffer, Compute, Layout, Program, Value, Work};
use crate::families::sph::{Sph, plan, walls};
use crate::geometry::{Float4, Frame, Vec3, float4};
use crate::primitives::{Clusters, Reduce};
use crate::solver::{Measures, SolverContext};

/// A point's kernel is inside a solid if walls fill more of it than this.
const BURIED: f32 = 0.9;

pub struct Gauges {
    /// Each gauge's part of `points`: one for a pressure, a column for a height, none for a force.
    shares: Vec<Range<usize>>,
    points: Vec<Vec3>,
    /// The distance between the points of a column.
    rise: f64,
    places: Buffer<Float4>,
    readings: Buffer<Reading>,
    /// The sub-interval, if the scene fixes it.
    fixed_dt: Option<f64>,
    program: Program,
    load: Reduce,
    impact: Reduce,
}

impl Gauges {
    pub fn declare(
        sph: &Sph,
        clusters: Clusters,
        context: &SolverContext,
        layout: &mut Layout,
    ) -> Self {
        let (rise, top) = (sph.spacing() / 2.0, sph.occupied().max[2] + 2.0 * sph.h());
        let (mut points, mut shares) = (Vec::new(), Vec::new());
        for gauge in &sph.gauge {
            let first = points.len();
            points.extend(gauge.pressure.map(Vec3::from));
            if let Some([x, y, z]) = gauge.height {
                let top = if sph.lid { sph.tank.max[2] } else { top };
                points.extend(
                    (0..((top - z) / rise).round() as usize)
                        .map(|k| Vec3::new(x, y, z + (k as f64 + 0.5) * rise)),
                );
            }
            shares.push(first..points.len());
        }
        points.iter_mut().for_each(|point| point.y *= f64::from(sph.dimensions - 2));
        Self {
            places: layout.scratch("gauges.places", points.len()),
            readings: layout.scratch("gauges.readings", points.len()),
            fixed_dt: context.time.dt,
            program: pair_program("sph/gauges.cl", sph, clusters.singly()),
            load: Reduce::declare(layout, context.tuning, sph.summary.walls, 3, 0),
            impact: Reduce::declare(layout, context.tuning, sph.summary.fluid, 3, 0),
            shares,
            points,
            rise,
        }
    }

    pub fn prepare(&self, on: &Compute, frame: Frame) -> Result<()> {
        on.write(
            &self.places,
            &self.points.iter().map(|&point| float4(frame.enter(point), 0.0)).collect::<Vec<_>>(),
        )
    }

    /// The force on one obstacle for each unit of a particle's mass: from the pressure and viscosity
    /// now, and from the particles that it stopped in the last sub-interval.
    fn force_on(&self, on: &Compute, verlet: &Verlet, obstacle: usize) -> Result<Vec3> {
        let (Self { program, load, impact, .. }, Verlet { fluid, walls, water, .. }) =
            (self, verlet);
        let (grid, wanted) = (&fluid.sorted.grid, &Value(walls::obstacle_tag(obstacle)));
        on.launch(
            program,
            "sph_load",
            load.work(),
            &[
                &grid.cells,
                &grid.starts,
                water,
                &fluid.sorted.position_pressure,
                &fluid.sorted.velocity_volume,
                &walls.sorted.position_pressure,
                &walls.sorted.velocity_volume,
                &walls.sorted_tag,
                &walls.count(),
                wanted,
                &load.partials,
            ],
        )?;
        on.launch(
            program,
            "sph_impact",
            impact.work(),
            &[
                &grid.cells,
                &walls.sorted.grid.starts,
                water,
                &fluid.store.population,
                &fluid.position_id,
                &fluid.stopped,
                &walls.sorted.position_pressure,
                &walls.sorted.velocity_volume,
                &walls.sorted_tag,
                wanted,
                &impact.partials,
            ],
        )?;
        // A sub-interval that is cut short to end on time stops as many particles as a whole one.
        let last = f64::from(verlet.read_timer(on)?.dt);
        let dt = self.fixed_dt.unwrap_or(last.max(verlet.longest_dt / 2.0));
        Ok(Vec3::from(load.read::<3>(on)?) + Vec3::from(impact.read::<3>(on)?) / dt)
    }

    /// The sorted copies must be of the present state, with no lost particles in it.
    pub fn read(&self, on: &Compute, sph: &Sph, verlet: &Verlet) -> Result<Measures> {
        let Verlet { fluid, walls, water, timer, .. } = verlet;
        let (grid, count) = (&fluid.sorted.grid, &Value(self.points.len() as u32));
        on.launch(
            &self.program,
            "sph_probe",
            Work::Items(self.points.len()),
            &[
                &grid.cells,
                &grid.starts,
                &walls.sorted.grid.starts,
                water,
                timer,
                &fluid.sorted.position_pressure,
                &fluid.sorted.velocity_volume,
                &walls.sorted_position_volume,
                &self.places,
                count,
                &self.readings,
            ],
        )?;
        let readings = on.read(&self.readings)?;
        // Next to a wall, the water's share is of the space that the wall leaves.
        let wetness = |&Reading { water_fraction: water, wall_fraction: wall, .. }: &Reading| {
            if wall < BURIED { f64::from(water / (1.0 - wall)).min(1.0) } else { 0.0 }
        };
        let mut measures = Vec::new();
        for (index, (gauge, share)) in sph.gauge.iter().zip(&self.shares).enumerate() {
            // The kernel reaches into a solid, but no water does.
            let open_height = |point: &Vec3| {
                let (low, high) = (point.z - self.rise / 2.0, point.z + self.rise / 2.0);
                let spans = sph.summary.solid_spans.get(index).into_iter().flatten();
                self.rise
                    - spans.map(|[from, to]| (to.min(high) - from.max(low)).max(0.0)).sum::<f64>()
            };
            let readings = &readings[share.clone()];
            let values =
                match gauge.force.as_deref().and_then(|name| plan::obstacle_named(sph, name)) {
                    Some(obstacle) => {
                        (self.force_on(on, verlet, obstacle)? * sph.mass()).as_slice().into()
                    }
                    None if gauge.height.is_some() => {
                        let heights = self.points[share.clone()].iter().map(open_height);
                        vec![heights.zip(readings).map(|(height, at)| height * wetness(at)).sum()]
                    }
                    // Above the surface, the hydrostatic correction would read a suction that is not there.
                    None => vec![if wetness(&readings[0]) > 0.4 {
                        sph.density * f64::from(readings[0].pressure)
                    } else {
                        0.0
                    }],
                };
            measures.extend(gauge.columns().into_iter().zip(values));
        }
        Ok(measures)
    }
}
