//! Turning a scene's shapes into fluid and wall particles.

use super::lattice::Lattice;
use super::{Fluid, Sph};
use crate::particles::{Cuboid, MAX_PARTICLES, Mote, Vec3};
use crate::text::{brief, grouped, rounded};
use crate::{Error, Particles, Result};

/// How many particles a scene makes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Census {
    pub fluid: usize,
    pub walls: usize,
    /// Of one fluid particle at rest.
    pub volume: f64,
}

/// The most sites in any lattice, empty ones included. It keeps counting under a second.
const MOST_SITES: f64 = 4.0 * MAX_PARTICLES as f64;

/// Where particles may be: the tank, and the air above an open one.
pub fn interior(sph: &Sph) -> Cuboid {
    let mut interior = sph.tank;
    if !sph.lid {
        interior.max[2] = f64::INFINITY;
    }
    interior
}

/// Each fluid that is inside the tank, with its part there.
fn fluids(sph: &Sph) -> impl Iterator<Item = (&Fluid, Cuboid)> {
    let interior = interior(sph);
    sph.fluid.iter().filter_map(move |fluid| Some((fluid, inside(sph, &fluid.region, &interior)?)))
}

fn inside(sph: &Sph, region: &Cuboid, interior: &Cuboid) -> Option<Cuboid> {
    region.intersection(interior).filter(|part| part.require_volume(sph.dimensions, "").is_ok())
}

fn solids(sph: &Sph) -> impl Iterator<Item = Cuboid> {
    let interior = interior(sph);
    sph.obstacle.iter().filter_map(move |solid| inside(sph, &solid.region, &interior))
}

fn fluid_lattices(sph: &Sph, spacing: f64) -> Vec<Lattice> {
    // A site keeps nearly half a spacing from what is already there, as it does from the tank.
    let clearance = Vec3::repeat(0.35 * spacing);
    let mut taken: Vec<_> = solids(sph).map(|solid| solid.grown(clearance)).collect();
    let lattices = fluids(sph).map(|(_, region)| {
        let lattice = Lattice::filling(&region, spacing).without(taken.clone());
        taken.push(region.grown(clearance));
        lattice
    });
    lattices.collect()
}

/// Walls are as deep as the kernel reaches, so that fluid at a face has a full neighbourhood.
fn wall_lattices(sph: &Sph) -> Vec<Lattice> {
    let (spacing, depth) = (sph.spacing(), 2.0 * sph.h());
    let tank = Lattice::filling(&sph.tank, spacing).surrounded(depth, sph.lid).without([sph.tank]);
    let mut taken = Vec::new();
    let solids = solids(sph).map(|solid| {
        let core = solid.grown(Vec3::repeat(-depth - spacing / 2.0)).seen_in(sph.dimensions);
        let core = (core.size().min() >= 0.0).then_some(core);
        let lattice = Lattice::filling(&solid, spacing).without(taken.iter().copied().chain(core));
        taken.push(solid);
        lattice
    });
    [tank].into_iter().chain(solids).collect()
}

fn is_countable(lattices: &[Lattice]) -> bool {
    lattices.iter().map(Lattice::capacity).sum::<f64>() <= MOST_SITES
}

pub fn census(sph: &Sph) -> Result<Census> {
    let spacing = sph.spacing();
    let refuse = |why: String| Err(Error::at_key("sph.spacing", why));
    let interior = interior(sph);
    for (index, fluid) in sph.fluid.iter().enumerate() {
        let key = format!("sph.fluid.{index}.box");
        let part = inside(sph, &fluid.region, &interior)
            .ok_or_else(|| Error::at_key(&key, "this liquid is outside the tank"))?;
        let thinnest =
            part.size().iter().copied().filter(|&side| side > 0.0).fold(f64::MAX, f64::min);
        if thinnest < spacing / 2.0 {
            let (spacing, thinnest) = (brief(spacing), brief(thinnest));
            return refuse(format!(
                "a spacing of {spacing} m is too coarse for {key}, which is {thinnest} m across; \
                 lower the spacing or raise -n"
            ));
        }
    }
    let (fluids, walls) = (fluid_lattices(sph, spacing), wall_lattices(sph));
    if !is_countable(&fluids) || !is_countable(&walls) {
        return refuse(format!(
            "a spacing of {} m cuts the tank into more than {} cells; raise the spacing or lower -n",
            brief(spacing),
            grouped(MOST_SITES as u64)
        ));
    }
    let counts: Vec<_> = fluids.iter().map(Lattice::count).collect();
    let fluid: usize = counts.iter().sum();
    if fluid == 0 {
        return Err(Error::at_key("sph.fluid", "the obstacles leave no room for any liquid"));
    }
    let volume: f64 = fluids.iter().zip(counts).map(|(l, n)| l.cell_volume() * n as f64).sum();
    Ok(Census {
        fluid,
        walls: walls.iter().map(Lattice::count).sum(),
        volume: volume / fluid as f64,
    })
}

/// The spacing, to three digits, whose number of fluid particles is nearest to `count`.
pub fn spacing_for(sph: &Sph, count: usize) -> Result<f64> {
    let exponent = 1.0 / f64::from(sph.dimensions);
    let boxes: f64 =
        fluids(sph).map(|(_, part)| Lattice::filling(&part, f64::MAX).cell_volume()).sum();
    // The boxes may overlap each other and the obstacles, so measure the liquid on a lattice.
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

/// The wall particles: each one's position and volume.
pub fn walls(sph: &Sph) -> Vec<(Vec3, f64)> {
    let lattices = wall_lattices(sph);
    lattices.iter().flat_map(|l| l.sites().map(|site| (site, l.cell_volume()))).collect()
}

/// The fluid particles, with a `density` column. Liquid that rests on something starts under
/// hydrostatic pressure; liquid in mid-air starts under none.
pub fn fluid(sph: &Sph) -> Particles {
    let mut particles = Particles::with_columns(&["density"]);
    let mut regions: Vec<_> = fluids(sph).map(|(_, region)| region).collect();
    regions.sort_by(|a, b| a.min[2].total_cmp(&b.min[2]));
    let lift = Vec3::z() * sph.spacing() / 2.0;
    for ((fluid, region), lattice) in fluids(sph).zip(fluid_lattices(sph, sph.spacing())) {
        let mut beneath = region.shifted(-lift);
        beneath.max[2] = beneath.min[2];
        let mut others = solids(sph).chain(regions.iter().copied());
        let rests = beneath.min[2] <= sph.tank.min[2]
            || others.any(|other| other.intersection(&beneath).is_some());
        let weight = if rests { sph.density * (-sph.gravity[2]).max(0.0) } else { 0.0 };
        for position in lattice.sites() {
            let surface = regions.iter().fold(region.max[2], |top, above| {
                let just_above = Vec3::new(position.x, position.y, top) + lift;
                if above.contains(just_above) { above.max[2] } else { top }
            });
            let mote = Mote { position, velocity: fluid.velocity.into(), mass: sph.mass() };
            let density = sph.density_at(weight * (surface - position.z));
            particles.push(particles.len() as u32, mote, &[density]);
        }
    }
    particles
}
