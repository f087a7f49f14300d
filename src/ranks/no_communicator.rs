//! What stands in for MPI in a build without it.

/// No value of this type exists.
pub enum Communicator {}

impl Communicator {
    pub fn start() -> Result<Self, &'static str> {
        Err(
            "this Motes was built without MPI. Build it with `--features mpi`, as `scripts/run --ranks` does",
        )
    }

    pub fn place(&self) -> [usize; 2] {
        match *self {}
    }

    pub fn place_on_node(&self) -> [usize; 2] {
        match *self {}
    }

    pub fn least(&self, _own: u64) -> u64 {
        match *self {}
    }

    pub fn all_gather(&self, _own: &[u8], _all: &mut [u8]) {
        match *self {}
    }

    pub fn all_to_all(&self, _sent: &[u64], _received: &mut [u64]) {
        match *self {}
    }

    pub fn send_and_receive(&self, _sent: Vec<&[u8]>, _received: Vec<&mut [u8]>) {
        match *self {}
    }

    pub fn finalize(&self) {
        match *self {}
    }
}
