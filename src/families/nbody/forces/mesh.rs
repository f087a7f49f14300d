//! The long-range part of gravity in a box: the host for `cl/nbody/forces/mesh.cl`.

use std::f64::consts::{PI, TAU};

use super::force::{FieldPart, Force, Targets};
use super::slabs::{Slab, SlabRouting, planes_to_rows, rows_to_planes};
use crate::compute::{Buffer, Compute, Layout, Program, Value, Variant, Work};
use crate::families::nbody::device::{BodyArrays, Real};
use crate::families::nbody::force_split::{ForceSplit, SIDE};
use crate::families::nbody::softening::Kernel;
use crate::{Result, ranks};

/// The points at which the Green function is tabulated.
const GREEN_POINTS: usize = 8192;
/// The cells that a body's spline touches along each axis: `WIDE` in the kernels.
const STENCIL: usize = 6;

pub struct Mesh {
    split: ForceSplit,
    /// The Plummer softening. It is 0 with the spline, which ends within the cutoff and so leaves the long range alone.
    softening: f64,
    mass: f64,
    cells: Buffer<f32>,
    peak: Buffer<u32>,
    green: Buffer<f32>,
    windows: Buffer<f32>,
    turns: Buffer<[f32; 2]>,
    places: Buffer<[u32; 2]>,
    slab: Slab,
    /// In a divided run, the bodies that are in this rank's slab. Their fields then overwrite them.
    slab_bodies: Buffer<u8>,
}

impl Mesh {
    /// `mass` is that of all the bodies, in the device's units.
    pub fn declare<R: Real>(
        layout: &mut Layout,
        bodies: &BodyArrays<R>,
        split: ForceSplit,
        mass: f64,
    ) -> Self {
        let (side, slab) = (split.cells as usize, Slab::of(ranks::rank(), split.cells as usize));
        Self {
            split,
            softening: if bodies.kernel == Kernel::Plummer { bodies.softening } else { 0.0 },
            mass,
            slab,
            slab_bodies: layout.scratch(
                "mesh.visitors",
                usize::from(ranks::is_divided()) * bodies.len() * size_of::<[R; 4]>(),
            ),
            cells: layout.scratch("mesh.cells", slab.planes as usize * side * side),
            peak: layout.scratch("mesh.peak", 1),
            green: layout.scratch("mesh.green", GREEN_POINTS),
            windows: layout.scratch("mesh.windows", side / 2 + 1),
            turns: layout.scratch("mesh.turns", side / 2),
            places: layout.scratch("mesh.places", side),
        }
    }

    /// Its cells, which hold nothing between evaluations, if their number is fixed.
    pub fn spare<T>(&self) -> Option<Buffer<T>> {
        (!ranks::is_divided()).then(|| self.cells.cast())
    }

    fn program<R: Real>(bodies: &BodyArrays<R>, part: FieldPart) -> Program {
        part.of(bodies.program("nbody/forces/mesh.cl"))
    }

    /// Brings back the bodies that have left the box.
    pub fn wrap<R: Real>(on: &Compute, bodies: &BodyArrays<R>) -> Result<()> {
        let program = &Self::program(bodies, FieldPart::Acceleration);
        on.launch(
            program,
            "mesh_wrap",
            bodies.each_body(),
            &[&bodies.position_mass, &bodies.count()],
        )
    }

    /// The Green function's points for each wave across the box. No mode has as many waves as a side has cells.
    fn per_wave(&self) -> f64 {
        GREEN_POINTS as f64 / f64::from(self.split.cells)
    }

    /// Transforms the slab's planes along x and y.
    fn transform_planes(&self, on: &Compute) -> Result<()> {
        let n = self.split.cells;
        [[1, n, n * n], [n, 1, n * n]]
            .into_iter()
            .try_for_each(|strides| self.transform(on, strides, self.slab.planes))
    }

    /// Transforms the lines in so many `sheets`. `cl/lib/hartley.cl` describes the strides.
    fn transform(&self, on: &Compute, strides: [u32; 3], sheets: u32) -> Result<()> {
        let (n, [along, across, beyond]) = (self.split.cells, &strides.map(Value));
        on.launch(
            &Program::new("lib/hartley.cl").with("SIZE", n),
            "hartley_lines",
            Work::Groups((sheets * n / 8) as usize),
            &[&self.cells, along, across, beyond, &self.turns, &self.places],
        )
    }

    /// Passes the cells through the host to the other ranks, if there are any.
    fn transpose(&self, on: &Compute, rearranged: fn(&[f32], usize) -> Vec<f32>) -> Result<()> {
        if !ranks::is_divided() {
            return Ok(());
        }
        on.replace(&self.cells, &rearranged(&on.read(&self.cells)?, self.split.cells as usize))
    }

    /// Turns the cells' masses into their potentials.
    fn convolve(&self, on: &Compute, program: &Program) -> Result<()> {
        let (Self { slab, cells, .. }, n) = (self, self.split.cells);
        let along_z = || self.transform(on, [slab.rows * n, 1, n], slab.rows);
        self.transform_planes(on)?;
        self.transpose(on, planes_to_rows).and_then(|()| along_z())?;
        on.launch(
            program,
            "mesh_convolve",
            Work::Items(cells.len() / 4),
            &[&Value(*slab), cells, &self.green, &Value(self.per_wave() as f32), &self.windows],
        )?;
        along_z().and_then(|()| self.transpose(on, rows_to_planes))?;
        self.transform_planes(on)
    }

    /// Finds every body's long-range field.
    fn solve<R: Real>(&self, on: &Compute, bodies: &BodyArrays<R>) -> Result<()> {
        if !ranks::is_divided() {
            return self.solve_slab(on, bodies, &bodies.position_mass, &bodies.long_range);
        }
        let (routing, arrived) =
            SlabRouting::send(on.read(&bodies.position_mass)?, self.split.cells as usize);
        let slab_bodies = &self.slab_bodies.cast();
        on.replace(slab_bodies, &arrived)?;
        self.solve_slab(on, bodies, slab_bodies, slab_bodies)?;
        on.write(&bodies.long_range, &routing.send_back(&on.read(slab_bodies)?))
    }

    /// Finds the `fields` of the bodies that are in this rank's slab.
    fn solve_slab<R: Real>(
        &self,
        on: &Compute,
        bodies: &BodyArrays<R>,
        positions: &Buffer<[R; 4]>,
        fields: &Buffer<[R; 4]>,
    ) -> Result<()> {
        let (Self { split, cells, peak, .. }, program) =
            (self, &Self::program(bodies, FieldPart::Acceleration));
        let (slab, count) = (&Value(self.slab), &Value(positions.len() as u32));
        let (each_body, each_four) = (Work::Items(positions.len()), Work::Items(cells.len() / 4));
        let number = |value: f64| Value(value as f32);
        on.launch(program, "mesh_clear", each_four, &[slab, cells])?;
        on.launch(program, "mesh_clear_peak", Work::Items(1), &[peak])?;
        on.launch(program, "mesh_add_roughly", each_body, &[slab, positions, count, cells])?;
        let each_row = Work::Items((self.slab.planes * self.split.cells) as usize);
        on.launch(program, "mesh_find_peak", each_row, &[slab, cells, peak])?;
        if ranks::is_divided() {
            on.write(peak, &[ranks::max(on.read(peak)?[0].into()) as u32])?;
        }
        let work = match on.tuning.variant {
            Variant::Cpu => {
                Work::Groups(on.tuning.units.min(self.slab.planes.div_ceil(8) as usize))
            }
            _ => Work::Items(STENCIL * positions.len()),
        };
        on.launch(program, "mesh_deposit", work, &[slab, positions, count, peak, cells])?;
        let mean = &number(self.mass / f64::from(split.cells).powi(3));
        on.launch(program, "mesh_weigh", each_four, &[slab, cells, peak, mean])?;
        self.convolve(on, program)?;
        let own_cloud = &number(split.long_range(0, self.softening.powi(2)));
        let background = &number(self.mass / SIDE.powi(3) * split.short_range_volume());
        on.launch(
            program,
            "mesh_interpolate",
            each_body,
            &[
                slab,
                positions,
                count,
                cells,
                &Value(R::of(bodies.g)),
                own_cloud,
                background,
                fields,
            ],
        )
    }
}

impl<R: Real> Force<R> for Mesh {
    fn prepare(&self, on: &Compute) -> Result<()> {
        let wavenumbers: Vec<_> =
            (0..GREEN_POINTS).map(|k| TAU / SIDE * k as f64 / self.per_wave()).collect();
        // 4π / k² over the volume, where k is 2π / SIDE for each wave.
        let green = self
            .split
            .cloud_transform(self.softening, &wavenumbers)
            .into_iter()
            .map(|cloud| (cloud / (PI * SIDE)) as f32);
        on.write(&self.green, &green.collect::<Vec<_>>())?;
        let half = self.split.cells / 2;
        on.write(
            &self.windows,
            &Vec::from_iter((0..=half).map(|waves| self.split.window2(waves).recip() as f32)),
        )?;
        let turns = (0..half)
            .map(|k| PI * f64::from(k) / f64::from(half))
            .map(|angle| [angle.cos() as f32, angle.sin() as f32]);
        on.write(&self.turns, &turns.collect::<Vec<_>>())?;
        let reversed = |k: u32| k.reverse_bits() >> half.leading_zeros();
        let places = (0..2 * half).map(|k| [k, k.wrapping_neg()].map(reversed));
        on.write(&self.places, &places.collect::<Vec<_>>())
    }

    /// Bodies that are due before all the others get the long-range field that they last had.
    fn apply(
        &self,
        on: &Compute,
        bodies: &BodyArrays<R>,
        part: FieldPart,
        targets: Targets,
    ) -> Result<()> {
        if targets == Targets::All {
            self.solve(on, bodies)?;
        }
        let BodyArrays { long_range, levels, due, field, .. } = bodies;
        let program = &targets.of(Self::program(bodies, part));
        on.launch(
            program,
            "mesh_add",
            bodies.each_body(),
            &[long_range, &bodies.count(), levels, due, field],
        )
    }
}
