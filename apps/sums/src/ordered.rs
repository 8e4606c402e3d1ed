//! Works on many items at once, and gives the results in the items' order.

use std::{
    collections::BTreeMap,
    io, iter,
    sync::{Arc, mpsc},
    thread::{self, JoinHandle},
};

use parking_lot::{Condvar, Mutex};

/// How many items may be taken ahead of the results that have been used.
const WINDOW_ITEMS: usize = 16_384;

/// An item's place in the order.
pub struct Place(usize);

/// Where a thread takes items, and delivers a result for each.
pub struct WorkQueue<T, R> {
    items: Arc<Mutex<dyn Iterator<Item = (usize, T)> + Send>>,
    results: mpsc::Sender<Vec<(Place, R)>>,
    window: Arc<Window>,
    /// The place of its last item.
    taken: usize,
    /// The end of the window when it last looked.
    window_end: usize,
    is_wanted: bool,
}

/// The place up to which items may be taken.
struct Window {
    end: Mutex<usize>,
    moved: Condvar,
}

impl Window {
    fn move_to(&self, end: usize) {
        *self.end.lock() = end;
        self.moved.notify_all();
    }
}

impl<T, R> WorkQueue<T, R> {
    /// `None` at the end, and once nobody waits for the results.
    ///
    /// It waits while the thread is too far ahead. Before that, `deliver_all` must deliver every
    /// result that the thread holds, since the others may be waiting behind one of them.
    pub fn take(&mut self, deliver_all: impl FnOnce(&mut Self)) -> Option<(Place, T)> {
        if self.taken >= self.window_end {
            self.window_end = *self.window.end.lock();
        }
        if self.taken >= self.window_end {
            deliver_all(self);
            let mut end = self.window.end.lock();
            (self.window.moved).wait_while(&mut end, |end| *end <= self.taken);
        }
        let (index, item) = self.is_wanted.then(|| self.items.lock().next())??;
        self.taken = index;
        Some((Place(index), item))
    }

    /// Gives results back, in any order.
    pub fn deliver(&mut self, results: Vec<(Place, R)>) {
        self.is_wanted = self.results.send(results).is_ok();
    }
}

impl<T, R> Drop for WorkQueue<T, R> {
    fn drop(&mut self) {
        // Otherwise the other threads would wait for ever behind its lost result.
        if thread::panicking() {
            std::process::abort();
        }
    }
}

/// One item at a time on each thread.
pub fn map<T: 'static, R: Send + 'static>(
    items: impl Iterator<Item = T> + Send + 'static,
    threads: usize,
    work: impl Fn(T) -> R + Send + Sync + 'static,
) -> io::Result<impl Iterator<Item = R>> {
    let one_by_one = move |mut queue: WorkQueue<T, R>| {
        while let Some((place, item)) = queue.take(|_| {}) {
            queue.deliver(vec![(place, work(item))]);
        }
    };
    runs(items, threads, one_by_one).map(Iterator::flatten)
}

/// Runs `work` once on each thread. It fails only if the system gives it no thread at all.
///
/// The threads are never joined, so that a command which has failed can exit while one of them
/// still waits for a pipe. They stop taking items when the results are dropped.
pub fn runs<T: 'static, R: Send + 'static>(
    items: impl Iterator<Item = T> + Send + 'static,
    threads: usize,
    work: impl Fn(WorkQueue<T, R>) + Send + Sync + 'static,
) -> io::Result<Runs<R>> {
    let threads = threads
        .min(items.size_hint().1.unwrap_or(usize::MAX))
        .max(1);
    let items = Arc::new(Mutex::new(items.enumerate().fuse()));
    let (sender, results) = mpsc::channel();
    let window = Arc::new(Window {
        end: Mutex::new(WINDOW_ITEMS),
        moved: Condvar::new(),
    });
    let shared = (items, sender, window.clone(), Arc::new(work));
    let mut started = iter::repeat_n(shared, threads).map(|(items, results, window, work)| {
        thread::Builder::new().spawn(move || {
            work(WorkQueue {
                items,
                results,
                window,
                taken: 0,
                window_end: WINDOW_ITEMS,
                is_wanted: true,
            });
        })
    });
    let no_thread = |error: io::Error| io::Error::other(format!("cannot start a thread: {error}"));
    started.next().transpose().map_err(no_thread)?;
    started
        .map_while(Result::ok)
        .for_each(drop::<JoinHandle<()>>);
    Ok(Runs {
        results,
        window,
        wanted: 0,
        ahead_of_turn: BTreeMap::new(),
    })
}

/// Each run is all the results that are ready in a row.
pub struct Runs<R> {
    results: mpsc::Receiver<Vec<(Place, R)>>,
    window: Arc<Window>,
    wanted: usize,
    ahead_of_turn: BTreeMap<usize, R>,
}

impl<R> Iterator for Runs<R> {
    type Item = Vec<R>;

    fn next(&mut self) -> Option<Vec<R>> {
        // In large steps, since each wakes every waiting thread.
        let end = self.wanted / (WINDOW_ITEMS / 4) * (WINDOW_ITEMS / 4) + WINDOW_ITEMS;
        if end != *self.window.end.lock() {
            self.window.move_to(end);
        }
        let mut run = Vec::new();
        while run.is_empty() {
            let results = self.results.recv().ok()?.into_iter();
            self.ahead_of_turn
                .extend(results.map(|(Place(index), result)| (index, result)));
            while let Some(result) = self.ahead_of_turn.remove(&self.wanted) {
                run.push(result);
                self.wanted += 1;
            }
        }
        Some(run)
    }
}

impl<R> Drop for Runs<R> {
    fn drop(&mut self) {
        self.window.move_to(usize::MAX);
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

    use super::*;

    #[test]
    fn threads_that_hold_results_back_stay_within_the_window() {
        const THREADS: usize = 4;
        let taken = Arc::new(AtomicUsize::new(0));
        let counter = taken.clone();
        let items = (0..5 * WINDOW_ITEMS).inspect(move |_| _ = counter.fetch_add(1, SeqCst));
        let hoard = |mut queue: WorkQueue<usize, usize>| {
            let mut held = Vec::new();
            while let Some(result) = queue.take(|queue| queue.deliver(std::mem::take(&mut held))) {
                held.push(result);
            }
            queue.deliver(held);
        };
        let mut used = 0;
        for item in runs(items, THREADS, hoard).unwrap().flatten() {
            assert_eq!(item, used);
            assert!(taken.load(SeqCst) <= used + WINDOW_ITEMS + THREADS);
            used += 1;
        }
        assert_eq!(used, 5 * WINDOW_ITEMS);
    }
}
