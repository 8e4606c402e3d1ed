//! Futures that Python drives, on the thread that waits for them and without the GIL.

use std::{
    mem,
    os::fd::{AsRawFd, OwnedFd},
    pin::pin,
    sync::Arc,
    task::{Context, Poll, Wake, Waker},
    thread::{self, Thread},
    time::Duration,
};

use antidote::Mutex;
use futures_util::{FutureExt, future::BoxFuture};
use pyo3::{IntoPyObjectExt, exceptions::PyRuntimeError, prelude::*};
use rustix::event::{EventfdFlags, eventfd};
use tokio::runtime::Runtime;

use crate::{
    error::Failure,
    host::{Host, Owned},
};

type Outcome = Box<dyn FnOnce(Python<'_>) -> PyResult<Py<PyAny>> + Send>;
/// A result in a tuple, which tells one that is `None` from none yet.
type Progress = PyResult<Option<(Py<PyAny>,)>>;

/// One call that is under way.
#[pyclass(module = "hashlane._native")]
pub struct Work {
    /// The lock only lets Python move it between threads.
    future: Mutex<Option<Owned<BoxFuture<'static, Outcome>>>>,
    runtime: Option<&'static Runtime>,
}

impl Work {
    pub fn new<T>(
        host: &'static Host,
        future: impl Future<Output = Result<T, Failure>> + Send + 'static,
    ) -> Self
    where
        T: for<'py> IntoPyObject<'py> + Send + 'static,
    {
        let future = future.map(|result| -> Outcome { Box::new(|py| result?.into_py_any(py)) });
        Self {
            future: Mutex::new(Some(host.own(future.boxed()))),
            runtime: None,
        }
    }

    /// For a future that starts tasks or timers.
    pub fn in_runtime(mut self, runtime: &'static Runtime) -> Self {
        self.runtime = Some(runtime);
        self
    }

    fn advance(&mut self, py: Python<'_>, waker: &Waker, patience: Option<Duration>) -> Progress {
        let runtime = self.runtime;
        let future = self.future.get_mut().as_mut();
        let future = future.ok_or_else(|| PyRuntimeError::new_err("the work has ended"))?;
        let future = future.get()?;
        let polled = py.detach(|| {
            let _entered = runtime.map(Runtime::enter);
            let mut poll = || future.poll_unpin(&mut Context::from_waker(waker));
            match (poll(), patience) {
                (Poll::Pending, Some(time)) => {
                    thread::park_timeout(time);
                    poll()
                }
                (polled, _) => polled,
            }
        });
        let Poll::Ready(outcome) = polled else {
            return Ok(None);
        };
        self.cancel();
        Ok(Some((outcome(py)?,)))
    }
}

#[pymethods]
impl Work {
    /// Blocks for at most this long, so that Python can look at its signals.
    fn wait(&mut self, py: Python<'_>, seconds: f64) -> Progress {
        let patience = Duration::try_from_secs_f64(seconds).unwrap_or_default();
        self.advance(py, &this_thread(), Some(patience))
    }

    /// Never blocks. The bell rings with this number when it is worth asking again.
    fn poll(&mut self, py: Python<'_>, bell: &Bell, number: u64) -> Progress {
        let ringer = Ringer(bell.0.clone(), number);
        self.advance(py, &Arc::new(ringer).into(), None)
    }

    fn cancel(&mut self) {
        *self.future.get_mut() = None;
    }
}

/// Runs a future that seldom has to wait.
pub fn block_on<T>(future: impl Future<Output = T>) -> T {
    let mut future = pin!(future);
    if let Some(result) = future.as_mut().now_or_never() {
        return result;
    }
    let waker = this_thread();
    loop {
        match future.as_mut().poll(&mut Context::from_waker(&waker)) {
            Poll::Ready(result) => return result,
            Poll::Pending => thread::park(),
        }
    }
}

fn this_thread() -> Waker {
    struct Parked(Thread);

    impl Wake for Parked {
        fn wake(self: Arc<Self>) {
            self.0.unpark();
        }
    }

    Arc::new(Parked(thread::current())).into()
}

/// Wakes an event loop from any thread, through a descriptor that the loop watches.
#[pyclass(frozen, module = "hashlane._native")]
pub struct Bell(Arc<Rings>);

struct Rings {
    descriptor: OwnedFd,
    numbers: Mutex<Vec<u64>>,
}

struct Ringer(Arc<Rings>, u64);

impl Wake for Ringer {
    fn wake(self: Arc<Self>) {
        self.0.add(self.1);
    }
}

impl Rings {
    fn add(&self, number: u64) {
        let mut numbers = self.numbers.lock();
        numbers.push(number);
        let is_first = numbers.len() == 1;
        drop(numbers);
        if is_first {
            // It fails only if the counter is full, and then the loop wakes anyway.
            let _ = rustix::io::write(&self.descriptor, &1u64.to_ne_bytes());
        }
    }
}

#[pymethods]
impl Bell {
    #[new]
    fn new() -> std::io::Result<Self> {
        Ok(Self(Arc::new(Rings {
            descriptor: eventfd(0, EventfdFlags::CLOEXEC | EventfdFlags::NONBLOCK)?,
            numbers: Mutex::default(),
        })))
    }

    fn fileno(&self) -> i32 {
        self.0.descriptor.as_raw_fd()
    }

    fn ring(&self, number: u64) {
        self.0.add(number);
    }

    /// The numbers that have rung since the last time.
    fn take(&self) -> Vec<u64> {
        // It fails only if there has been no ring.
        let _ = rustix::io::read(&self.0.descriptor, &mut [0; 8]);
        mem::take(&mut *self.0.numbers.lock())
    }
}
