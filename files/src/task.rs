use std::{future::pending, panic::resume_unwind};

use tokio_util::task::AbortOnDropHandle;

/// Starts the work at once. It goes on whether or not its result is awaited, until that is dropped.
pub(crate) fn spawn<F>(work: F) -> impl Future<Output = F::Output> + Send
where
    F: Future<Output: Send> + Send + 'static,
{
    let handle = AbortOnDropHandle::new(tokio::spawn(work));
    async {
        match handle.await.map_err(|error| error.try_into_panic()) {
            Ok(result) => result,
            Err(Ok(panic)) => resume_unwind(panic),
            // The runtime is stopping.
            Err(Err(_)) => pending().await,
        }
    }
}
