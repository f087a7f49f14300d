//! Collisions and escapes: the log on the device, and the list that the host keeps.

use super::body_arrays::BodyArrays;
use super::real::Real;
use crate::compute::{Buffer, Compute, Layout, kernel_structs};
use crate::families::nbody::table::Nbody;
use crate::particles::units::{ENERGY, NUMBER, TIME};
use crate::particles::{Scalar, Table, TypedColumn};
use crate::solver::{Dynamics, Reporting, tidy};
use crate::{Column, Error, Result};

kernel_structs! {
    pub struct LoggedEvent<R> as Event in "nbody/system.cl" {
        offset: R,
        energy: R,
        interval: u32,
        kind: u32,
        id: u32,
        other_id: u32,
    }

    pub struct EventCounter in "nbody/system.cl" {
        count: u32,
        is_stopped: u32,
        is_ignoring: u32,
        capacity: u32,
    }
}

/// In the order of the kernels' `kind`, which counts from 1.
const KINDS: [&str; 4] = ["merge", "bounce", "stop", "escape"];

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Event {
    pub time: f64,
    id: u32,
    other_id: u32,
    /// A place in `KINDS`.
    kind: usize,
    /// What it took from the bodies' energy.
    pub energy: f64,
}

impl Event {
    pub fn is_stop(&self) -> bool {
        KINDS[self.kind] == "stop"
    }

    /// Whether there is one body fewer after it.
    pub fn removes_a_body(&self) -> bool {
        ["merge", "escape"].contains(&KINDS[self.kind])
    }
}

pub struct EventLog<R> {
    pub counter: Buffer<EventCounter>,
    pub events: Buffer<LoggedEvent<R>>,
}

impl<R: Real> EventLog<R> {
    pub fn declare(nbody: &Nbody, layout: &mut Layout) -> Self {
        let bounces = if nbody.bounces() { 1 << 16 } else { 0 };
        let capacity = if nbody.has_events() { 2 * nbody.count() + bounces } else { 0 };
        Self {
            counter: layout.scratch("event counter", 1),
            events: layout.scratch("events", capacity),
        }
    }

    pub fn clear(&self, on: &Compute, ignores_contacts: bool) -> Result<()> {
        let (is_ignoring, capacity) = (ignores_contacts.into(), self.events.len() as u32);
        on.write(&self.counter, &[EventCounter { count: 0, is_stopped: 0, is_ignoring, capacity }])
    }

    /// Empties the log of a stride whose sub-intervals are `dt` long, and that began after the time
    /// `start` had passed. The events come in order, each with the time that had then passed.
    pub fn drain(
        &self,
        on: &Compute,
        bodies: &BodyArrays<R>,
        [start, dt]: [f64; 2],
    ) -> Result<Vec<Event>> {
        let EventCounter { count, is_stopped, is_ignoring, capacity } = on.read(&self.counter)?[0];
        if count == 0 {
            return Ok(Vec::new());
        } else if count > capacity && is_stopped == 0 {
            return Err(Error::input(format!(
                "there were {count} collisions in one step, and the log holds {capacity}; lower time.substeps or time.dt, or raise nbody.restitution"
            )));
        }
        let logged = on.read_start(&self.events, count.min(capacity) as usize)?;
        let events = logged.into_iter().map(
            |LoggedEvent { offset, energy, interval, kind, id, other_id }| Event {
                time: tidy(start + f64::from(interval) * dt)
                    + offset.into() * bodies.scale.time.abs(),
                id,
                other_id,
                kind: kind as usize - 1,
                energy: energy.into() * bodies.scale.unit(ENERGY),
            },
        );
        let mut events: Vec<_> = events.collect();
        events.sort_by(|a, b| {
            a.time.total_cmp(&b.time).then((a.id, a.other_id).cmp(&(b.id, b.other_id)))
        });
        self.clear(on, is_ignoring != 0).map(|()| events)
    }
}

/// The columns of `events.csv`. An escape has no other body, and has -1 in its place.
pub fn columns(events: &[Event]) -> Vec<Column> {
    let each = |value: fn(&Event) -> f64| events.iter().map(value).collect();
    vec![
        Column::new("time", each(|it| it.time)),
        Column::of_words("event", each(|it| it.kind as f64), &KINDS),
        Column::whole("id", each(|it| it.id.into())),
        Column::whole(
            "other_id",
            each(|it| if it.other_id == it.id { -1.0 } else { it.other_id.into() }),
        ),
    ]
}

/// The events as a table of the portable state.
pub fn to_table(events: &[Event]) -> Table {
    let column = |name, dimension, scalar, value: fn(&Event) -> f64| {
        TypedColumn::new(name, dimension, scalar, events.len(), |row| value(&events[row]))
    };
    let columns = vec![
        column("time", TIME, Scalar::Double, |it| it.time),
        column("event", NUMBER, Scalar::Uchar, |it| it.kind as f64),
        column("first_id", NUMBER, Scalar::Uint, |it| it.id.into()),
        column("other_id", NUMBER, Scalar::Uint, |it| it.other_id.into()),
        column("energy", ENERGY, Scalar::Double, |it| it.energy),
    ];
    Table { next_id: events.len() as u32, columns }
}

pub fn from_table(table: &Table) -> Result<Vec<Event>> {
    let [time, kind, id, other_id, energy] =
        ["time", "event", "first_id", "other_id", "energy"].map(|name| table.column(name));
    let (time, kind, id, other_id, energy) = (time?, kind?, id?, other_id?, energy?);
    let event = |row| Event {
        time: time.get(row),
        id: id.get(row) as u32,
        other_id: other_id.get(row) as u32,
        kind: (kind.get(row) as usize).min(KINDS.len() - 1),
        energy: energy.get(row),
    };
    Ok((0..table.len()).map(event).collect())
}
