//! The state of a Python object, which each of its calls has to itself.
//!
//! Nothing here waits for another call, since that may be one that a fork has left behind.

use std::{
    ops::{Deref, DerefMut},
    sync::Arc,
};

use antidote::Mutex;
use pyo3::{exceptions::PyRuntimeError, prelude::*};

/// It is empty while a call has the state.
pub struct Exclusive<T>(Arc<Mutex<Option<T>>>);

impl<T> Exclusive<T> {
    pub fn new(state: T) -> Self {
        Self(Arc::new(Mutex::new(Some(state))))
    }

    /// For a call that ends at once. `None` if another has the state.
    pub fn with<R>(&self, call: impl FnOnce(&mut T) -> R) -> Option<R> {
        self.0.try_lock().ok()?.as_mut().map(call)
    }

    /// For a call that may wait.
    pub fn claim(&self) -> PyResult<Claim<T>> {
        let state = self.0.try_lock().ok().and_then(|mut home| home.take());
        let message = "another call on this object is still running; make one at a time";
        Ok(Claim {
            state: Some(state.ok_or_else(|| PyRuntimeError::new_err(message))?),
            home: self.0.clone(),
        })
    }
}

/// Dropping it gives the state back.
pub struct Claim<T> {
    state: Option<T>,
    home: Arc<Mutex<Option<T>>>,
}

impl<T> Deref for Claim<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.state.as_ref().expect("only dropping takes it")
    }
}

impl<T> DerefMut for Claim<T> {
    fn deref_mut(&mut self) -> &mut T {
        self.state.as_mut().expect("only dropping takes it")
    }
}

impl<T> Drop for Claim<T> {
    fn drop(&mut self) {
        *self.home.lock() = self.state.take();
    }
}
