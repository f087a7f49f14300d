//! Turning a scene's shapes into fluid and wall particles.

use serde::{Deserialize, Serialize};

use super::Sph;
use super::lattice::Lattice;
use super::parts::Region;
use crate::particles::{Cuboid, MAX_PARTICLES, Mote, Vec3};
use crate::text::{brief, grouped, rounded};
use crate::{Error, Particles, Result};

/// What a solver needs to know of a scene's shapes. A checkpoint holds it in their place.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Census {
    pub fluid: usize,
    pub walls: usize,
    /// Of one fluid particle at rest.
    pub volume: f64,
    /// The bounds of each fluid and each obstacle.
    pub fluids: Vec<Cuboid>,
    pub solids: Vec<Cuboid>,
}

/// What a wall particle belongs to, as `cl/sph/water.cl` has it.
const TANK_TAG: u32 = 0;
const PADDLE_TAG: u32 = 1;
pub fn obstacle_tag(index: usize) -> u32 {
    2 + index as u32
}

/// The most sites in the tank, empty ones included. It keeps counting under a second.
const MOST_SITES: f64 = 4.0 * MAX_PARTICLES as f64;

/// A solid needs this many layers of particles to bear a steady pressure.
fn least_thickness(sph: &Sph, spacing: f64) -> f64 {
    ((2.0 * sph.smoothing).ceil() - 1.0).max(2.0) * spacing
}

/// The obstacles, with boxes made thick enough to hold.
fn solids(sph: &Sph, spacing: f64) -> impl Iterator<Item = Region> {
    sph.plan.solids.iter().map(move |solid| {
        let lack = |side: f64| {
            if side > 0.0 && solid.mesh.is_none() {
                (least_thickness(sph, spacing) - side).max(0.0) / 2.0
            } else {
                0.0
            }
        };
        // A side against the tank has the tank's wall behind it.
        let is_backed = |axis: usize| {
            solid.bounds.min[axis] <= sph.tank.min[axis]
                || solid.bounds.max[axis] >= sph.interior().max[axis]
        };
        let margin =
            Vec3::from_fn(
                |axis, _| if is_backed(axis) { 0.0 } else { lack(solid.bounds.size()[axis]) },
            );
        let bounds =
            solid.bounds.grown(margin).intersection(&sph.interior()).unwrap_or(solid.bounds);
        Region { bounds, ..solid.clone() }
    })
}

/// A box is filled exactly. Other shapes take their sites from the tank's lattice.
fn lattice_of(sph: &Sph, region: &Region, spacing: f64) -> Lattice {
    match &region.mesh {
        None => Lattice::filling(&region.bounds, spacing),
        Some(mesh) => Lattice::filling(&sph.tank, spacing).moved_to(&region.bounds).within(mesh),
    }
}

fn cut(lattice: Lattice, region: &Region, clearance: f64) -> Lattice {
    match &region.mesh {
        None => lattice.without([region.bounds.grown(Vec3::repeat(clearance))]),
        Some(mesh) => lattice.outside(mesh, clearance),
    }
}

fn fluid_lattices(sph: &Sph, spacing: f64) -> Vec<Lattice> {
    let (fluids, solids) = (&sph.plan.fluids, solids(sph, spacing).collect::<Vec<_>>());
    let lattices = fluids.iter().enumerate().map(|(index, region)| {
        // A site keeps nearly half a spacing from what is already there, as it does from the tank.
        let taken = solids.iter().chain(&fluids[..index]);
        taken.fold(lattice_of(sph, region, spacing), |lattice, other| {
            cut(lattice, other, 0.35 * spacing)
        })
    });
    lattices.collect()
}

/// Walls are as deep as the kernel reaches, so that fluid at a face has a full neighbourhood.
fn wall_lattices(sph: &Sph) -> Vec<(Lattice, u32)> {
    let (spacing, depth) = (sph.spacing(), 2.0 * sph.h());
    let inner = Lattice::filling(&sph.tank, spacing);
    let (mut below, mut above) =
        (Vec3::repeat(depth), Vec3::new(depth, depth, if sph.lid { depth } else { 0.0 }));
    (0..3)
        .filter(|&axis| sph.periodic[axis])
        .for_each(|axis| (below[axis], above[axis]) = (0.0, 0.0));
    let (mut hollow, mut lattices) = (sph.tank, Vec::new());
    if sph.paddle.is_some() {
        // The paddle is the end wall, sliding in a channel that goes on behind it.
        lattices.push((
            inner.clone().extended(Vec3::x() * depth, Vec3::zeros()).without([sph.tank]),
            PADDLE_TAG,
        ));
        (below.x, hollow.min[0]) = (depth + sph.paddle_amplitude(), f64::NEG_INFINITY);
    }
    lattices.push((inner.extended(below, above).without([hollow]), TANK_TAG));
    let solids: Vec<_> = solids(sph, spacing).collect();
    for (index, solid) in solids.iter().enumerate() {
        let core = solid.bounds.grown(Vec3::repeat(-depth - spacing / 2.0)).seen_in(sph.dimensions);
        let lattice = lattice_of(sph, solid, spacing)
            .without((core.size().min() >= 0.0 && solid.mesh.is_none()).then_some(core));
        lattices.push((
            solids[..index].iter().fold(lattice, |lattice, other| cut(lattice, other, 0.0)),
            obstacle_tag(index),
        ));
    }
    lattices
}

/// Refuses a spacing that is too fine to count, or too coarse for a shape.
fn require_fitting_spacing(sph: &Sph, notes: &mut Vec<String>) -> Result<()> {
    let (spacing, shown) = (sph.spacing(), brief(sph.spacing()));
    let refuse = |why: String| Err(Error::at_key("sph.spacing", why));
    let everything = sph
        .plan
        .fluids
        .iter()
        .chain(&sph.plan.solids)
        .map(|region| region.bounds)
        .fold(sph.tank, Cuboid::union);
    if Lattice::filling(&everything, spacing).capacity() > MOST_SITES {
        let most = grouped(MOST_SITES as u64);
        return refuse(format!(
            "a spacing of {shown} m cuts the tank into more than {most} cells; raise the spacing or lower -n"
        ));
    }
    for (index, fluid) in sph.plan.fluids.iter().enumerate() {
        let thinnest =
            fluid.bounds.size().iter().copied().filter(|&side| side > 0.0).fold(f64::MAX, f64::min);
        if thinnest < spacing / 2.0 {
            let thinnest = brief(thinnest);
            return refuse(format!(
                "a spacing of {shown} m is too coarse for sph.fluid.{index}, which is {thinnest} m across; lower the spacing or raise -n"
            ));
        }
    }
    for (index, (solid, planned)) in solids(sph, spacing).zip(&sph.plan.solids).enumerate() {
        let least = least_thickness(sph, spacing);
        if (solid.bounds.size() - planned.bounds.size()).max() > 0.01 * spacing {
            notes.push(format!("sph.obstacle.{index} is thickened to {} m, since a thinner wall would leak at this spacing", brief(least)));
        }
        let Some(mesh) = &solid.mesh else { continue };
        // Twice the volume over the area is a plate's thickness, and a third of a ball's.
        let whole = mesh.bounds();
        let probe = Lattice::filling(&whole, f64::MAX).divided(61).within(mesh);
        let thickness = 2.0 * probe.cell_volume() * probe.count() as f64 / mesh.area();
        let is_plate = thickness < 0.05 * whole.size().norm();
        if thickness < if is_plate { 0.8 * least } else { 0.5 * spacing } {
            return refuse(format!(
                "sph.obstacle.{index} is about {} m thick, and at a spacing of {shown} m water would leak through it; \
                 thicken it, lower the spacing or raise -n",
                brief(thickness)
            ));
        }
    }
    Ok(())
}

pub fn census(sph: &Sph, notes: &mut Vec<String>) -> Result<Census> {
    require_fitting_spacing(sph, notes)?;
    for (index, Region { bounds, .. }) in sph.plan.solids.iter().enumerate() {
        let is_cut = |axis: usize| {
            (bounds.min[axis] <= sph.tank.min[axis]) != (bounds.max[axis] >= sph.tank.max[axis])
        };
        if (0..3).any(|axis| sph.periodic[axis] && is_cut(axis)) {
            notes.push(format!("sph.obstacle.{index} ends at a periodic face, and does not carry on from the opposite one"));
        }
    }
    let fluids = fluid_lattices(sph, sph.spacing());
    let counts: Vec<_> = fluids.iter().map(Lattice::count).collect();
    let fluid: usize = counts.iter().sum();
    if fluid == 0 {
        return Err(Error::at_key("sph.fluid", "the obstacles leave no room for any liquid"));
    }
    let volume: f64 = fluids.iter().zip(counts).map(|(l, n)| l.cell_volume() * n as f64).sum();
    let walls = wall_lattices(sph).iter().map(|(lattice, _)| lattice.count()).sum();
    Ok(Census { fluid, walls, volume: volume / fluid as f64, ..sph.census.clone() })
}

/// The spacing, to three digits, whose number of fluid particles is nearest to `count`.
pub fn spacing_for(sph: &Sph, count: usize) -> Result<f64> {
    let exponent = 1.0 / f64::from(sph.dimensions);
    let boxes: f64 = sph
        .plan
        .fluids
        .iter()
        .map(|fluid| Lattice::filling(&fluid.bounds, f64::MAX).cell_volume())
        .sum();
    // The shapes may overlap each other and the obstacles, so measure the liquid on a lattice.
    let probe = fluid_lattices(sph, (boxes / 1e6).powf(exponent));
    let volume: f64 = probe.iter().map(|l| l.cell_volume() * l.count() as f64).sum();
    if volume == 0.0 {
        return Err(Error::at_key("sph.fluid", "none of the liquid is in the tank's free space"));
    }
    let even = (volume / count as f64).powf(exponent);
    // Whole rows matter less and less as the count grows, and counting them costs more.
    let tries = if count <= 2_000_000 { 12 } else { 0 };
    let step = (count as f64).powf(-exponent).min(0.5) / 12.0;
    let candidates = (0..=2 * tries).map(|k| if k % 2 == 0 { k / 2 } else { -(k + 1) / 2 });
    let spacings = candidates.map(|k| rounded(even * (1.0 + step * f64::from(k)), 3));
    let miss = |&spacing: &f64| match tries {
        0 => 0,
        _ => fluid_lattices(sph, spacing).iter().map(Lattice::count).sum::<usize>().abs_diff(count),
    };
    Ok(spacings.min_by_key(miss).unwrap_or(even))
}

/// A wall particle.
pub struct Brick {
    pub position: Vec3,
    pub volume: f64,
    pub tag: u32,
}

impl Brick {
    pub fn is_paddle(&self) -> bool {
        self.tag == PADDLE_TAG
    }
}

pub fn walls(sph: &Sph) -> Vec<Brick> {
    let lattices = wall_lattices(sph);
    let bricks = lattices.iter().flat_map(|&(ref l, tag)| {
        l.sites().map(move |position| Brick { position, volume: l.cell_volume(), tag })
    });
    bricks.collect()
}

/// The fluid particles, with a `density` column. Liquid that rests on something starts under
/// hydrostatic pressure; liquid in mid-air starts under none.
pub fn fluid(sph: &Sph) -> Particles {
    let mut particles = Particles::with_columns(&["density"]);
    let boxes = sph.plan.fluids.iter().filter(|fluid| fluid.mesh.is_none());
    let mut boxes: Vec<_> = boxes.map(|fluid| fluid.bounds).collect();
    boxes.sort_by(|a, b| a.min[2].total_cmp(&b.min[2]));
    let lift = Vec3::z() * sph.spacing() / 2.0;
    for ((fluid, region), lattice) in
        sph.fluid.iter().zip(&sph.census.fluids).zip(fluid_lattices(sph, sph.spacing()))
    {
        let mut beneath = region.shifted(-lift);
        beneath.max[2] = beneath.min[2];
        let mut others = sph.census.solids.iter().chain(&boxes);
        let rests = beneath.min[2] <= sph.tank.min[2]
            || others.any(|other| other.intersection(&beneath).is_some());
        let weight = if rests { sph.density * (-sph.weight().z).max(0.0) } else { 0.0 };
        for position in lattice.sites() {
            let surface = boxes.iter().fold(region.max[2], |top, above| {
                let just_above = Vec3::new(position.x, position.y, top) + lift;
                if above.contains(just_above) { above.max[2] } else { top }
            });
            let mote = Mote { position, velocity: fluid.velocity.into(), mass: sph.mass() };
            particles.push(
                particles.len() as u32,
                mote,
                &[sph.density_at(weight * (surface - position.z))],
            );
        }
    }
    particles
}
