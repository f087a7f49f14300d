//! Opening the checkpoints of earlier releases. Nothing else knows of their formats.
//!
//! Format 1 held each solver's buffers byte for byte. This module describes those buffers and their
//! units as they were in that release, and makes a portable state of them. It must not follow when a
//! solver changes.

use std::collections::HashMap;
use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};

use super::header::{Arrays, Header, columns_mut};
use crate::families::custom::Custom;
use crate::families::nbody::Nbody;
use crate::families::sph::Sph;
use crate::formats::checkpoint::{VERSION, damaged};
use crate::geometry::{Cuboid, Frame, Vec3};
use crate::particles::Scalar::{Double, Float, Uint};
use crate::particles::units::{ACCELERATION, DENSITY, LENGTH, MASS, NUMBER, TIME};
use crate::particles::{PARTICLES, Record, Scale, State, Table, TypedColumn};
use crate::solver::Clock;
use crate::{Error, Overrides, Result, Scene};

/// A checkpoint of any `version`, as one of the present format.
pub fn upgrade(version: u32, content: Value, arrays: Arrays) -> Result<(Header, Arrays), String> {
    if version == VERSION {
        return Ok((serde_json::from_value(content).map_err(damaged)?, arrays));
    }
    let (old, buffers) =
        (serde_json::from_value(content).map_err(damaged)?, arrays.collect::<Result<_, _>>()?);
    let mut header = from_format_1(old, Buffers(buffers)).map_err(damaged)?;
    let columns = columns_mut(&mut header.state);
    let arrays: Vec<_> =
        columns.map(|(_, name, column)| Ok((name, std::mem::take(&mut column.bytes)))).collect();
    Ok((header, Box::new(arrays.into_iter())))
}

#[derive(Deserialize)]
struct Format1 {
    name: String,
    scene: String,
    memo: Value,
    clock: Clock,
    device: String,
    run: Value,
}

/// Format 1's buffers, by name.
struct Buffers(HashMap<String, Vec<u8>>);

impl Buffers {
    fn get(&self, name: &str) -> Result<&[u8]> {
        self.0
            .get(name)
            .map(Vec::as_slice)
            .ok_or_else(|| Error::input(format!("it has no `{name}`")))
    }

    /// The table that these buffers make together.
    fn table(&self, fields: &[(&str, Record)], scale: &Scale) -> Result<Table> {
        let mut table = Table::default();
        for (name, record) in fields {
            table.columns.extend(record.unpack(self.get(name)?, scale));
        }
        Ok(Table { next_id: table.len() as u32, ..table })
    }
}

fn position() -> Record {
    Record::default().position(Float)
}

fn velocity() -> Record {
    Record::default().velocity(Float)
}

fn from_format_1(old: Format1, buffers: Buffers) -> Result<Header> {
    let Format1 { name, scene: text, memo, clock, device, run } = old;
    let (input_summary, text) = match memo["census"].is_object() {
        true => (sph_summary(&text, memo)?, with_first_sph_method(&text)?),
        false => (memo, text),
    };
    let scene =
        Scene::restore(&name, &text, input_summary.clone(), Path::new(""), &Overrides::default())?;
    let document = scene.document();
    let state = if let Some(fountain) = &document.fountain {
        fountain_state(&buffers, fountain.emitter[0].position.into())
    } else if let Some(boids) = &document.boids {
        boids_state(&buffers, boids.domain.centre())
    } else if let Some(nbody) = &document.nbody {
        nbody_state(&buffers, nbody, &input_summary, scene.count(), clock.time)
    } else if let Some(sph) = &document.sph {
        sph_state(&buffers, sph)
    } else {
        custom_state(&buffers, document.custom.as_ref().expect("a scene has a family"))
    };
    Ok(Header {
        name,
        scene: text,
        input_summary,
        clock,
        device,
        device_index: None,
        run,
        state: state?,
        exact: None,
        parts: Vec::new(),
    })
}

fn fountain_state(buffers: &Buffers, origin: Vec3) -> Result<State> {
    let fields = [
        ("position", position().number("phase", Uint, NUMBER)),
        ("velocity", velocity().number("life", Uint, NUMBER)),
    ];
    Ok(State::of([(PARTICLES, buffers.table(&fields, &Scale::about(origin))?)]))
}

fn boids_state(buffers: &Buffers, origin: Vec3) -> Result<State> {
    let flock =
        [("position", position().id()), ("velocity", velocity().number("followed", Float, NUMBER))];
    let predator = position().number("radius", Float, LENGTH).velocity(Float).number(
        "fear",
        Float,
        ACCELERATION,
    );
    let scale = &Scale::about(origin);
    Ok(State::of([
        (PARTICLES, buffers.table(&flock, scale)?),
        ("predators", buffers.table(&[("predators", predator)], scale)?),
    ]))
}

/// The statistics of the bodies in format 1's `memo`, which decided the device's units.
#[derive(Deserialize)]
struct BodyStatistics {
    centre: [f64; 3],
    mass: f64,
    typical_radius: f64,
    farthest: f64,
    speeds: [f64; 2],
    #[serde(default)]
    frame_velocity: [f64; 3],
}

fn nbody_scale(nbody: &Nbody, bodies: BodyStatistics) -> Scale {
    let BodyStatistics { centre, mass, typical_radius, farthest, speeds, frame_velocity } = bodies;
    let power_of_two = |value: f64| 2f64.powi(value.log2().round() as i32);
    let size = power_of_two(typical_radius.max(nbody.softening()));
    let origin = Vec3::from(centre).map(|x| (x / (4.0 * size)).round() * 4.0 * size);
    let length = size.max(power_of_two(farthest / 2f64.powi(40)));
    let external: f64 = nbody.potential.iter().map(|external| external.mass_within(size)).sum();
    let orbital = (nbody.g() * (mass + external) / length).sqrt();
    Scale {
        frame: Frame { origin, length },
        velocity: frame_velocity.into(),
        time: power_of_two(length / if orbital > 0.0 { orbital } else { speeds[1] }),
        mass: if mass > 0.0 { power_of_two(mass / 2f64.powi(34)) } else { 1.0 },
    }
}

fn nbody_state(
    buffers: &Buffers,
    nbody: &Nbody,
    memo: &Value,
    count: usize,
    time: f64,
) -> Result<State> {
    let statistics =
        BodyStatistics::deserialize(memo).map_err(|cause| Error::input(cause.to_string()))?;
    let (real, record) =
        (if buffers.get("bodies")?.len() == 32 * count { Double } else { Float }, Record::default);
    let jerk = record().vector(["jerk_x", "jerk_y", "jerk_z"], real, [1, 0, -3]);
    let mut fields = vec![
        ("bodies", record().position(real).number("mass", real, MASS)),
        ("velocity", record().velocity(real).number("group", real, NUMBER)),
        ("field", record().vector(["ax", "ay", "az"], real, ACCELERATION).padding(real)),
        ("id", record().id()),
        ("jerk", jerk.number("squared_rate", real, [0, 0, -2])),
    ];
    // Only scenes with tracers had ids, and only the Hermite integrator had jerks.
    fields.retain(|(name, _)| buffers.get(name).is_ok_and(|bytes| !bytes.is_empty()));
    Ok(State::of([(
        PARTICLES,
        buffers.table(&fields, &nbody_scale(nbody, statistics).after(time))?,
    )]))
}

/// A run that began with format 1's only method goes on with it.
fn with_first_sph_method(scene: &str) -> Result<String> {
    let mut document: toml_edit::DocumentMut =
        scene.parse().map_err(|cause| Error::input(format!("{cause}")))?;
    document["sph"]["method"] = toml_edit::value("delta");
    Ok(document.to_string())
}

/// Format 1 took a paddle's depth to be that of the deepest liquid on the floor, and its height
/// gauges knew of no solids. Its runs go on as they began.
fn sph_summary(scene: &str, mut memo: Value) -> Result<Value> {
    let table: toml::Table = scene.parse().map_err(|cause| Error::input(format!("{cause}")))?;
    let (floor, mut geometry) =
        (json!(table)["sph"]["tank"]["min"][2].as_f64(), memo["census"].take());
    let fluids = Vec::<Cuboid>::deserialize(&geometry["fluids"]).unwrap_or_default();
    let grounded = fluids.iter().filter(|fluid| Some(fluid.min[2]) <= floor);
    let depth = grounded.map(|fluid| fluid.size().z).fold(0.0, f64::max);
    for (key, value) in [("paddle_depth", json!(depth)), ("solid_spans", json!([]))] {
        if geometry[key].is_null() {
            geometry[key] = value;
        }
    }
    Ok(json!({ "geometry": geometry, "surfaces": memo["surfaces"] }))
}

fn sph_state(buffers: &Buffers, sph: &Sph) -> Result<State> {
    let scale = &Scale::about(sph.tank.centre());
    let rates = Record::default().vector(["ax", "ay", "az"], Float, ACCELERATION);
    let fields = [
        ("position", position().id()),
        ("velocity", velocity().number("strain", Float, NUMBER)),
        ("rate", rates.number("strain_rate", Float, [0, 0, -1])),
    ];
    let mut fluid = buffers.table(&fields, scale)?;
    let strain = fluid.column("strain")?;
    fluid.set(TypedColumn::new("density", DENSITY, Double, fluid.len(), |row| {
        sph.density * (1.0 + strain.get(row))
    }));
    fluid.remove("strain");

    // A lost particle stayed in the buffers at x = 2^60, with y = 1 if it had spilled and 2 if it had leaked.
    let places: Vec<[f32; 4]> = bytemuck::pod_collect_to_vec(buffers.get("position")?);
    let is_lost = |place: &[f32; 4]| place[0] == 2f32.powi(60);
    let present: Vec<_> =
        (0..).zip(&places).filter(|(_, place)| !is_lost(place)).map(|(row, _)| row).collect();
    let lost = |name, y: f32| {
        let count = places.iter().filter(|place| is_lost(place) && place[1] == y).count();
        TypedColumn::new(name, NUMBER, Uint, 1, |_| count as f64)
    };
    // The last sub-interval was the eighth word of the timer.
    let before_dt = (0..7).fold(Record::default(), |record, _| record.padding(Float));
    let timer = (0..4).fold(before_dt.number("dt", Float, TIME), |record, _| record.padding(Float));
    let mut totals = buffers.table(&[("timer", timer)], scale)?;
    totals.columns.extend([lost("spilled", 1.0), lost("leaked", 2.0)]);
    totals.columns.extend(
        ["drained", "entered"].map(|name| TypedColumn::new(name, NUMBER, Uint, 1, |_| 0.0)),
    );

    let walls = [
        ("walls", position().number("relative_volume", Float, NUMBER)),
        ("wall_tags", Record::default().number("tag", Uint, NUMBER)),
    ];
    let mut walls = buffers.table(&walls, scale)?;
    for (name, scalar) in [("sharer", Uint), ("share", Float), ("speed", Float)] {
        walls.set(TypedColumn::new(name, NUMBER, scalar, walls.len(), |_| 0.0));
    }
    // No solid moved freely, so the bodies had no state.
    let mut bodies = Table::default();
    bodies.grow(2 + sph.obstacle.len(), |_| 0.0);
    Ok(State::of([
        (PARTICLES, fluid.select(&present)),
        ("walls", walls),
        ("bodies", bodies),
        ("totals", totals),
    ]))
}

/// A custom scene's buffers are laid out as its own kernels have them, then as now.
fn custom_state(buffers: &Buffers, custom: &Custom) -> Result<State> {
    let mut state = State::default();
    for (name, table, record) in custom.arrays() {
        let Table { next_id, columns } =
            buffers.table(&[(&name, record)], &Scale::about(Vec3::zeros()))?;
        state
            .0
            .entry(table)
            .or_insert(Table { next_id, columns: Vec::new() })
            .columns
            .extend(columns);
    }
    Ok(state)
}
