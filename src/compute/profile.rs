//! Device time for each kernel.

use opencl3::command_queue::CL_QUEUE_PROFILING_ENABLE;

use super::Compute;
use super::status::During;
use crate::Result;

/// The launches of one kernel, added up.
#[derive(Clone, Debug)]
pub struct KernelTime {
    pub name: String,
    pub launches: usize,
    pub seconds: f64,
}

impl Compute {
    /// Runs `work` and times its kernels, the longest first. Only this call uses a profiling
    /// queue, so other work pays nothing for it.
    pub fn profile(&self, work: impl FnOnce() -> Result<()>) -> Result<Vec<KernelTime>> {
        self.replace_queue(CL_QUEUE_PROFILING_ENABLE)?;
        *self.launches.lock() = Some(Vec::new());
        let outcome = work().and_then(|()| self.finish());
        let launches = self.launches.lock().take().unwrap_or_default();
        outcome?;

        let mut times: Vec<KernelTime> = Vec::new();
        for (name, event) in launches {
            let start = event.profiling_command_start().during("profiling")?;
            let end = event.profiling_command_end().during("profiling")?;
            let seconds = end.saturating_sub(start) as f64 * 1e-9;
            match times.iter_mut().find(|time| time.name == name) {
                Some(time) => {
                    time.launches += 1;
                    time.seconds += seconds;
                }
                None => times.push(KernelTime { name, launches: 1, seconds }),
            }
        }
        self.replace_queue(0)?;
        times.sort_by(|a, b| b.seconds.total_cmp(&a.seconds));
        Ok(times)
    }
}
