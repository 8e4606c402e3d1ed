use tokio::task::spawn_blocking;

/// Runs the work on a thread that may block, and passes its panic on.
pub(crate) async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match spawn_blocking(work)
        .await
        .map_err(|error| error.try_into_panic())
    {
        Ok(result) => result,
        Err(Ok(panic)) => std::panic::resume_unwind(panic),
        // The runtime is stopping, and will drop this task too.
        Err(Err(_)) => std::future::pending().await,
    }
}
