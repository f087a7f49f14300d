//! The host for `cl/sph/gauges.cl`.

use std::ops::Range;

use super::{SphSolver, summing};
use crate::Result;
use crate::compute::{Buffer, Compute, Layout, Tuning, Value, Work};
use crate::families::sph::{Sph, plan, walls};
use crate::geometry::{Float4, Frame, Vec3, float4};
use crate::primitives::Reduce;
use crate::solver::Measures;

/// A point's kernel is inside a solid if walls fill more of it than this.
const BURIED: f32 = 0.9;

pub struct Gauges {
    /// Each gauge's part of `points`: one for a pressure, a column for a height, none for a force.
    shares: Vec<Range<usize>>,
    points: Vec<Vec3>,
    /// The distance between the points of a column.
    rise: f64,
    places: Buffer<Float4>,
    readings: Buffer<Float4>,
    load: Reduce,
    impact: Reduce,
}

impl Gauges {
    pub fn declare(sph: &Sph, layout: &mut Layout, tuning: Tuning) -> Self {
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
            load: Reduce::declare(layout, tuning, sph.summary.walls, 3, 0),
            impact: Reduce::declare(layout, tuning, sph.summary.fluid, 3, 0),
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

    /// The force on the wall particles of one obstacle, from the pressure and viscosity now and from
    /// the particles that it stopped in the last sub-interval.
    fn force_on(&self, on: &Compute, solver: &SphSolver, obstacle: usize) -> Result<Vec3> {
        let SphSolver { sph, fluid, walls: sorted, tag, water, position, contact, .. } = solver;
        let (program, cells) = (&summing("sph/gauges.cl", sph), &fluid.grid.cells);
        let (wanted, count) = (&Value(walls::obstacle_tag(obstacle)), &solver.wall_count());
        on.launch(
            program,
            "sph_load",
            self.load.work(),
            &[
                cells,
                &fluid.grid.starts,
                water,
                &fluid.point,
                &fluid.motion,
                &sorted.point,
                &sorted.motion,
                tag,
                count,
                wanted,
                &self.load.partials,
            ],
        )?;
        on.launch(
            program,
            "sph_impact",
            self.impact.work(),
            &[
                cells,
                &sorted.grid.starts,
                water,
                position,
                contact,
                &sorted.point,
                &sorted.motion,
                tag,
                wanted,
                &self.impact.partials,
            ],
        )?;
        // A sub-interval that is cut short to end on time stops as many particles as a whole one.
        let last = f64::from(on.read(&solver.timer)?[0].dt);
        let dt = solver.setting.time.dt.unwrap_or(last.max(solver.longest_dt() / 2.0));
        Ok((Vec3::from(self.load.read::<3>(on)?) + Vec3::from(self.impact.read::<3>(on)?) / dt)
            * sph.mass())
    }

    /// The solver's sorted copies must be of its present state.
    pub fn read(&self, on: &Compute, solver: &SphSolver) -> Result<Measures> {
        let SphSolver { sph, fluid, walls, wall, water, timer, .. } = solver;
        let (program, cells, starts) =
            (&summing("sph/gauges.cl", sph), &fluid.grid.cells, &fluid.grid.starts);
        let count = &Value(self.points.len() as u32);
        on.launch(
            program,
            "sph_probe",
            Work::Items(self.points.len()),
            &[
                cells,
                starts,
                &walls.grid.starts,
                water,
                timer,
                &fluid.point,
                &fluid.motion,
                wall,
                &self.places,
                count,
                &self.readings,
            ],
        )?;
        let readings = on.read(&self.readings)?;
        // Next to a wall, the water's share is of the space that the wall leaves.
        let wetness = |&[water, wall, ..]: &Float4| {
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
                    Some(obstacle) => self.force_on(on, solver, obstacle)?.as_slice().into(),
                    None if gauge.height.is_some() => {
                        let heights = self.points[share.clone()].iter().map(open_height);
                        vec![heights.zip(readings).map(|(height, at)| height * wetness(at)).sum()]
                    }
                    // Above the surface, the hydrostatic correction would read a suction that is not there.
                    None => vec![if wetness(&readings[0]) > 0.4 {
                        sph.density * f64::from(readings[0][2])
                    } else {
                        0.0
                    }],
                };
            measures.extend(gauge.columns().into_iter().zip(values));
        }
        Ok(measures)
    }
}
