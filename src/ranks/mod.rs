//! The MPI ranks that share a run, and what passes between them.
//!
//! A process is one rank alone until `join` is called, which only the command line does. The collective
//! operations then hand back what they were given, so the same code serves one device and many.
//!
//! Every rank must make the same collective calls in the same order. A rank that meets an error leaves that
//! order and calls `leave`. The others learn of it in their next collective call, and end there.

mod collectives;
#[cfg(feature = "mpi")]
mod communicator;
mod launcher;
#[cfg(not(feature = "mpi"))]
mod no_communicator;
mod shares;
mod world;

pub use collectives::{
    all_gather, all_gather_equal, all_to_all, any, barrier, before, deliver, each, gather,
    lengths_to_receive, lists_in, max, ring_shift, route, sum, sum_in_place, total,
};
pub use launcher::Launch;
#[cfg(not(feature = "mpi"))]
use no_communicator as communicator;
pub use shares::{holder_of, share, share_for};
pub use world::{Traffic, count, is_divided, is_first, join, leave, place_on_node, rank, traffic};
