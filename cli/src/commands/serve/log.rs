//! The server's log. A thread of its own writes it, and lines that cannot be written are dropped,
//! so that a full disk or a stalled reader never stops the server.

use std::{
    io::{self, Write},
    mem,
    sync::Arc,
    thread,
    time::Duration,
};

use parking_lot::{Condvar, Mutex, MutexGuard};

const MAX_WAITING_BYTES: usize = 4 << 20;
/// The pause after each write, in which a busy server's lines gather for the next.
const GATHER_TIME: Duration = Duration::from_millis(25);
const FLUSH_TIME: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum LogFormat {
    Text,
    Json,
}

/// Dropping it waits briefly for the lines so far to be written.
pub struct Log(Arc<LogLines>);

/// The lines on their way to standard error.
#[derive(Default)]
pub struct LogLines {
    queue: Mutex<LogQueue>,
    changed: Condvar,
}

#[derive(Default)]
struct LogQueue {
    text: Vec<u8>,
    dropped_lines: u64,
    is_being_written: bool,
}

impl Log {
    pub fn start(format: LogFormat) -> io::Result<Self> {
        let lines = Arc::<LogLines>::default();
        let for_thread = lines.clone();
        thread::Builder::new()
            .name("log".into())
            .spawn(move || for_thread.write_for_ever())?;
        let subscriber = tracing_subscriber::fmt().with_writer(lines.clone());
        match format {
            LogFormat::Text => subscriber.with_target(false).init(),
            LogFormat::Json => subscriber
                .with_target(false)
                .json()
                .flatten_event(true)
                .init(),
        }
        Ok(Self(lines))
    }

    pub fn lines(&self) -> Arc<LogLines> {
        self.0.clone()
    }
}

impl Drop for Log {
    fn drop(&mut self) {
        let is_busy = |queue: &mut LogQueue| queue.is_being_written || !queue.text.is_empty();
        self.0
            .changed
            .wait_while_for(&mut self.0.queue.lock(), is_busy, FLUSH_TIME);
    }
}

impl LogLines {
    pub fn add(&self, line: &[u8]) {
        let mut queue = self.queue.lock();
        if queue.text.len() >= MAX_WAITING_BYTES {
            queue.dropped_lines += 1;
            return;
        }
        queue.text.extend_from_slice(line);
        if !queue.is_being_written {
            self.changed.notify_all();
        }
    }

    fn write_for_ever(&self) {
        let mut queue = self.queue.lock();
        let mut text = Vec::new();
        loop {
            self.changed
                .wait_while(&mut queue, |queue| queue.text.is_empty());
            mem::swap(&mut queue.text, &mut text);
            let dropped_lines = mem::take(&mut queue.dropped_lines);
            queue.is_being_written = true;
            MutexGuard::unlocked(&mut queue, || {
                if dropped_lines > 0 {
                    tracing::warn!(dropped_lines, "the log's reader fell behind");
                }
                let _ = io::stderr().write_all(&text);
                text.clear();
                thread::sleep(GATHER_TIME);
            });
            queue.is_being_written = false;
            self.changed.notify_all();
        }
    }
}

impl Write for &LogLines {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        self.add(line);
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
