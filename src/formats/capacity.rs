//! Refusing a file that has more particles than would fit in memory.

use crate::particles::MAX_PARTICLES;
use crate::text::grouped;
use crate::{Device, Particles};

/// No solver keeps a particle in fewer bytes than this.
const LEAST_BYTES: u64 = 48;

/// Files with fewer particles than this fit anywhere, and are read without asking a driver.
pub const SURELY_FITS: usize = 1 << 22;

/// Refuses a count that no device here could hold, before any time or memory is spent on it.
pub fn require_room(count: usize) -> Result<(), String> {
    if count < SURELY_FITS {
        return Ok(());
    }
    let memory = Device::all().unwrap_or_default().iter().map(Device::usable_bytes).max();
    let most = (memory.unwrap_or(u64::MAX) / LEAST_BYTES).min(MAX_PARTICLES as u64);
    if count as u64 <= most {
        return Ok(());
    }
    Err(format!(
        "it has {} particles or more, and at most {} would fit in memory",
        grouped(count as u64),
        grouped(most)
    ))
}

/// No particles yet, with room for the `count` that a header announces.
pub fn reserve(count: usize) -> Result<Particles, String> {
    require_room(count)?;
    if count == 0 {
        return Err("it holds no particles".into());
    }
    let mut particles = Particles::default();
    let Particles { id, position, velocity, mass, .. } = &mut particles;
    let reserved = [
        id.try_reserve_exact(count),
        position.try_reserve_exact(count),
        velocity.try_reserve_exact(count),
        mass.try_reserve_exact(count),
    ];
    if reserved.iter().any(Result::is_err) {
        return Err(format!(
            "the host has too little memory for its {} particles",
            grouped(count as u64)
        ));
    }
    Ok(particles)
}
