//! The built-in `intervals_at_rest`: for how long nothing has changed in how a scene is drawn on the screen.
//!
//! Kernels add up a picture over many sub-intervals, and must start again when the camera, the
//! screen, a parameter or the source changes. When that last happened is part of the state, so that a
//! resumed run goes on with its picture.

use std::cell::Cell;

use super::table::Custom;
use crate::Result;
use crate::compute::{Buffer, Compute};
use crate::particles::units::NUMBER;
use crate::particles::{Record, Scalar};
use crate::solver::ViewerInput;

/// The sub-interval at which the rest began, and a checksum of what has stayed the same since.
type Since = [u32; 2];

pub struct RestClock {
    buffer: Buffer<Since>,
    /// The host's copy of the buffer.
    since: Cell<Since>,
    scene: crc32fast::Hasher,
}

impl RestClock {
    pub fn record() -> Record {
        let number = |record: Record, name| record.number(name, Scalar::Uint, NUMBER);
        ["interval", "checksum"].into_iter().fold(Record::default(), number)
    }

    pub fn new(custom: &Custom, buffer: Buffer<Since>) -> Self {
        let mut scene = crc32fast::Hasher::new();
        let described = serde_json::json!([custom.screen, custom.parameters, custom.sources]);
        scene.update(described.to_string().as_bytes());
        Self { buffer, since: Cell::default(), scene }
    }

    /// Takes up the state that is on the device.
    pub fn resume(&self, on: &Compute) -> Result<()> {
        on.read(&self.buffer).map(|held| self.since.set(held[0]))
    }

    /// Ends the rest, for a change that the checksum does not cover.
    pub fn interrupt(&self, on: &Compute) -> Result<()> {
        on.write(&self.buffer, &[Since::default()]).and_then(|()| self.resume(on))
    }

    /// Begins a new rest with the sub-interval `now`, if anything has changed.
    pub fn update(&self, on: &Compute, seen: &ViewerInput, now: u64) -> Result<()> {
        let mut checksum = self.scene.clone();
        for vector in [seen.eye, seen.target].iter().chain(&seen.axes) {
            // Adding 0 turns -0 into 0.
            vector.iter().for_each(|&x| checksum.update(&(x as f32 + 0.0).to_le_bytes()));
        }
        let checksum = checksum.finalize();
        if checksum == self.since.get()[1] {
            return Ok(());
        }
        self.since.set([now as u32, checksum]);
        on.write(&self.buffer, &[self.since.get()])
    }

    pub fn intervals_until(&self, now: u64) -> u32 {
        (now as u32).wrapping_sub(self.since.get()[0])
    }
}
