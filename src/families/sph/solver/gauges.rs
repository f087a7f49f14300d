//! The host for `cl/sph/gauges.cl`.

use std::ops::Range;

use bytemuck::{Zeroable, pod_collect_to_vec};
use nalgebra::Isometry3;

use super::division::Division;
use super::fluid_arrays::{FluidArrays, stepping_program};
use super::structs::Reading;
use super::system::System;
use super::wall_arrays::WallArrays;
use crate::compute::{Buffer, Compute, Layout, Program, Value, Work};
use crate::families::sph::Sph;
use crate::families::sph::keys::Instrument;
use crate::geometry::{Float4, Frame, Vec3, float3, float4, xyz};
use crate::primitives::Reduce;
use crate::solver::{Dynamics, Measures, SolverContext};
use crate::{Result, ranks};

/// A point's kernel is inside a solid if walls fill more of it than this.
const BURIED: f32 = 0.9;
/// The wetness on the bed at a shoreline. A film one particle thick has about 0.6.
const SHORELINE: f64 = 0.25;

/// The fraction of a point's kernel that water fills, out of the space that walls leave open.
fn wetness(&Reading { water_fraction: water, wall_fraction: wall, .. }: &Reading) -> f64 {
    if wall < BURIED { f64::from(water / (1.0 - wall)).min(1.0) } else { 0.0 }
}

/// The z at which the wetness along a line of points last falls below `threshold`. If none is that wet, it is the z of
/// `start`.
fn last_wet(points: &[Vec3], readings: &[Reading], threshold: f64, start: Vec3) -> f64 {
    let Some(last) = readings.iter().rposition(|it| wetness(it) >= threshold) else {
        return start.z;
    };
    let Some(next) = readings.get(last + 1) else { return points[last].z };
    let part = (wetness(&readings[last]) - threshold) / (wetness(&readings[last]) - wetness(next));
    points[last].z + part * (points[last + 1].z - points[last].z)
}

pub struct Gauges {
    /// Each gauge's part of `points`.
    shares: Vec<Range<usize>>,
    points: Vec<Vec3>,
    places: Buffer<Float4>,
    readings: Buffer<Reading>,
    frame: Frame,
    /// The sub-interval, if the scene fixes it.
    fixed_dt: Option<f64>,
    longest_dt: f64,
    program: Program,
    load: Reduce,
}

impl Gauges {
    pub fn declare(
        sph: &Sph,
        system: &System,
        frame: Frame,
        context: &SolverContext,
        layout: &mut Layout,
    ) -> Self {
        let top = if sph.lid { sph.tank.max[2] } else { sph.occupied().max[2] + 2.0 * sph.h() };
        let (mut points, mut shares) = (Vec::new(), Vec::new());
        for gauge in &sph.gauge {
            let first = points.len();
            points.extend(gauge.instrument(sph.dimensions).points(sph.spacing(), top));
            shares.push(first..points.len());
        }
        Self {
            places: layout.scratch("gauges.places", points.len()),
            readings: layout.scratch("gauges.readings", points.len()),
            fixed_dt: context.time.dt,
            longest_dt: sph.longest_dt(&context.time),
            program: system.program("sph/gauges.cl", system.clusters.singly()),
            load: Reduce::declare(layout, context.tuning, sph.summary.walls, 6, 0),
            shares,
            points,
            frame,
        }
    }

    pub fn prepare(&self, on: &Compute) -> Result<()> {
        let places: Vec<_> =
            self.points.iter().map(|&point| float4(self.frame.enter(point), 0.0)).collect();
        on.write(&self.places, &places)
    }

    /// The force on one obstacle and its moment, for each unit of a particle's mass: from the pressure and
    /// viscosity now, and from the particles that it stopped in the last sub-interval.
    fn load_on(
        &self,
        on: &Compute,
        system: &System,
        obstacle: usize,
        about: Vec3,
    ) -> Result<[f64; 6]> {
        let WallArrays { sorted, sorted_position_volume, labels, force_inertia, impulse, .. } =
            &system.walls;
        // A sub-interval that is cut short to end on time stops as many particles as a whole one.
        let last = f64::from(system.read_timer(on)?.dt);
        let dt = self.fixed_dt.unwrap_or(last.max(self.longest_dt / 2.0));
        on.launch(
            &self.program,
            "sph_total_load",
            self.load.work(),
            &[
                &sorted.grid.cells,
                sorted_position_volume,
                labels,
                sorted.grid.order(),
                &system.walls.count(),
                force_inertia,
                impulse,
                &Value(Sph::obstacle_tag(obstacle)),
                &Value(float3(self.frame.enter(about))),
                &Value(dt as f32),
                &self.load.partials,
            ],
        )?;
        self.load.read(on)
    }

    /// Sorts the present state, samples the water at every point, and finds the loads on all walls.
    fn sample(&self, on: &Compute, system: &System) -> Result<Vec<Reading>> {
        let FluidArrays { present, stopped, sorted, sorted_midway: spare, .. } = &system.fluid;
        system.fluid.remove_lost(on)?;
        system.sort(on, 0.0)?;
        let (work, count) = (Work::Items(self.points.len()), &Value(self.points.len() as u32));
        system.launch(
            on,
            (&self.program, "sph_probe"),
            work,
            &[&system.walls.sorted_position_volume, &self.places, count, &self.readings],
        )?;
        if system.has_loads {
            on.launch(
                &stepping_program(),
                "sph_reorder",
                system.fluid.each_particle(),
                &[sorted.grid.order(), present, stopped, spare],
            )?;
            system.find_loads(on, spare, true)?;
        }
        let mut readings = on.read(&self.readings)?;
        if let Some(Division { exchange, .. }) = &system.division {
            let regions = exchange.regions(on)?;
            let owner = |&point: &Vec3| {
                regions
                    .ranks_near(&exchange.halo.domain, self.frame.enter(point), 0.0)
                    .first()
                    .copied()
            };
            let others = readings
                .iter_mut()
                .zip(&self.points)
                .filter(|(_, point)| owner(point) != Some(ranks::rank()));
            others.for_each(|(reading, _)| *reading = Reading::zeroed());
            let mut numbers: Vec<f32> = pod_collect_to_vec(&readings);
            ranks::sum_in_place(&mut numbers);
            readings = pod_collect_to_vec(&numbers);
        }
        Ok(readings)
    }

    pub fn read(&self, on: &Compute, sph: &Sph, system: &System) -> Result<Measures> {
        let (readings, mut measures) = (self.sample(on, system)?, Vec::new());
        let moves = system.bodies.displacements(&on.read(&system.bodies.states)?);
        let named = |name: &str| {
            let index = sph.obstacle_named(name).expect("the gauges have been checked");
            let moved: &Isometry3<f64> = &moves[Sph::obstacle_tag(index) as usize];
            (
                index,
                moved.rotation * sph.centre_of(index) + moved.translation.vector,
                moved.rotation,
            )
        };
        for (index, (gauge, share)) in sph.gauge.iter().zip(&self.shares).enumerate() {
            let (points, readings) = (&self.points[share.clone()], &readings[share.clone()]);
            // Above the surface, the kernel would read a suction and a flow that are not there.
            let if_wet = |value: f64| if wetness(&readings[0]) > 0.4 { value } else { 0.0 };
            let values = match gauge.instrument(sph.dimensions) {
                Instrument::Pressure(_) => {
                    vec![if_wet(sph.density * f64::from(readings[0].pressure))]
                }
                Instrument::Velocity(_) => xyz(readings[0].velocity).map(if_wet).as_slice().into(),
                Instrument::Height(_) => {
                    // The kernel reaches into a solid, but no water does.
                    let (spans, half) = (sph.summary.solid_spans.get(index), sph.spacing() / 4.0);
                    let open = |point: &Vec3| {
                        let solid = |[from, to]: &[f64; 2]| {
                            (to.min(point.z + half) - from.max(point.z - half)).max(0.0)
                        };
                        2.0 * half - spans.into_iter().flatten().map(solid).sum::<f64>()
                    };
                    vec![
                        points
                            .iter()
                            .zip(readings)
                            .map(|(point, at)| open(point) * wetness(at))
                            .sum(),
                    ]
                }
                Instrument::Level(foot) => vec![last_wet(points, readings, 0.5, foot)],
                Instrument::RunUp([from, _]) => vec![last_wet(points, readings, SHORELINE, from)],
                Instrument::Discharge(section) => {
                    let axis = (0..3)
                        .find(|&axis| section.size()[axis] == 0.0 && sph.tank.size()[axis] > 0.0);
                    let open = readings.iter().filter(|it| {
                        it.wall_fraction < 0.5 || wetness(it) > 0.0 && it.wall_fraction < 0.7
                    });
                    let flow: Vec3 = open.map(|it| xyz(it.velocity) * wetness(it)).sum();
                    vec![flow[axis.unwrap_or(0)] * section.volume() / points.len() as f64]
                }
                Instrument::Force(name) | Instrument::Moment(name) => {
                    let (obstacle, centre, _) = named(name);
                    let load = self.load_on(
                        on,
                        system,
                        obstacle,
                        gauge.about.map_or(centre, |it| sph.in_plane(it)),
                    )?;
                    load[3 * usize::from(gauge.moment.is_some())..]
                        .iter()
                        .map(|it| it * sph.mass())
                        .collect()
                }
                Instrument::Pose(name) => {
                    let (obstacle, centre, turn) = named(name);
                    let whole =
                        turn.to_rotation_matrix() * sph.obstacle[obstacle].shape.keys.rotation();
                    let angles = match sph.dimensions {
                        2 => [0.0, whole[(0, 2)].atan2(whole[(0, 0)]), 0.0],
                        _ => whole.euler_angles().into(),
                    };
                    centre.iter().copied().chain(angles.map(f64::to_degrees)).collect()
                }
            };
            measures.extend(gauge.columns().into_iter().zip(values));
        }
        Ok(measures)
    }
}
