//! A thread that writes files while the device steps on.

use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread::JoinHandle;

use crate::{Error, ErrorKind, Result};

type Job = Box<dyn FnOnce() -> Result<()> + Send>;

/// Runs jobs in order, and stops at the first that fails.
pub struct Writer {
    queue: Option<SyncSender<Job>>,
    thread: Option<JoinHandle<Result<()>>>,
}

impl Writer {
    pub fn start() -> Self {
        // A job holds a whole state, so only one waits while another is written.
        let (queue, jobs) = sync_channel::<Job>(1);
        let thread = std::thread::spawn(move || jobs.into_iter().try_for_each(|job| job()));
        Self { queue: Some(queue), thread: Some(thread) }
    }

    /// Queues a job, waiting for room. An earlier job's failure is reported here.
    pub fn submit(&mut self, job: impl FnOnce() -> Result<()> + Send + 'static) -> Result<()> {
        match self.queue.as_ref().map(|queue| queue.send(Box::new(job))) {
            Some(Ok(())) => Ok(()),
            _ => self.finish(),
        }
    }

    pub fn has_failed(&self) -> bool {
        self.thread.as_ref().is_some_and(JoinHandle::is_finished)
    }

    /// Waits for every job.
    pub fn finish(&mut self) -> Result<()> {
        self.queue = None;
        let crashed =
            |_| Err(Error::new(ErrorKind::Output, "the thread that writes files crashed"));
        self.thread.take().map_or(Ok(()), |thread| thread.join().unwrap_or_else(crashed))
    }
}

impl Drop for Writer {
    /// States that were queued before a run failed are still good.
    fn drop(&mut self) {
        let _ = self.finish();
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::channel;

    use super::*;

    #[test]
    fn the_caller_goes_on_while_a_job_runs_and_nothing_runs_after_a_failure() {
        let (mut writer, (open, gate), (report, ran)) = (Writer::start(), channel(), channel());
        writer
            .submit(move || gate.recv().map(|()| Err(Error::input("disk full"))).unwrap())
            .unwrap();
        writer.submit(move || report.send(()).map_err(|_| Error::input("unheard"))).unwrap();
        open.send(()).unwrap();
        assert_eq!(writer.finish().unwrap_err().to_string(), "disk full");
        assert!(ran.try_recv().is_err());
    }
}
