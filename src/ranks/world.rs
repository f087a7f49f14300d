//! Joining the other ranks, and ending with them.

use std::sync::OnceLock;
use std::time::Instant;

use parking_lot::Mutex;

use super::communicator::Communicator;
use super::launcher::Launch;
use crate::{Error, Result};

/// What a rank tells the others while all is well. One that has failed gives its rank and its exit status.
const HEALTHY: u64 = u64::MAX;

/// What this rank's collective calls have cost so far.
#[derive(Clone, Copy, Default)]
pub struct Traffic {
    /// Sent to other ranks.
    pub bytes: u64,
    /// Spent in those calls, whether waiting or copying.
    pub seconds: f64,
}

struct World {
    communicator: Communicator,
    rank: usize,
    count: usize,
    traffic: Mutex<Traffic>,
}

static WORLD: OnceLock<World> = OnceLock::new();

/// Makes this process one of the ranks that were launched together. An error is the same on them all.
pub fn join(launch: Launch) -> Result<()> {
    let refuse = |why: &str| {
        let (ranks, independent) = (launch.ranks, Launch::INDEPENDENT);
        Error::input(format!(
            "a launcher has started {ranks} ranks, but {why}. If each is meant to be a run of its own, set {independent}=1"
        ))
    };
    let communicator = Communicator::start().map_err(refuse)?;
    let [rank, count] = communicator.place();
    if count != launch.ranks {
        return Err(refuse(
            "MPI does not join them. Use the `mpirun` of the library that Motes was built with, or `srun --mpi=pmix`",
        ));
    }
    WORLD.get_or_init(|| World { communicator, rank, count, traffic: Mutex::default() });
    Ok(())
}

/// Ends this rank's part with an exit `status`, and returns that of the first rank that failed. That
/// rank alone is asked to `explain`.
pub fn leave(status: u8, explain: impl FnOnce()) -> u8 {
    let Some(World { communicator, rank, .. }) = WORLD.get() else {
        explain();
        return status;
    };
    let own = if status == 0 { HEALTHY } else { (*rank as u64) << 8 | u64::from(status) };
    let first = communicator.least(own);
    if first == own {
        explain();
    }
    communicator.finalize();
    if first == HEALTHY { 0 } else { first as u8 }
}

/// Runs a collective operation that sends this many bytes to other ranks. It returns None if there are no others, and
/// ends the process if one of them has failed.
pub(super) fn collective<T>(bytes: usize, operation: impl FnOnce(&Communicator) -> T) -> Option<T> {
    let (World { communicator, traffic, .. }, start) = (WORLD.get()?, Instant::now());
    let health = communicator.least(HEALTHY);
    if health != HEALTHY {
        communicator.finalize();
        std::process::exit((health as u8).into());
    }
    let (result, mut traffic) = (operation(communicator), traffic.lock());
    traffic.bytes += bytes as u64;
    traffic.seconds += start.elapsed().as_secs_f64();
    Some(result)
}

/// This process's number, from 0.
pub fn rank() -> usize {
    WORLD.get().map_or(0, |world| world.rank)
}

/// How many ranks there are.
pub fn count() -> usize {
    WORLD.get().map_or(1, |world| world.count)
}

/// Whether there is more than one.
pub fn is_divided() -> bool {
    count() > 1
}

/// Whether this is the rank that prints, and that writes the files of which a run has only one.
pub fn is_first() -> bool {
    rank() == 0
}

/// This rank's number among those on its machine, and how many they are.
pub fn place_on_node() -> [usize; 2] {
    WORLD.get().map_or([0, 1], |world| world.communicator.place_on_node())
}

pub fn traffic() -> Traffic {
    WORLD.get().map_or_else(Traffic::default, |world| *world.traffic.lock())
}
