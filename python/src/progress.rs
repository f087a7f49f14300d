//! Showing how far a long call has come, and stopping it on Ctrl-C.

use std::time::{Duration, Instant};

use motes::Progress;
use pyo3::prelude::*;

/// How often the interpreter is asked for signals. Each time may have to wait for another thread.
const PERIOD: Duration = Duration::from_millis(100);

pub struct Watcher {
    is_shown: Option<bool>,
    started: Instant,
    asked: Instant,
    /// A `motes._progress.Bar`, once the call has turned out to be long.
    bar: Option<Py<PyAny>>,
    raised: Option<PyErr>,
}

impl Watcher {
    pub fn new(is_shown: Option<bool>) -> Self {
        let now = Instant::now();
        Self { is_shown, started: now, asked: now, bar: None, raised: None }
    }

    /// Whether to go on. It is called without the interpreter's lock.
    pub fn carry_on(&mut self, progress: Progress) -> bool {
        if self.asked.elapsed() >= PERIOD {
            self.raised =
                Python::attach(|py| py.check_signals().and_then(|()| self.show(py, progress)))
                    .err();
            self.asked = Instant::now();
        }
        self.raised.is_none()
    }

    fn show(&mut self, py: Python, Progress { time, fraction, .. }: Progress) -> PyResult<()> {
        let bar = match &self.bar {
            Some(bar) => bar,
            None => self.bar.insert(
                py.import("motes._progress")?.call_method1("Bar", (self.is_shown,))?.unbind(),
            ),
        };
        bar.call_method1(py, "show", (fraction, time, self.started.elapsed().as_secs_f64()))
            .map(drop)
    }

    /// Clears the bar, and raises whatever stopped the call.
    pub fn finish(self, py: Python) -> PyResult<()> {
        let cleared = self.bar.map(|bar| bar.call_method0(py, "clear")).transpose();
        self.raised.map_or(cleared.map(drop), Err)
    }
}
