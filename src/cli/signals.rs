//! Stopping a run cleanly on Ctrl-C, SIGTERM or SIGHUP.

use std::sync::Mutex;
use std::time::{Duration, Instant};

/// A second Ctrl-C counts only after this long, since the `timeout` command sends its signal twice in quick
/// succession.
const REPEAT: Duration = Duration::from_millis(500);

#[derive(Clone, Copy)]
enum Stage {
    /// Nothing has been written, so there is nothing to lose.
    Loading,
    Running,
    Stopping(Instant),
}

static STAGE: Mutex<Stage> = Mutex::new(Stage::Loading);

fn stage() -> std::sync::MutexGuard<'static, Stage> {
    STAGE.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

/// Only a second Ctrl-C ends a run at once. Batch schedulers repeat SIGTERM while it is saving.
fn receive(is_ctrl_c: bool) {
    let mut stage = stage();
    match *stage {
        Stage::Loading => std::process::exit(130),
        Stage::Running => *stage = Stage::Stopping(Instant::now()),
        Stage::Stopping(since) if is_ctrl_c && since.elapsed() > REPEAT => std::process::exit(130),
        Stage::Stopping(_) => {}
    }
}

/// Takes over the signals. It must come before any thread is started.
///
/// They are blocked and waited for, not handled, since the compiler in an OpenCL driver installs
/// handlers of its own that a second signal gets past. Child processes inherit the block, so a signal
/// to the whole job does not cut short ffmpeg or that compiler's linker.
#[cfg(unix)]
pub fn listen() {
    use nix::sys::signal::{SigSet, Signal};
    let signals = SigSet::from_iter([Signal::SIGINT, Signal::SIGTERM, Signal::SIGHUP]);
    if signals.thread_block().is_ok() {
        std::thread::spawn(move || {
            while let Ok(signal) = signals.wait() {
                receive(signal == Signal::SIGINT);
            }
        });
    }
}

#[cfg(not(unix))]
pub fn listen() {
    // This fails only if there is a handler already.
    let _ = ctrlc::set_handler(|| receive(true));
}

/// From now on a signal only asks the run to stop, at the end of a step.
pub fn defer() {
    *stage() = Stage::Running;
}

pub fn is_interrupted() -> bool {
    matches!(*stage(), Stage::Stopping(_))
}
