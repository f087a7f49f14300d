//! The long-range part of gravity in a box: the host for `cl/nbody/forces/mesh.cl`.

use std::f64::consts::{PI, TAU};

use super::force::{FieldPart, Force, Targets};
use crate::Result;
use crate::compute::{Buffer, Compute, Layout, Program, Value, Variant, Work};
use crate::families::nbody::body_arrays::BodyArrays;
use crate::families::nbody::real::Real;
use crate::families::nbody::softening::Kernel;
use crate::families::nbody::split::{SIDE, Split};

/// The points at which the Green function is tabulated.
const GREEN_POINTS: usize = 8192;
/// `WIDE` in the kernels.
const STENCIL: usize = 6;

pub struct Mesh {
    split: Split,
    /// Plummer's. The spline's ends within the cutoff, and so is no part of the long range.
    softening: f64,
    mass: f64,
    cells: Buffer<f32>,
    peak: Buffer<u32>,
    green: Buffer<f32>,
    windows: Buffer<f32>,
    turns: Buffer<[f32; 2]>,
    places: Buffer<[u32; 2]>,
}

impl Mesh {
    /// `mass` is that of all the bodies, in the device's units.
    pub fn declare<R: Real>(
        layout: &mut Layout,
        bodies: &BodyArrays<R>,
        split: Split,
        mass: f64,
    ) -> Self {
        let side = split.cells as usize;
        Self {
            split,
            softening: if bodies.kernel == Kernel::Plummer { bodies.softening } else { 0.0 },
            mass,
            cells: layout.scratch("mesh.cells", side.pow(3)),
            peak: layout.scratch("mesh.peak", 1),
            green: layout.scratch("mesh.green", GREEN_POINTS),
            windows: layout.scratch("mesh.windows", side / 2 + 1),
            turns: layout.scratch("mesh.turns", side / 2),
            places: layout.scratch("mesh.places", side),
        }
    }

    /// Its cells, which hold nothing between evaluations.
    pub fn spare<T>(&self) -> Buffer<T> {
        self.cells.cast()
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

    fn transform(&self, on: &Compute) -> Result<()> {
        let n = self.split.cells;
        let (program, work) =
            (&Program::new("lib/hartley.cl").with("SIZE", n), Work::Groups((n * n / 8) as usize));
        [[1, n, n * n], [n, 1, n * n], [n * n, 1, n]].into_iter().try_for_each(|strides| {
            let [along, across, beyond] = &strides.map(Value);
            on.launch(
                program,
                "hartley_lines",
                work,
                &[&self.cells, along, across, beyond, &self.turns, &self.places],
            )
        })
    }

    /// Finds every body's long-range field.
    fn solve<R: Real>(&self, on: &Compute, bodies: &BodyArrays<R>) -> Result<()> {
        let (Self { split, cells, peak, .. }, program) =
            (self, &Self::program(bodies, FieldPart::Acceleration));
        let (positions, count, each_four) =
            (&bodies.position_mass, &bodies.count(), Work::Items(cells.len() / 4));
        let number = |value: f64| Value(value as f32);
        on.launch(program, "mesh_clear", each_four, &[cells])?;
        on.launch(program, "mesh_clear_peak", Work::Items(1), &[peak])?;
        on.launch(program, "mesh_find_peak", bodies.each_body(), &[positions, count, cells, peak])?;
        on.launch(program, "mesh_clear", each_four, &[cells])?;
        let work = match on.tuning.variant {
            Variant::Cpu => Work::Groups(on.tuning.units.min(split.cells as usize / 8)),
            _ => Work::Items(STENCIL * bodies.len()),
        };
        on.launch(program, "mesh_deposit", work, &[positions, count, peak, cells])?;
        on.launch(
            program,
            "mesh_weigh",
            each_four,
            &[cells, peak, &number(self.mass / cells.len() as f64)],
        )?;
        self.transform(on)?;
        on.launch(
            program,
            "mesh_convolve",
            each_four,
            &[cells, &self.green, &number(self.per_wave()), &self.windows],
        )?;
        self.transform(on)?;
        let own_cloud = &number(split.long_range(0, self.softening.powi(2)));
        let background = &number(self.mass / SIDE.powi(3) * split.short_range_volume());
        on.launch(
            program,
            "mesh_interpolate",
            bodies.each_body(),
            &[
                positions,
                count,
                cells,
                &Value(R::of(bodies.g)),
                own_cloud,
                background,
                &bodies.long_range,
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
