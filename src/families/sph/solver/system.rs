//! The fluid, the walls and their bodies on the device, and the sums over neighbours that they all share.

use super::bodies::Bodies;
use super::division::{Division, WALL_WORK};
use super::fluid_arrays::{FluidArrays, stepping_program};
use super::sorted::Sorted;
use super::structs::{Timer, Water};
use super::wall_arrays::WallArrays;
use crate::compute::{Arg, Buffer, Compute, Layout, Program, Tuning, Value, Work};
use crate::families::sph::table::Method;
use crate::families::sph::{Sph, Walls};
use crate::geometry::{Domain, Float4, Frame, Vec3, ball_volume};
use crate::primitives::{Cells, Clusters, FixedParticles, Search};
use crate::{Result, ranks};

pub struct System {
    pub fluid: FluidArrays,
    pub walls: WallArrays,
    pub bodies: Bodies,
    pub division: Option<Division>,
    /// Each particle's role in that division. It is empty without one.
    pub roles: Buffer<u8>,
    search: Search,
    pub timer: Buffer<Timer>,
    pub water: Value<Water>,
    pub clusters: Clusters,
    pub has_loads: bool,
    /// The compile-time flags for viscosity, which every kernel that sums over neighbours takes.
    terms: [(&'static str, bool); 3],
    pub forces: Program,
    /// What walls that do not slip add to each particle's force. It is empty if they slip.
    pub wall_viscosity: Buffer<Float4>,
    wall_pressure: Program,
    loads: Program,
}

/// The neighbour grid that the fluid and the walls share.
fn search(sph: &Sph, frame: Frame) -> Search {
    let reach = 2.0 * sph.h();
    // With this margin, searches from inside the walls do not wrap round the table.
    let margin = Vec3::from_fn(|axis, _| if sph.periodic[axis] { 0.0 } else { 2.5 * reach });
    let bounds = sph
        .occupied()
        .union(sph.tank_with_buffers())
        .grown(margin)
        .shifted(-frame.origin)
        .seen_in(sph.dimensions);
    // Rows about two spacings across make the most compact clusters.
    let rows = if sph.smoothing < 1.5 { 1 } else { 2 };
    Search { domain: Domain { bounds, ..sph.space() }, radius: reach, cuts: [4, rows, rows] }
}

/// How many particles that grid has on each rank.
fn particles_per_rank(sph: &Sph) -> usize {
    (sph.summary.fluid + sph.summary.walls) / ranks::count()
}

fn with_flags(program: Program, terms: &[(&'static str, bool)]) -> Program {
    terms.iter().fold(program, |program, &(name, is_on)| program.with(name, is_on))
}

impl System {
    pub fn declare(
        sph: &Sph,
        frame: Frame,
        (longest_dt, drift): (f64, f64),
        layout: &mut Layout,
        tuning: Tuning,
    ) -> Self {
        let search = search(sph, frame);
        let cells = Cells::new(search, particles_per_rank(sph));
        let clusters =
            Clusters::new(tuning, cells, ball_volume(2.0 * sph.smoothing, sph.dimensions));
        let bodies = Bodies::declare(sph, frame, longest_dt, layout, tuning);
        let has_loads = bodies.any_is_driven_by_water()
            || (0..sph.obstacle.len()).any(|index| sph.is_gauged(index));
        let terms = [
            ("NO_SLIP", sph.walls == Walls::NoSlip),
            ("LAMINAR", sph.viscosity > 0.0),
            ("CENTRAL_VISCOSITY", sph.has_central_viscosity()),
        ];
        let boundary = [
            ("DELTA_PLUS", sph.method == Method::DeltaPlus),
            ("MOVING", bodies.any_moves()),
            ("FULL", sph.summary.is_full),
        ];
        let parts = [
            ("SHIFTING", sph.shifting_rate() > 0.0),
            ("FRICTION", sph.wall_friction > 0.0),
            ("TENSION", sph.surface_tension > 0.0),
            ("THICK", sph.viscous_stages(longest_dt) > 1),
            ("OUTLETS", !sph.outlet.is_empty()),
            ("LOADS", has_loads),
        ];
        let mut fluid = FluidArrays::declare(sph, has_loads, layout, tuning, cells);
        let walls = WallArrays::declare(sph, has_loads, layout, tuning, cells);
        let mut division = Division::declare(sph, search.domain, drift, layout, tuning);
        if let Some(Division { exchange, .. }) = &mut division {
            fluid.present = exchange.present.clone();
            exchange.fixed_particles = Some(FixedParticles {
                places: walls.at_rest.clone(),
                work: WALL_WORK,
                first_replicated: usize::MAX,
            });
        }
        Self {
            roles: division
                .as_ref()
                .map_or_else(|| layout.scratch("roles", 0), |it| it.exchange.roles.clone()),
            division,
            search,
            walls,
            wall_viscosity: layout.scratch(
                "wall_viscosity",
                fluid.store.capacity() * usize::from(sph.walls == Walls::NoSlip),
            ),
            fluid,
            timer: layout.state("timer", 1),
            water: Value(Water::new(sph, frame)),
            forces: with_flags(
                clusters.program("sph/forces.cl"),
                &[&terms[..], &boundary, &parts].concat(),
            ),
            wall_pressure: with_flags(
                clusters.program("sph/wall_pressure.cl"),
                &[terms, boundary].concat(),
            ),
            loads: with_flags(clusters.program("sph/loads.cl"), &terms),
            bodies,
            clusters,
            has_loads,
            terms,
        }
    }

    /// Fits the grids and the arrays to this rank's region.
    pub fn fit_to_region(&mut self, on: &Compute, sph: &Sph) -> Result<()> {
        let Some(division) = &self.division else { return Ok(()) };
        let cells = Value(Cells::covering(
            self.search,
            division.exchange.resume(on)?,
            particles_per_rank(sph),
        ));
        (self.fluid.sorted.grid.cells, self.walls.sorted.grid.cells) = (cells, cells);
        self.fluid.fit();
        self.walls.fit();
        division.earlier_buffers.trim(on)
    }

    /// The program for a file whose kernels sum over neighbours, built with the scene's flags for viscosity.
    pub fn program(&self, file: &'static str, clusters: Clusters) -> Program {
        with_flags(clusters.program(file), &self.terms)
    }

    pub fn read_timer(&self, on: &Compute) -> Result<Timer> {
        Ok(on.read(&self.timer)?[0])
    }

    /// The water's constants and the timer, as many kernels take them.
    pub fn water_and_timer(&self) -> (&Value<Water>, &Buffer<Timer>) {
        (&self.water, &self.timer)
    }

    pub fn each_cluster(&self) -> Work {
        self.clusters.work(self.fluid.store.capacity())
    }

    /// Launches a kernel that takes `PAIR_ARGUMENTS`, and then its `own`.
    pub fn launch(
        &self,
        on: &Compute,
        (program, kernel): (&Program, &'static str),
        work: Work,
        own: &[&dyn Arg],
    ) -> Result<()> {
        let (fluid, walls) = (&self.fluid.sorted, &self.walls.sorted);
        let leading: [&dyn Arg; 11] = [
            &fluid.grid.cells,
            &fluid.grid.starts,
            &walls.grid.starts,
            &self.water,
            &self.timer,
            &self.fluid.present,
            &fluid.position_pressure,
            &fluid.velocity_volume,
            &walls.position_pressure,
            &walls.velocity_volume,
            &self.walls.sorted_ghost_volume,
        ];
        on.launch(program, kernel, work, &[&leading, own].concat())
    }

    /// Makes the sorted copies, predicted `ahead` by that fraction of a sub-interval, and finds the walls' pressures.
    /// It does not change the state.
    pub fn sort(&self, on: &Compute, ahead: f32) -> Result<()> {
        let Self { fluid, walls, timer, water, .. } = self;
        let Sorted { grid, position_pressure, velocity_volume } = &fluid.sorted;
        if self.bodies.any_moves() {
            walls.sort(on, self.water_and_timer(), &self.bodies, ahead, false)?;
        }
        self.division.iter().for_each(|_| fluid.fit());
        grid.build(on, &fluid.position_id, &fluid.present)?;
        on.launch(
            &stepping_program(),
            "sph_gather",
            fluid.each_particle(),
            &[
                grid.order(),
                water,
                timer,
                &Value(ahead),
                &fluid.present,
                &fluid.position_id,
                &fluid.velocity_strain,
                &fluid.rates,
                position_pressure,
                velocity_volume,
                &fluid.sorted_midway,
                &fluid.sorted_id,
            ],
        )?;
        self.division.iter().try_for_each(|it| it.classify(on, fluid, walls))?;
        on.launch(
            &self.wall_pressure,
            "sph_walls",
            self.clusters.work(walls.store.capacity()),
            &[
                &grid.cells,
                &grid.starts,
                water,
                timer,
                position_pressure,
                velocity_volume,
                &walls.sorted_position_volume,
                &walls.sorted_acceleration,
                &walls.count(),
                &walls.sorted.position_pressure,
                &walls.sorted.velocity_volume,
                &walls.sorted_ghost_volume,
            ],
        )
    }

    pub fn find_wall_viscosity(&self, on: &Compute) -> Result<()> {
        if !self.terms.contains(&("NO_SLIP", true)) {
            return Ok(());
        }
        self.wall_viscosity.resize(self.fluid.store.capacity());
        self.launch(
            on,
            (&self.wall_pressure, "sph_wall_viscosity"),
            self.each_cluster(),
            &[&self.wall_viscosity],
        )
    }

    /// Finds the loads on the wall particles of bodies that the water moves, or with `for_all` on every one. `stopped`
    /// must be in the grid's order. In a divided run the loads are those of this rank's own water, and the halo is
    /// zeroed in the sorted copies.
    pub fn find_loads(&self, on: &Compute, stopped: &Buffer<Float4>, for_all: bool) -> Result<()> {
        self.division.iter().try_for_each(|it| it.hide_halo(on, &self.fluid, stopped))?;
        let WallArrays { sorted_acceleration, force_inertia, impulse, store, .. } = &self.walls;
        let own: [&dyn Arg; 6] = [
            stopped,
            sorted_acceleration,
            &self.walls.count(),
            &Value(u32::from(for_all)),
            force_inertia,
            impulse,
        ];
        self.launch(on, (&self.loads, "sph_loads"), self.clusters.work(store.capacity()), &own)
    }
}
