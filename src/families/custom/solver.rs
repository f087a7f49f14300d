//! Launching a custom scene's passes.

use std::any::Any;
use std::cell::Cell;
use std::collections::HashMap;
use std::sync::Arc;

use super::binding::Binding;
use super::built_ins::BuiltIn;
use super::contents::initial;
use super::images::Images;
use super::launch::Launch;
use super::plan::{ArrayId, COLOR_BUFFER, COMMON, POSITION_BUFFER, VELOCITY_BUFFER};
use super::report::Report;
use super::storage::{Storage, scale};
use super::stream::Stream;
use super::table::{Custom, Up, When};
use crate::compute::{Arg, Compute, Layout, Local, Packed, UserProgram, Value};
use crate::families::obstacles::ObstacleBuffers;
use crate::formats::{Array, COLOR};
use crate::geometry::{Cuboid, Domain, Frame, Vec3};
use crate::particles::{PARTICLES, State};
use crate::primitives::{Cells, Grid, Search};
use crate::solver::{
    Canvas, Clock, Interactive, Measures, Motion, Observables, Solver, SolverContext, Stir, Stride,
    Tick, ViewerInput,
};
use crate::{Particles, Result};

pub struct CustomSolver {
    custom: Custom,
    context: SolverContext,
    storage: Storage,
    grid: Option<Grid>,
    solids: ObstacleBuffers,
    streams: Vec<Stream>,
    images: Images,
    /// The arguments that are the same in every launch, by the index of their pass and their own index in it.
    fixed_arguments: HashMap<[usize; 2], Box<dyn Arg + Send>>,
    report: Report,
    compiled: Option<(Arc<UserProgram>, Vec<Launch>)>,
    viewer_input: ViewerInput,
    /// The sub-interval that comes next.
    now: Tick,
    /// Whether the frame passes have run since anything changed.
    has_run_frame_passes: Cell<bool>,
}

impl CustomSolver {
    pub fn declare(custom: &Custom, context: &SolverContext, layout: &mut Layout) -> Self {
        let grid = custom.neighbours.zip(custom.known_bounds()).map(|(neighbours, bounds)| {
            let search = Search {
                domain: Domain { bounds, periodic: neighbours.periodic },
                radius: neighbours.radius,
                cuts: [4, 1, 1],
            };
            Grid::declare_with_radix_sort(
                layout,
                context.tuning,
                Cells::new(search, custom.particles()),
                custom.particles(),
            )
        });
        Self {
            custom: custom.clone(),
            context: context.clone(),
            storage: Storage::declare(custom, context.tuning, layout),
            grid,
            solids: ObstacleBuffers::declare(&custom.solids, layout),
            streams: Stream::all_of(custom),
            images: Images::default(),
            fixed_arguments: HashMap::new(),
            report: Report::declare(custom, context, layout),
            compiled: None,
            viewer_input: ViewerInput::default(),
            has_run_frame_passes: Cell::new(false),
            now: Tick { number: 0, time: 0.0, dt: context.time.fixed_dt() },
        }
    }

    fn built_in(&self, built_in: BuiltIn, tick: Tick, repetition: u32) -> [f64; 4] {
        let Self { custom, viewer_input, .. } = self;
        let bounds = || custom.known_bounds().unwrap_or(Cuboid::around(Vec3::zeros(), 1.0));
        let seen = |point: Vec3, w: bool| custom.up.own(point).push(w.into()).into();
        match built_in {
            BuiltIn::Dt => [tick.dt; 4],
            BuiltIn::Time => [tick.time; 4],
            BuiltIn::Interval => [tick.number as f64; 4],
            BuiltIn::Count => [custom.items() as f64; 4],
            BuiltIn::Seed => {
                [f64::from(self.context.seed as u32 ^ (self.context.seed >> 32) as u32); 4]
            }
            BuiltIn::Cells(axis) => {
                [custom
                    .grid
                    .as_ref()
                    .and_then(|grid| grid.get(axis))
                    .map_or(1.0, |&cells| cells as f64); 4]
            }
            BuiltIn::BoxMin => bounds().low().push(0.0).into(),
            BuiltIn::BoxMax => bounds().high().push(0.0).into(),
            BuiltIn::Camera => seen(viewer_input.eye, false),
            BuiltIn::Target => seen(viewer_input.target, false),
            BuiltIn::Mouse => seen(viewer_input.mouse, viewer_input.is_dragging),
            BuiltIn::CameraAxis(axis) => seen(viewer_input.axes[axis], false),
            BuiltIn::FieldOfView => [viewer_input.field_of_view; 4],
            BuiltIn::Pixels(axis) => [custom.pixels().unwrap_or_default()[axis].into(); 4],
            BuiltIn::IntervalsAtRest => {
                [self.storage
                    .rest
                    .as_ref()
                    .map_or(0, |rest| rest.intervals_until(tick.number))
                    .into(); 4]
            }
            BuiltIn::Repetition => [repetition.into(); 4],
        }
    }

    /// What is passed for an argument that is the same in every launch.
    fn fixed_argument(
        &self,
        on: &Compute,
        binding: &Binding,
    ) -> Result<Option<Box<dyn Arg + Send>>> {
        let ObstacleBuffers { colliders, nodes } = &self.solids;
        Ok(Some(match (binding, &self.grid) {
            (Binding::Constant(bytes), _) => Box::new(Packed(bytes.clone())),
            (Binding::Table(bytes), _) => Box::new(on.upload("parameter", bytes)?),
            (&Binding::Sampler(sampling), _) => Box::new(on.sampler(sampling)?),
            (&Binding::Local(bytes), _) => Box::new(Local(bytes)),
            (Binding::Solids(0), _) => Box::new(colliders.clone()),
            (Binding::Solids(1), _) => Box::new(nodes.clone()),
            (Binding::Solids(_), _) => {
                Box::new(Value([colliders.len() as u32, nodes.len() as u32]))
            }
            (Binding::Neighbours(0), Some(grid)) => Box::new(grid.cells),
            (Binding::Neighbours(1), Some(grid)) => Box::new(grid.starts.clone()),
            (Binding::Neighbours(_), Some(grid)) => Box::new(grid.order().clone()),
            _ => return Ok(None),
        }))
    }

    fn compiled(&self) -> (&UserProgram, &[Launch]) {
        let (program, launches) =
            self.compiled.as_ref().expect("a solver is compiled before it runs");
        (program, launches)
    }

    /// Launches the pass at this place once.
    fn launch(&self, on: &Compute, pass: usize, tick: Tick, repetition: u32) -> Result<()> {
        let (Self { storage, images, .. }, (program, launches)) = (self, self.compiled());
        let launch = &launches[pass];
        let kernel = &program.kernels[launch.kernel];
        let searches =
            launch.arguments.iter().any(|binding| matches!(binding, Binding::Neighbours(_)));
        if let Some(grid) = self.grid.as_ref().filter(|_| searches) {
            grid.build(
                on,
                &storage.buffers[POSITION_BUFFER].cast(),
                &storage.stores[PARTICLES].population,
            )?;
        }
        let value = |binding: &Binding| {
            let mut bytes = Vec::new();
            if let &Binding::BuiltIn(built_in, element) = binding {
                element.encode(self.built_in(built_in, tick, repetition), &mut bytes);
            }
            Packed(bytes)
        };
        let values: Vec<_> = launch.arguments.iter().map(value).collect();
        let arguments =
            launch.arguments.iter().enumerate().map(|(place, binding)| -> Result<&dyn Arg> {
                Ok(match *binding {
                    Binding::Buffer(array) => storage.array(array),
                    Binding::Image(array) => images.current(on, array, storage.array(array))?,
                    Binding::BuiltIn(..) => &values[place],
                    _ => &*self.fixed_arguments[&[pass, place]],
                })
            });
        let arguments = arguments.collect::<Result<Vec<_>>>()?;
        on.launch_exactly(kernel, &launch.size, launch.group.as_deref(), &arguments)?;

        let written =
            launch.arguments.iter().zip(&kernel.parameters).filter(|(_, it)| !it.is_read_only);
        for (binding, _) in written {
            match *binding {
                Binding::Buffer(array) => images.outdate(array.buffer),
                Binding::Image(array) => {
                    images.copy_back(on, array, storage.array(array))?;
                }
                _ => {}
            }
        }
        for (index, next) in storage.nexts.iter().enumerate() {
            if let Some(next) = next.as_ref().filter(|_| launch.takes(ArrayId::next(index))) {
                storage.buffers[index].swap(next);
                images.outdate(index);
            }
        }
        Ok(())
    }

    fn passes(&self, when: When) -> impl Iterator<Item = (usize, &Launch)> {
        self.compiled().1.iter().enumerate().filter(move |(_, launch)| launch.when == when)
    }

    fn run(&self, on: &Compute, when: When, tick: Tick) -> Result<()> {
        self.storage
            .rest
            .iter()
            .try_for_each(|rest| rest.update(on, &self.viewer_input, tick.number))?;
        self.passes(when).try_for_each(|(pass, launch)| {
            (0..launch.repeat).try_for_each(|repetition| self.launch(on, pass, tick, repetition))
        })
    }

    /// Runs the passes that come before anything is read.
    fn run_frame_passes(&self, on: &Compute) -> Result<()> {
        if self.has_run_frame_passes.replace(true) {
            Ok(())
        } else {
            self.run(on, When::Frame, self.now)
        }
    }

    /// Fills the buffers whose video or series has moved on to another frame since the time `before`.
    fn read_streams(&mut self, on: &Compute, before: Option<f64>, time: f64) -> Result<()> {
        for stream in &mut self.streams {
            if let Some(bytes) = stream.contents(before, time)? {
                on.write(&self.storage.buffers[stream.buffer], &bytes)?;
                self.images.outdate(stream.buffer);
            }
        }
        Ok(())
    }

    fn set_clock(&mut self, clock: Clock) {
        (self.now.number, self.now.time) = (clock.intervals, clock.time);
        self.has_run_frame_passes.set(false);
    }
}

impl Solver for CustomSolver {
    fn compile(&mut self, on: &Compute, warnings: &mut Vec<String>) -> Result<()> {
        let program = on.build_user(&self.custom.main(), &self.custom.sources)?;
        let launches = self.custom.launches(&program, warnings)?;
        self.compiled = Some((program, launches));
        Ok(())
    }

    fn facts(&self) -> Vec<(&'static str, String)> {
        let (program, launches) = self.compiled();
        launches.iter().map(|launch| ("pass", launch.describe(program))).collect()
    }

    fn prepare(&mut self, on: &Compute) -> Result<()> {
        self.storage.stores.values().try_for_each(|store| store.fill_up(on))?;
        self.solids.fill(on, &self.custom.solids, Frame::about(Vec3::zeros()))?;
        let (mut images, mut fixed_arguments) = (Images::default(), HashMap::new());
        for (pass, launch) in self.compiled().1.iter().enumerate() {
            for (place, binding) in launch.arguments.iter().enumerate() {
                if let &Binding::Image(array) = binding {
                    images.add(on, array, &self.custom.plan.buffers[array.buffer])?;
                }
                fixed_arguments
                    .extend(self.fixed_argument(on, binding)?.map(|it| ([pass, place], it)));
            }
        }
        (self.images, self.fixed_arguments) = (images, fixed_arguments);
        Ok(())
    }

    fn exact_version(&self) -> u32 {
        1
    }

    fn state(&self, on: &Compute) -> Result<State> {
        self.storage.read(on)
    }

    fn load(&mut self, on: &Compute, state: State, _clock: Clock) -> Result<()> {
        self.storage.write(on, &state)
    }

    fn start(&mut self, on: &Compute) -> Result<()> {
        for (planned, buffer) in self.custom.plan.buffers.iter().zip(&self.storage.buffers) {
            initial(planned).iter().try_for_each(|bytes| on.write(buffer, bytes))?;
        }
        self.read_streams(on, None, 0.0)?;
        // Both halves of a double buffer start alike, so that cells which a pass skips hold still.
        let mirror = || {
            self.storage.nexts.iter().zip(&self.storage.buffers).try_for_each(|(next, buffer)| {
                next.iter().try_for_each(|next| on.write(next, &on.read(buffer)?))
            })
        };
        mirror()?;
        self.run(on, When::Start, self.now)?;
        self.images.outdate_all();
        mirror()
    }

    /// A buffer whose file has been edited takes the new contents, and the others keep their own.
    fn continue_from(&mut self, on: &Compute, former: &mut dyn Solver) -> Result<()> {
        let Some(former) = (former as &mut dyn Any).downcast_mut::<Self>() else { return Ok(()) };
        self.streams
            .iter_mut()
            .zip(&mut former.streams)
            .for_each(|(mine, its)| mine.continue_from(its));
        let buffers = self.custom.plan.buffers.iter_mut().zip(&former.custom.plan.buffers);
        for (index, (planned, before)) in buffers.enumerate() {
            let is_edited =
                planned.loaded.as_ref().zip(before.loaded.as_ref()).is_some_and(|(new, old)| {
                    !Arc::ptr_eq(new, old)
                        && !new
                            .values
                            .iter()
                            .map(|x| x.to_bits())
                            .eq(old.values.iter().map(|x| x.to_bits()))
                });
            if let Some(bytes) = is_edited.then(|| initial(planned)).flatten() {
                on.write(&self.storage.buffers[index], &bytes)?;
                self.storage.nexts[index].iter().try_for_each(|next| on.write(next, &bytes))?;
                self.storage.rest.iter().try_for_each(|rest| rest.interrupt(on))?;
            }
            planned.loaded = planned.loaded.take().or(before.loaded.clone());
        }
        Ok(())
    }

    fn resume(&mut self, on: &Compute, clock: Clock) -> Result<()> {
        self.set_clock(clock);
        self.images.outdate_all();
        self.storage.rest.iter().try_for_each(|rest| rest.resume(on))
    }

    fn advance(&mut self, on: &Compute, clock: &mut Clock, stride: Stride) -> Result<()> {
        let ticks: Vec<_> =
            clock.ticks(self.custom.items(), self.context.time.fixed_dt(), stride).collect();
        for (place, &tick) in ticks.iter().enumerate() {
            self.run(on, When::Substep, tick)?;
            let end = ticks.get(place + 1).map_or(clock.time, |next| next.time);
            self.read_streams(on, Some(tick.time), end)?;
        }
        self.set_clock(*clock);
        // Where the frame passes are all that a scene does, they are what a step costs.
        if self.passes(When::Substep).next().is_none() { self.run_frame_passes(on) } else { Ok(()) }
    }

    fn needs_restart_to_change(&self, key: &str) -> bool {
        let takes = |when, name: &str| {
            self.passes(when).any(|(_, launch)| launch.names.iter().any(|taken| taken == name))
        };
        key.strip_prefix("custom.parameters.")
            .and_then(|path| path.split('.').next())
            .is_some_and(|name| !takes(When::Substep, name) && !takes(When::Frame, name))
    }
}

impl Observables for CustomSolver {
    fn particles(&self, on: &Compute) -> Result<Particles> {
        self.run_frame_passes(on)?;
        let own = self
            .custom
            .plan
            .buffers
            .iter()
            .skip(COMMON.len())
            .filter(|buffer| buffer.is_per_particle);
        let mut names: Vec<_> =
            own.flat_map(|buffer| buffer.element.columns(&buffer.name)).collect();
        let sets_colors =
            self.compiled().1.iter().any(|launch| launch.takes(ArrayId::current(COLOR_BUFFER)));
        if sets_colors || self.custom.buffers.contains_key(COMMON[COLOR_BUFFER]) {
            names.extend(COLOR.map(String::from));
        }
        self.storage.stores[PARTICLES].read(on, &scale())?.into_particles_by_id(&names)
    }

    fn warnings(&self, on: &Compute) -> Result<Vec<String>> {
        let spoilt = self
            .arrays(on)?
            .into_iter()
            .filter(|(name, _)| !self.custom.buffers[name].gaps)
            .filter(|(_, array)| array.values.iter().any(|value| value.is_nan()));
        let advice = "To make that a blow-up, list it in custom.sums";
        Ok(spoilt.map(|(name, _)| format!("the buffer `{name}` holds NaN. {advice}")).collect())
    }

    fn detects_blow_ups(&self) -> bool {
        false
    }

    fn arrays(&self, on: &Compute) -> Result<Vec<(String, Array)>> {
        self.run_frame_passes(on)?;
        super::report::arrays(on, &self.custom, &self.storage.buffers)
    }

    fn measures(&self, on: &Compute) -> Result<Measures> {
        self.run_frame_passes(on)?;
        self.report.measures(on, &self.custom, &self.storage.buffers)
    }
}

impl Interactive for CustomSolver {
    fn paint(&self, on: &Compute, canvas: &Canvas) -> Result<()> {
        self.run_frame_passes(on)?;
        self.report.paint(on, &self.custom, &self.storage.buffers, canvas)
    }

    fn motion(&self) -> Motion {
        Motion::single(
            &self.storage.buffers[POSITION_BUFFER].cast(),
            &self.storage.buffers[VELOCITY_BUFFER].cast(),
            scale(),
        )
    }

    fn stir(&self, on: &Compute, stir: &Stir) -> Result<()> {
        self.has_run_frame_passes.set(false);
        self.images.outdate_all();
        let own = |v| self.custom.up.own(v);
        let free = if self.custom.up == Up::Y { stir.free.xzy() } else { stir.free };
        self.motion().stir(
            on,
            &Stir { eye: own(stir.eye), ray: own(stir.ray), drag: own(stir.drag), free, ..*stir },
        )
    }

    fn set_viewer_input(&mut self, viewer_input: ViewerInput) {
        if std::mem::replace(&mut self.viewer_input, viewer_input) != viewer_input {
            self.has_run_frame_passes.set(false);
        }
    }
}
