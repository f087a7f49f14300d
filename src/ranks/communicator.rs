//! The few operations of MPI that Motes uses. Only the main thread calls them.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use mpi::Threading;
use mpi::collective::SystemOperation;
use mpi::environment::Universe;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator as _, CommunicatorCollectives, Destination, Source};

/// MPI counts a message's bytes in 31 bits.
const LONGEST_MESSAGE: usize = 1 << 30;
/// A rank that has waited this long starts to sleep between polls, so that a CPU device can use its core.
const BUSY_WAIT: Duration = Duration::from_micros(200);

thread_local! {
    /// Dropping the universe ends MPI, which waits for every rank. A rank that panics must not wait, so only `finalize`
    /// drops it.
    static UNIVERSE: std::mem::ManuallyDrop<RefCell<Option<Universe>>> =
        const { std::mem::ManuallyDrop::new(RefCell::new(None)) };
}

pub struct Communicator {
    place_on_node: [usize; 2],
}

fn place_in(ranks: &SimpleCommunicator) -> [usize; 2] {
    [ranks.rank() as usize, ranks.size() as usize]
}

impl Communicator {
    pub fn start() -> Result<Self, &'static str> {
        let (universe, _) =
            mpi::initialize_with_threading(Threading::Funneled).ok_or("MPI was started already")?;
        let place_on_node = place_in(&universe.world().split_shared(0));
        UNIVERSE.with(|it| it.replace(Some(universe)));
        Ok(Self { place_on_node })
    }

    /// This rank, and how many there are.
    pub fn place(&self) -> [usize; 2] {
        place_in(&SimpleCommunicator::world())
    }

    /// The same among the ranks on this machine.
    pub fn place_on_node(&self) -> [usize; 2] {
        self.place_on_node
    }

    /// The least of the ranks' numbers. It polls, since MPI's own wait would keep a core busy.
    pub fn least(&self, own: u64) -> u64 {
        let (mut least, start) = (0u64, Instant::now());
        mpi::request::scope(|scope| {
            let mut pending = SimpleCommunicator::world().immediate_all_reduce_into(
                scope,
                &own,
                &mut least,
                SystemOperation::min(),
            );
            while let Err(again) = pending.test() {
                pending = again;
                if start.elapsed() > BUSY_WAIT {
                    std::thread::sleep(BUSY_WAIT / 8);
                }
            }
        });
        least
    }

    /// Gathers every rank's bytes. All must give the same number.
    pub fn all_gather(&self, own: &[u8], all: &mut [u8]) {
        SimpleCommunicator::world().all_gather_into(own, all);
    }

    /// One number for each rank, and one from each.
    pub fn all_to_all(&self, sent: &[u64], received: &mut [u64]) {
        SimpleCommunicator::world().all_to_all_into(sent, received);
    }

    /// Sends a slice to each rank, and receives one from each into a slice of exactly its size. The lists may hold
    /// several such rounds.
    pub fn send_and_receive(&self, sent: Vec<&[u8]>, received: Vec<&mut [u8]>) {
        let world = SimpleCommunicator::world();
        mpi::request::scope(|scope| {
            let mut requests = Vec::new();
            for (rank, room) in (0..world.size()).cycle().zip(received) {
                let (source, parts) =
                    (world.process_at_rank(rank), room.chunks_mut(LONGEST_MESSAGE));
                requests.extend(parts.map(|part| source.immediate_receive_into(scope, part)));
            }
            for (rank, bytes) in (0..world.size()).cycle().zip(sent) {
                let (target, parts) = (world.process_at_rank(rank), bytes.chunks(LONGEST_MESSAGE));
                requests.extend(parts.map(|part| target.immediate_send(scope, part)));
            }
            requests.into_iter().for_each(|request| request.wait_without_status());
        });
    }

    /// Waits for every rank, and ends MPI.
    pub fn finalize(&self) {
        SimpleCommunicator::world().barrier();
        drop(UNIVERSE.with(|it| it.take()));
    }
}
