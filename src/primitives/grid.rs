//! The neighbour grid. `cl/lib/grid.cl` describes it and searches it.

use super::counting_sort::CountingSort;
use super::sort::Sort;
use super::store::Population;
use crate::Result;
use crate::compute::{Buffer, Compute, Layout, Program, Tuning, Value, Work, kernel_structs};
use crate::geometry::{Cuboid, Domain, Float4, Vec3, float4};
use crate::ranks;

/// `grid_limit` must leave room for a whole table on either side.
const MOST_CELLS_ALONG_AN_AXIS: f64 = (1 << 17) as f64;

/// What a grid is asked to find.
#[derive(Clone, Copy, Debug)]
pub struct Search {
    /// Where most particles are. Those outside it are still found.
    pub domain: Domain,
    pub radius: f64,
    /// The number of cells across one radius, along each axis. More along x fit each row's search more closely to the
    /// sphere. Two along y and z are faster once particles have about a hundred neighbours.
    pub cuts: [u32; 3],
}

kernel_structs! {
    /// How a domain is cut into cells.
    pub struct Cells as Grid in "lib/grid.cl" {
        origin: Float4,
        density: Float4,
        width: Float4,
        period: Float4,
        inverse_period: Float4,
        cells: [u32; 4],
    }
}

impl Cells {
    /// Divides the domain. Cells widen where there would be far more of them than `particles`.
    pub fn new(search: Search, particles: usize) -> Self {
        Self::covering(search, search.domain.bounds, particles)
    }

    /// The same for particles that are within a `window` on the domain, which then needs a smaller table.
    pub fn covering(search: Search, window: Cuboid, particles: usize) -> Self {
        // Slightly wider, so that rounding never drops a pair that the caller's own test accepts.
        let radius = search.radius * 1.0001;
        let (bounds, period) = (search.domain.bounds, search.domain.periods());
        let window = window.intersection(&bounds).unwrap_or(bounds);
        // The table repeats through all of space, so it must do so a whole number of times in a period.
        let size = window.size().zip_map(&period, |size, period| {
            if period > 0.0 {
                period / (period / size.max(radius) + 1e-9).floor().max(1.0)
            } else {
                size
            }
        });
        let cuts = Vec3::from(search.cuts.map(f64::from));
        // A rank whose window is mostly empty must not take the memory of the whole domain's table.
        let whole = (bounds.size().component_mul(&cuts) / radius).sup(&Vec3::repeat(1.0)).product();
        let [least, most] = [2, 8].map(|each| (each * particles).clamp(1 << 10, 1 << 28) as f64);
        let budget = (2.0 * whole / ranks::count() as f64).clamp(least, most);
        let mut cells = (size.component_mul(&cuts) / radius)
            .map(|cells| cells.floor().clamp(1.0, MOST_CELLS_ALONG_AN_AXIS));
        while cells.product() > budget {
            let finest =
                cells.zip_map(&size, |n, size| if n > 1.0 { n / size } else { 0.0 }).imax();
            cells[finest] = (cells[finest] * 0.8).floor();
        }
        let width = size.zip_map(&cells, |size, n| if size > 0.0 { size / n } else { radius });
        let inverse = |length: f64| if length > 0.0 { 1.0 / length } else { 0.0 };
        Self {
            origin: float4(window.low(), radius as f32),
            density: float4(width.map(inverse), 0.0),
            width: float4(width, search.radius.powi(2) as f32),
            period: float4(period, 0.0),
            inverse_period: float4(period.map(inverse), 0.0),
            cells: [cells.x, cells.y, cells.z, cells.product()].map(|cells| cells as u32),
        }
    }

    /// Infinite if no axis is periodic.
    pub(super) fn shortest_period_in_radii(&self) -> f32 {
        let periods = self.period.into_iter().filter(|&period| period > 0.0);
        periods.fold(f32::INFINITY, f32::min) / self.origin[3]
    }

    fn count(&self) -> u32 {
        self.cells[3]
    }
}

enum Sorter {
    Counting(CountingSort),
    Radix(Sort<u32>),
}

/// Particles sorted into cells. A cell holds any number of them.
pub struct Grid {
    pub cells: Value<Cells>,
    /// Where each cell's particles start in the sorted order, and where the last cell's end.
    pub starts: Buffer<u32>,
    sorter: Sorter,
    program: Program,
}

impl Grid {
    /// A grid that uses a counting sort. That is slow in a crowded cell, but no slower than searching the cell, so it
    /// suits particles that all search the grid.
    pub fn declare(layout: &mut Layout, tuning: Tuning, cells: Cells, particles: usize) -> Self {
        let sort = CountingSort::declare(layout, tuning, cells.count() as usize, particles);
        Self::with(cells, sort.starts.clone(), Sorter::Counting(sort))
    }

    /// A grid whose sort costs the same however crowded a cell is. Users' kernels need this, since they may leave any
    /// number of idle particles at one point.
    pub fn declare_with_radix_sort(
        layout: &mut Layout,
        tuning: Tuning,
        cells: Cells,
        particles: usize,
    ) -> Self {
        let starts = layout.scratch("grid.starts", cells.count() as usize + 1);
        Self::with(cells, starts, Sorter::Radix(Sort::declare(layout, tuning, particles)))
    }

    fn with(cells: Cells, starts: Buffer<u32>, sorter: Sorter) -> Self {
        Self { cells: Value(cells), starts, sorter, program: Program::new("lib/grid_build.cl") }
    }

    /// Fits it to its `cells`, and to this many particles.
    pub fn resize(&self, particles: usize) {
        let cells = self.cells.0.count() as usize;
        match &self.sorter {
            Sorter::Counting(sort) => sort.resize(cells, particles),
            Sorter::Radix(sort) => {
                self.starts.resize(cells + 1);
                sort.resize(particles);
            }
        }
    }

    /// For each place in the sorted order, the particle that belongs there. The caller gathers its
    /// arrays by this before searching.
    pub fn order(&self) -> &Buffer<u32> {
        match &self.sorter {
            Sorter::Counting(sort) => &sort.order,
            Sorter::Radix(sort) => &sort.order,
        }
    }

    /// Sorts the living particles at `position`. Those at `GRID_NOWHERE` follow them and are in no
    /// cell, and the store's unused places come last.
    pub fn build(
        &self,
        on: &Compute,
        position: &Buffer<Float4>,
        population: &Buffer<Population>,
    ) -> Result<()> {
        let Self { cells, starts, sorter, program } = self;
        let sort = match sorter {
            Sorter::Counting(sort) => return sort.run(on, program, [cells, position, population]),
            Sorter::Radix(sort) => sort,
        };
        let count = &Value(sort.keys.len() as u32);
        let particles = Work::Items(sort.keys.len());
        on.launch(
            program,
            "grid_keys",
            particles,
            &[cells, position, population, count, &sort.keys],
        )?;
        sort.run(on, cells.0.count())?;
        on.launch(
            program,
            "grid_starts",
            Work::Items(starts.len()),
            &[&sort.keys, count, &Value(cells.0.count()), starts],
        )
    }
}
