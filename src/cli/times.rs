//! The flags that take simulated times: how far a run goes, and when it writes.

use crate::particles::units::{Quantity, TIME};
use crate::simulation::Goal;
use crate::solver::{Clock, has_reached, tidy};
use crate::text::{exact, parse_count};
use crate::{Error, Result, Scene};

/// A simulated time, which may carry a unit.
#[derive(Clone)]
pub struct TimeArgument {
    quantity: Quantity,
    /// Whether it was given as a redshift, and is now its scale factor.
    is_redshift: bool,
}

impl TimeArgument {
    pub fn parse(text: &str) -> Result<Self, String> {
        let redshift =
            text.strip_prefix(['z', 'Z']).and_then(|rest| rest.trim_start().strip_prefix('='));
        let quantity = match redshift {
            Some(z) => z
                .trim()
                .parse::<f64>()
                .ok()
                .filter(|&z| z > -1.0)
                .and_then(|z| Quantity::parse(&exact(1.0 / (1.0 + z)))),
            None => Quantity::parse(text),
        };
        let span = quantity.map(|quantity| Self { quantity, is_redshift: redshift.is_some() });
        span.ok_or_else(|| {
            "a time is a number, and perhaps a unit, or else a redshift: 2.5, 2Gyr, z=0".into()
        })
    }

    pub fn parse_period(text: &str) -> Result<Self, String> {
        Some(Self::parse(text)?)
            .filter(|span| span.quantity.number > 0.0 && !span.is_redshift)
            .ok_or_else(|| "it must be above 0, and no redshift".into())
    }

    /// The time that will have elapsed since the epoch of `clock` when a run of `scene` reaches this time.
    fn elapsed(&self, scene: &Scene, clock: Clock) -> Result<f64> {
        let time = self.value(scene)?;
        Ok(if has_reached(time, clock.epoch) && has_reached(clock.epoch, time) {
            0.0
        } else {
            scene.time().signed(time - clock.epoch)
        })
    }

    /// In the scene's units.
    pub fn value(&self, scene: &Scene) -> Result<f64> {
        let physics = scene.family().physics();
        match physics.cosmology {
            Some(_) => self.quantity.value(None, TIME).map_err(|_| {
                Error::input("in an expanding box, time is the scale factor; give a plain number, or a redshift such as z=0")
            }),
            None if self.is_redshift => Err(Error::input("only a scene with [nbody.cosmology] has a redshift")),
            None => self.quantity.value(physics.system, TIME).map_err(Error::input),
        }
    }
}

/// How often a run writes.
#[derive(clap::Args)]
pub struct Periods {
    /// The simulated time between snapshots [default: only the last state]
    #[arg(long, value_name = "T", value_parser = TimeArgument::parse_period, requires = "folder")]
    every: Option<TimeArgument>,
    /// Or else exactly these times for the snapshots
    #[arg(
        long,
        value_name = "T1,T2,...",
        value_parser = TimeArgument::parse,
        value_delimiter = ',',
        allow_hyphen_values = true,
        requires = "folder",
        conflicts_with = "every"
    )]
    at: Vec<TimeArgument>,
    /// The simulated time between rows of the logs [default: a few hundred rows]
    #[arg(long, value_name = "T", value_parser = TimeArgument::parse_period, requires = "folder")]
    log_every: Option<TimeArgument>,
}

impl Periods {
    pub fn every(&self, scene: &Scene) -> Result<Option<f64>> {
        self.every.as_ref().map(|span| span.value(scene)).transpose()
    }

    /// The listed times in order, none of which may be before `clock` or after `goal`'s exact end.
    pub fn at(&self, scene: &Scene, clock: Clock, goal: Goal) -> Result<Vec<f64>> {
        let mut times: Vec<_> =
            self.at.iter().map(|span| span.elapsed(scene, clock)).collect::<Result<_>>()?;
        times.sort_by(f64::total_cmp);
        times.dedup_by(|later, earlier| has_reached(*earlier, *later));
        let shown = |elapsed: f64| exact(tidy(clock.simulated_time_at(elapsed, &scene.time())));
        let refuse = |time: f64, why| Err(Error::input(format!("--at {}: {why}", shown(time))));
        match (times.first(), times.last()) {
            (Some(&first), _) if !has_reached(first, clock.time) => {
                refuse(first, format!("the run is already at time {}", shown(clock.time)))
            }
            (_, Some(&last)) if !has_reached(goal.end, last) => {
                refuse(last, format!("the run ends before that, at {}", shown(goal.end)))
            }
            _ => Ok(times),
        }
    }

    pub fn is_backwards(&self) -> bool {
        self.at.iter().any(|span| span.quantity.number < 0.0)
    }

    /// Where a run from `clock` stops: where `length` says, or else at the last listed time.
    pub fn goal(&self, length: &Length, scene: &Scene, clock: Clock) -> Result<Goal> {
        match self.at(scene, clock, Goal::NEVER)?.pop() {
            _ if length.is_given() => length.goal(scene, clock, 0),
            Some(last) => Ok(Goal::until(last)),
            None => Err(Error::input("say how far to run, with --steps K or --until T")),
        }
    }

    pub fn log_every(&self, scene: &Scene) -> Result<Option<f64>> {
        self.log_every.as_ref().map(|span| span.value(scene)).transpose()
    }
}

/// How far to go.
#[derive(clap::Args)]
#[group(id = "length", multiple = false)]
pub struct Length {
    /// Take this many steps
    #[arg(long, value_name = "K", value_parser = parse_count, allow_negative_numbers = true)]
    pub steps: Option<u64>,
    /// Stop at exactly this simulated time. Gravity runs backwards to one below 0. In an expanding box it is the scale factor, or a redshift such as z=0
    #[arg(long, value_name = "T", value_parser = TimeArgument::parse, allow_hyphen_values = true)]
    pub until: Option<TimeArgument>,
}

impl Length {
    pub fn is_backwards(&self) -> bool {
        self.until.as_ref().is_some_and(|span| span.quantity.number < 0.0)
    }

    pub fn is_given(&self) -> bool {
        self.steps.is_some() || self.until.is_some()
    }
    /// Where to stop, from where `clock` stands. `otherwise` is the number of steps if no flag says.
    pub fn goal(&self, scene: &Scene, clock: Clock, otherwise: u64) -> Result<Goal> {
        let Some(until) = &self.until else {
            let goal = Goal::after_steps(self.steps.unwrap_or(otherwise), scene, clock);
            return match goal.likely_time(scene, clock).is_finite() {
                true => Ok(goal),
                false => Err(Error::input(
                    "these steps would take the time past the largest number; shorten time.dt",
                )),
            };
        };
        let end = until.elapsed(scene, clock)?;
        if !has_reached(end, clock.time) {
            let now = exact(clock.simulated_time(&scene.time()));
            return Err(Error::input(format!(
                "the run is already at time {now}; --until counts from its start"
            )));
        }
        Ok(Goal::until(end))
    }
}
