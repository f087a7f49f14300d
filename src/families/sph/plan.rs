//! A tank's shapes, placed and checked.

use super::Sph;
use super::parts::{Body, Region};
use crate::particles::{Cuboid, Vec3};
use crate::text::{brief, choices};
use crate::{Error, Result};

/// Each fluid and each obstacle, in the scene's order. Boxes are cut to the tank.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    pub fluids: Vec<Region>,
    pub solids: Vec<Region>,
}

/// A box as its two corners.
pub fn describe(bounds: &Cuboid) -> String {
    let [low, high] = [bounds.min, bounds.max].map(|corner| corner.map(brief).join(", "));
    format!("({low}) to ({high})")
}

impl Plan {
    pub fn of(sph: &Sph) -> Result<Self> {
        if sph.fluid.is_empty() {
            let example = "[[sph.fluid]] with box = { min = [0, 0, 0], max = [0.5, 0.5, 0.5] }";
            return Err(Error::at_key("sph.fluid", format!("there is no liquid; add {example}")));
        }
        let fluids = sph
            .fluid
            .iter()
            .enumerate()
            .map(|(k, fluid)| place(sph, &fluid.shape, &format!("sph.fluid.{k}")));
        let solids = sph
            .obstacle
            .iter()
            .enumerate()
            .map(|(k, solid)| place(sph, &solid.shape, &format!("sph.obstacle.{k}")));
        Ok(Self { fluids: fluids.collect::<Result<_>>()?, solids: solids.collect::<Result<_>>()? })
    }
}

fn place(sph: &Sph, shape: &Body, key: &str) -> Result<Region> {
    let region = shape.region(sph.dimensions, key)?;
    let spans =
        format!("it spans {}, and the tank {}", describe(&region.bounds), describe(&sph.tank));
    let ratio = region.bounds.size().norm() / sph.tank.size().norm();
    if shape.mesh.is_some() && ratio > 5.0 {
        let why = format!(
            "this mesh is far larger than the tank: {spans}. If it is in millimetres, set scale = 0.001"
        );
        return Err(Error::at_key(format!("{key}.mesh"), why));
    }
    let inside = region
        .bounds
        .intersection(&sph.interior())
        .filter(|part| part.require_volume(sph.dimensions, "").is_ok());
    let bounds = inside
        .ok_or_else(|| Error::at_key(key, format!("this shape is outside the tank: {spans}")))?;
    Ok(Region { bounds, ..region })
}

/// The obstacle with this name.
pub fn obstacle_named(sph: &Sph, name: &str) -> Option<usize> {
    sph.obstacle.iter().position(|solid| solid.name.as_deref() == Some(name))
}

pub fn check_gauges(sph: &Sph) -> Result<()> {
    let mut columns = vec!["time".to_owned()];
    for (index, gauge) in sph.gauge.iter().enumerate() {
        let refuse =
            |key: &str, why: String| Err(Error::at_key(format!("sph.gauge.{index}{key}"), why));
        match (gauge.pressure, gauge.height, &gauge.force) {
            (Some(mut at), None, None) | (None, Some(mut at), None) => {
                at[1] *= f64::from(sph.dimensions - 2);
                if !sph.interior().grown(Vec3::repeat(1e-9)).contains(at.into()) {
                    return refuse(
                        "",
                        format!(
                            "this gauge is outside the tank, which spans {}",
                            describe(&sph.tank)
                        ),
                    );
                }
            }
            (None, None, Some(name)) => {
                let names: Vec<_> =
                    sph.obstacle.iter().filter_map(|solid| solid.name.as_deref()).collect();
                match names.iter().filter(|known| *known == name).count() {
                    0 => {
                        return refuse(
                            ".force",
                            format!("no obstacle is named `{name}`. {}", choices(name, &names)),
                        );
                    }
                    1 => {}
                    _ => {
                        return refuse(
                            ".force",
                            format!("more than one obstacle is named `{name}`"),
                        );
                    }
                }
            }
            _ => return refuse("", "give exactly one of `pressure`, `height` and `force`".into()),
        }
        for column in gauge.columns() {
            if columns.contains(&column)
                || gauge.name.is_empty()
                || column.contains(char::is_control)
            {
                return refuse(
                    ".name",
                    format!("a gauge needs a one-line name of its own, and {column:?} is not one"),
                );
            }
            columns.push(column);
        }
    }
    Ok(())
}
