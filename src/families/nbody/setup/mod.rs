//! From an `[nbody]` table as it was written to one that can run: reading its files, checking its keys,
//! and choosing what it leaves open. Each file here adds methods to `Nbody`.

mod arithmetic;
mod extra_forces;
mod file_notes;
mod files;
mod given_bodies;
mod groups;
mod periodic;
mod stepping;
mod stepping_checks;
