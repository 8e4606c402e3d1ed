//! Work on several threads, whose results are taken in order.

use std::{sync::mpsc, thread};

use crate::{Error, compression::Codec};

/// The threads take items in turn, and each holds its result until `each` wants it.
pub fn in_order<I: Sync, O: Send>(
    threads: usize,
    items: &[I],
    work: impl Fn(&I, &mut Codec) -> Result<O, Error> + Sync,
    mut each: impl FnMut(&I, O) -> Result<(), Error>,
) -> Result<(), Error> {
    let threads = threads.min(items.len());
    let work = &work;
    thread::scope(|scope| {
        let spawn = |first| {
            let (sender, results) = mpsc::sync_channel(0);
            scope.spawn(move || {
                let mut codec = Codec::default();
                for item in items[first..].iter().step_by(threads) {
                    if sender.send(work(item, &mut codec)).is_err() {
                        break;
                    }
                }
            });
            results
        };
        let results: Vec<_> = (0..threads).map(spawn).collect();
        for (item, results) in items.iter().zip(results.iter().cycle()) {
            each(item, results.recv().expect("a thread panicked")?)?;
        }
        Ok(())
    })
}
