//! A device opened for work: its context, its in-order queue and its built programs.

use std::collections::HashMap;
use std::ffi::c_void;
use std::ptr;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::error_codes::ClError;
use opencl3::event::{CL_COMPLETE, Event};
use opencl3::types::{cl_command_queue_properties, cl_context_properties, cl_event, cl_int};

use parking_lot::{Mutex, MutexGuard};

use super::held::Held;
use super::program::Built;
use super::staging::Staging;
use super::status::During;
use super::{Device, Program, Tuning, UserProgram};
use crate::Result;

/// A kernel's name, and the event that times it.
type Launch = (String, Held<Event>);

/// An open device. Work runs in the order in which it is submitted.
pub struct Compute {
    pub(super) programs: Mutex<HashMap<Program, Built>>,
    pub(super) last_user_program: Mutex<Option<Arc<UserProgram>>>,
    /// Each launch since profiling began, while it is on.
    pub(super) launches: Mutex<Option<Vec<Launch>>>,
    queue: Mutex<Held<CommandQueue>>,
    transfers: OnceLock<Result<Box<Self>>>,
    pub(super) staging: Mutex<Option<Staging>>,
    pub(super) context: Arc<Held<Context>>,
    pub device: Device,
    pub tuning: Tuning,
}

impl Compute {
    pub fn new(device: &Device) -> Result<Self> {
        Self::tuned(device, Tuning::best_for(device))
    }

    pub fn tuned(device: &Device, tuning: Tuning) -> Result<Self> {
        Self::open(device, tuning, &[])
    }

    /// `properties` is empty, or a list that ends with a zero.
    pub(super) fn open(
        device: &Device,
        tuning: Tuning,
        properties: &[cl_context_properties],
    ) -> Result<Self> {
        let context =
            Context::from_devices(&[device.handle.id()], properties, None, ptr::null_mut())
                .during(&format!("opening {}", device.name))?;
        Self::on_context(Arc::new(Held::new(context)), device, tuning)
    }

    /// A second queue on the same context, whose work does not wait behind this one's.
    pub fn second_queue(&self) -> Result<Self> {
        Self::on_context(self.context.clone(), &self.device, self.tuning)
    }

    /// Overlaps computing with copying. It waits for the work so far, starts the kernels that `submit`
    /// launches, and returns a second queue. While those kernels run, that queue may copy any buffer that
    /// they do not use.
    pub fn overlapping(&self, submit: impl FnOnce() -> Result<()>) -> Result<&Self> {
        self.finish().and_then(|()| submit())?;
        self.queue().flush().during("submitting work")?;
        self.transfers
            .get_or_init(|| self.second_queue().map(Box::new))
            .as_deref()
            .map_err(Clone::clone)
    }

    fn on_context(context: Arc<Held<Context>>, device: &Device, tuning: Tuning) -> Result<Self> {
        Ok(Self {
            programs: Mutex::default(),
            last_user_program: Mutex::default(),
            launches: Mutex::default(),
            queue: Mutex::new(new_queue(&context, 0)?),
            transfers: OnceLock::new(),
            staging: Mutex::default(),
            context,
            device: device.clone(),
            tuning,
        })
    }

    pub(super) fn queue(&self) -> MutexGuard<'_, Held<CommandQueue>> {
        self.queue.lock()
    }

    /// Finishes the work on this queue, and carries on with one that has other properties.
    pub(super) fn replace_queue(&self, properties: cl_command_queue_properties) -> Result<()> {
        self.finish()?;
        *self.queue.lock() = new_queue(&self.context, properties)?;
        Ok(())
    }

    /// Waits for all the work submitted so far.
    pub fn finish(&self) -> Result<()> {
        self.queue().finish().during("running kernels")
    }

    /// Starts the work submitted so far, and returns a marker to poll for its end.
    pub fn mark(&self) -> Result<Marker> {
        let queue = self.queue();
        // SAFETY: the wait list is empty, which stands for everything submitted.
        let event =
            unsafe { queue.enqueue_marker_with_wait_list(&[]) }.during("submitting work")?;
        let (event, reached) = (Held::new(event), Arc::new(OnceLock::new()));
        let share = Arc::into_raw(reached.clone()).cast_mut().cast();
        // Without callbacks, as under Wine, a marker is timed by when it is seen.
        if event.set_callback(CL_COMPLETE, note_the_time, share).is_err() {
            // SAFETY: the driver did not take the pointer, so this is its only use.
            drop(unsafe { Arc::<OnceLock<Instant>>::from_raw(share.cast()) });
        }
        queue.flush().during("submitting work")?;
        Ok(Marker { event, reached })
    }
}

impl Drop for Compute {
    fn drop(&mut self) {
        self.unmap(self.staging.lock().take());
        // A driver's threads must not still be running kernels when the process exits.
        let _ = self.finish();
    }
}

fn new_queue(
    context: &Context,
    properties: cl_command_queue_properties,
) -> Result<Held<CommandQueue>> {
    // The `_with_properties` form would need OpenCL 2.0.
    CommandQueue::create_default(context, properties).map(Held::new).during("creating a queue")
}

extern "C" fn note_the_time(_event: cl_event, _status: cl_int, share: *mut c_void) {
    // SAFETY: `mark` made this pointer from such an `Arc`, and the driver calls back only once.
    let reached = unsafe { Arc::<OnceLock<Instant>>::from_raw(share.cast()) };
    reached.get_or_init(Instant::now);
}

/// A point in the queue.
pub struct Marker {
    event: Held<Event>,
    reached: Arc<OnceLock<Instant>>,
}

impl Marker {
    /// The time at which the device reached it. Call this only once `is_reached` is true.
    pub fn reached_at(&self) -> Instant {
        *self.reached.get_or_init(Instant::now)
    }

    /// Whether everything before the marker has finished. Does not wait.
    pub fn is_reached(&self) -> Result<bool> {
        match self.event.command_execution_status().during("running kernels")?.0 {
            failure if failure < 0 => Err(ClError(failure)).during("running kernels"),
            status => Ok(status == CL_COMPLETE),
        }
    }
}
