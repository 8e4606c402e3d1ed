//! One message that arrives in pieces, and may go on after a digest.

use std::{mem, sync::Arc};

use bytes::Bytes;
use futures_util::{FutureExt, future::BoxFuture};
use hashlane_client::{Checkpoint, Upload};
use hashlane_proto::requests::check_size;
use pyo3::{exceptions::PyRuntimeError, intern, prelude::*, types::PyBytes};
use tokio::sync::oneshot;

use crate::{
    buffer::View,
    error::Failure,
    exclusive::Exclusive,
    host::{Host, Owned},
    plan::{Asked, Plan},
    rows,
    work::Work,
};

/// Copying a shorter write costs less than handing it to a worker.
const SHORT_BYTES: usize = 16 * 1024;
/// Short writes go to the engine together once there is this much.
const GATHER_BYTES: usize = 128 * 1024;
/// A mutable buffer is hashed where it lies from this size on, and its call waits for that. A smaller
/// one is copied, so that its caller can fetch the next while the lanes work.
const LENT_BYTES: usize = 1 << 20;

/// The state behind a hash object.
#[pyclass(frozen, subclass, module = "hashlane._native")]
pub struct Message {
    #[pyo3(get, name = "_plan")]
    plan: Py<Plan>,
    state: Exclusive<State>,
}

struct State {
    stage: Stage,
    /// Short writes that the engine has yet to get.
    gathered: Vec<u8>,
}

enum Stage {
    /// It is where its plan begins.
    New,
    Paused(Box<Checkpoint>),
    Open(Box<Open>),
    /// The future stays here, so that a wait that is interrupted loses nothing.
    Pausing(Owned<BoxFuture<'static, Result<Checkpoint, Failure>>>),
    /// A write failed or was interrupted.
    Broken,
}

struct Open {
    upload: Owned<Upload>,
    size_bytes: u64,
}

impl Open {
    async fn write(&mut self, asked: &Asked, data: Bytes) -> Result<(), Failure> {
        self.size_bytes += data.len() as u64;
        check_size(self.size_bytes, asked.expected_size_bytes, false)?;
        Ok(self.upload.get()?.write(data).await?)
    }

    fn resume(host: &'static Host, asked: &Asked, from: &Checkpoint) -> Result<Box<Self>, Failure> {
        Ok(Box::new(Self {
            upload: host.own(host.client.resume(&asked.options, from)?),
            size_bytes: from.size_bytes(),
        }))
    }
}

impl State {
    fn gather(&mut self, data: &[u8]) -> bool {
        let fits = data.len() <= SHORT_BYTES
            && self.gathered.len() + data.len() <= GATHER_BYTES
            && !matches!(self.stage, Stage::Broken);
        if fits {
            self.gathered.extend_from_slice(data);
        }
        fits
    }

    /// Waits until the engine has hashed all that it was given.
    async fn pause(&mut self, host: &'static Host, asked: &Asked) -> Result<Checkpoint, Failure> {
        if let Stage::Open(open) = &mut self.stage {
            open.upload.get()?;
        }
        self.stage = match mem::replace(&mut self.stage, Stage::Broken) {
            Stage::Open(open) => {
                let suspended = async { Ok(open.upload.take()?.suspend().await?) };
                Stage::Pausing(host.own(suspended.boxed()))
            }
            other => other,
        };
        if let Stage::Pausing(pausing) = &mut self.stage {
            let paused = pausing.get()?.await;
            self.stage = Stage::Broken;
            self.stage = Stage::Paused(Box::new(paused?));
        }
        match &self.stage {
            Stage::New => Ok(asked.from.clone()),
            Stage::Paused(checkpoint) => Ok(Checkpoint::clone(checkpoint)),
            _ => Err(PyRuntimeError::new_err(
                "an update failed or was interrupted, so part of the data is missing; \
                 start again, or from a checkpoint",
            )
            .into()),
        }
    }

    /// Until it ends well the message is broken, and dropping the future stops the hashing.
    async fn write(
        &mut self,
        host: &'static Host,
        asked: &Asked,
        data: impl IntoIterator<Item = Bytes>,
    ) -> Result<(), Failure> {
        let mut open = match mem::replace(&mut self.stage, Stage::Broken) {
            Stage::Open(open) => open,
            stage => {
                let mut earlier = Self {
                    stage,
                    gathered: Vec::new(),
                };
                Open::resume(host, asked, &earlier.pause(host, asked).await?)?
            }
        };
        if !self.gathered.is_empty() {
            let capacity = self.gathered.capacity();
            let gathered = mem::replace(&mut self.gathered, Vec::with_capacity(capacity));
            open.write(asked, gathered.into()).await?;
        }
        for piece in data {
            open.write(asked, piece).await?;
        }
        self.stage = Stage::Open(open);
        Ok(())
    }

    /// Ends only when nothing reads the buffer any more.
    async fn lend(
        &mut self,
        host: &'static Host,
        asked: &Asked,
        view: View,
    ) -> Result<(), Failure> {
        let (returning, returned) = oneshot::channel();
        let mut lent = Bytes::from_owner(Lent {
            view,
            _returning: returning,
        });
        // The engine may keep a message's last piece, so that one must be a copy.
        let last = Bytes::copy_from_slice(&lent.split_off(lent.len() - 1));
        self.write(host, asked, [lent, last]).await?;
        // After an interruption the caller may change bytes that are still to be hashed.
        let mut lending = Self {
            stage: mem::replace(&mut self.stage, Stage::Broken),
            gathered: Vec::new(),
        };
        lending.pause(host, asked).await?;
        let _ = returned.await;
        self.stage = lending.stage;
        Ok(())
    }

    /// A copy of the message, which has the gathered data too.
    async fn branch(&mut self, host: &'static Host, asked: &Asked) -> Result<Box<Open>, Failure> {
        let mut branch = Open::resume(host, asked, &self.pause(host, asked).await?)?;
        branch
            .write(asked, Bytes::copy_from_slice(&self.gathered))
            .await?;
        Ok(branch)
    }
}

struct Lent {
    view: View,
    /// It is dropped after the view, which tells the lender.
    _returning: oneshot::Sender<()>,
}

impl AsRef<[u8]> for Lent {
    fn as_ref(&self) -> &[u8] {
        self.view.as_ref()
    }
}

impl Message {
    fn asked(&self) -> Arc<Asked> {
        self.plan.get().0.clone()
    }
}

#[pymethods]
impl Message {
    #[new]
    fn new(plan: Py<Plan>) -> Self {
        let state = State {
            stage: Stage::New,
            gathered: Vec::new(),
        };
        Self {
            plan,
            state: Exclusive::new(state),
        }
    }

    /// A hash object's own method, so that a short write runs no Python.
    #[pyo3(signature = (data, /))]
    fn update(this: &Bound<'_, Self>, data: &Bound<'_, PyAny>) -> PyResult<()> {
        if !this.get().gather(data) {
            this.call_method1(intern!(this.py(), "_update_and_wait"), (data,))?;
        }
        Ok(())
    }

    /// Takes the data if it can do so at once.
    #[pyo3(name = "_gather")]
    fn gather(&self, data: &Bound<'_, PyAny>) -> bool {
        let take = |data: &[u8]| self.state.with(|state| state.gather(data)) == Some(true);
        match data.cast_exact::<PyBytes>() {
            Ok(bytes) => take(bytes.as_bytes()),
            Err(_) => View::of(data).is_ok_and(|view| take(view.as_ref())),
        }
    }

    #[pyo3(name = "_write")]
    fn write(&self, py: Python<'_>, data: &Bound<'_, PyAny>) -> Result<Work, Failure> {
        let host = Host::get(py)?;
        let asked = self.asked();
        let view = View::of(data)?;
        let mut state = self.state.claim()?;
        Ok(Work::new(host, async move {
            match view.is_immutable || view.as_ref().len() < LENT_BYTES {
                true => state.write(host, &asked, [view.into_lasting()]).await,
                false => state.lend(host, &asked, view).await,
            }
        }))
    }

    /// The digest so far, if the message is so short that nothing need wait for it.
    #[pyo3(name = "_short_digest")]
    fn short_digest<'py>(
        &self,
        py: Python<'py>,
    ) -> Result<Option<(Bound<'py, PyBytes>, usize)>, Failure> {
        let asked = &self.plan.get().0;
        let hashed = self.state.with(|state| {
            let data = &state.gathered[..];
            let is_whole = asked.is_simple && matches!(state.stage, Stage::New);
            (is_whole && data.len() <= SHORT_BYTES).then(|| {
                let digests = rows::hash(py, asked, &[data])?;
                Ok((PyBytes::new(py, &digests[0]), data.len()))
            })
        });
        hashed.flatten().transpose()
    }

    /// Gives the digests so far, and the size.
    #[pyo3(name = "_digests")]
    fn digests(&self, py: Python<'_>) -> Result<Work, Failure> {
        let host = Host::get(py)?;
        let asked = self.asked();
        let mut state = self.state.claim()?;
        Ok(Work::new(host, async move {
            let branch = state.branch(host, &asked).await?;
            check_size(branch.size_bytes, asked.expected_size_bytes, true)?;
            let hashed = branch.upload.take()?.finish().await?;
            let digests: Vec<_> = hashed
                .digests()
                .iter()
                .map(|digest| digest.to_vec())
                .collect();
            Ok((digests, hashed.receipt.size_bytes))
        }))
    }

    /// Gives a checkpoint's token.
    #[pyo3(name = "_checkpoint")]
    fn checkpoint(&self, py: Python<'_>) -> Result<Work, Failure> {
        let host = Host::get(py)?;
        let asked = self.asked();
        let mut state = self.state.claim()?;
        Ok(Work::new(host, async move {
            let branch = state.branch(host, &asked).await?;
            Ok(branch.upload.take()?.suspend().await?.to_bytes())
        }))
    }

    /// Makes another message of the same plan a copy of this one.
    #[pyo3(name = "_copy_to")]
    fn copy_to(&self, py: Python<'_>, twin: &Self) -> Result<Work, Failure> {
        let host = Host::get(py)?;
        let asked = self.asked();
        let mut state = self.state.claim()?;
        let mut twin = twin.state.claim()?;
        Ok(Work::new(host, async move {
            if !matches!(state.stage, Stage::New) {
                twin.stage = Stage::Paused(Box::new(state.pause(host, &asked).await?));
            }
            twin.gathered.clone_from(&state.gathered);
            Ok(())
        }))
    }
}
