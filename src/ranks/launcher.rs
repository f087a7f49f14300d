//! What `mpirun` and `srun` tell a process through its environment.

/// The variables that hold the number of ranks and a process's own: Open MPI's, MPICH's and Slurm's.
const VARIABLES: [[&str; 2]; 3] = [
    ["OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK"],
    ["PMI_SIZE", "PMI_RANK"],
    ["SLURM_STEP_NUM_TASKS", "SLURM_PROCID"],
];

/// This process's place among several that a launcher started together.
#[derive(Clone, Copy)]
pub struct Launch {
    pub ranks: usize,
    pub rank: usize,
}

impl Launch {
    /// The variable that makes each process a run of its own, as in a sweep.
    pub const INDEPENDENT: &str = "MOTES_INDEPENDENT";

    /// None if this process was started by itself, or has been told to act so.
    pub fn find() -> Option<Self> {
        let number = |name| std::env::var(name).ok()?.parse::<usize>().ok();
        let launch = VARIABLES
            .into_iter()
            .find_map(|[ranks, rank]| Some(Self { ranks: number(ranks)?, rank: number(rank)? }));
        launch.filter(|it| it.ranks > 1 && number(Self::INDEPENDENT) != Some(1))
    }
}
