//! Works on many items at once, and gives the results in the items' order.

use std::{
    collections::BTreeMap,
    iter,
    sync::{Arc, mpsc},
    thread,
};

use parking_lot::Mutex;

/// The threads are never joined, so that a command which has failed can exit while one of them
/// still waits for a pipe. They stop taking items when the results are dropped.
pub fn map<T, R: Send + 'static>(
    items: impl Iterator<Item = T> + Send + 'static,
    threads: usize,
    work: impl Fn(T) -> R + Send + Sync + 'static,
) -> impl Iterator<Item = R> {
    let threads = threads.min(items.size_hint().1.unwrap_or(usize::MAX));
    let shared = Arc::new((Mutex::new(items.enumerate().fuse()), work));
    let (sender, receiver) = mpsc::channel();
    let running: Vec<_> = iter::repeat_n((shared, sender), threads)
        .map(|(shared, sender)| {
            thread::spawn(move || {
                let (items, work) = &*shared;
                let next = || items.lock().next();
                iter::from_fn(next).all(|(index, item)| sender.send((index, work(item))).is_ok());
            })
        })
        .collect();

    let (mut running, mut early) = (running.into_iter(), BTreeMap::new());
    (0..).map_while(move |wanted: usize| {
        loop {
            if let Some(result) = early.remove(&wanted) {
                return Some(result);
            }
            let Ok((index, result)) = receiver.recv() else {
                // A lost result must not look like the end of the list.
                assert!(
                    running.all(|thread| thread.join().is_ok()),
                    "a thread panicked"
                );
                return None;
            };
            early.insert(index, result);
        }
    })
}
