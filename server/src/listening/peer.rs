//! What is known of the client on one connection, and whether it still deserves that connection.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

use bytes::Bytes;
use parking_lot::Mutex;
use tokio::sync::{Semaphore, SetOnce};

use crate::{access::LocalUser, admission::budget::Charge};

/// Health watches and reflection streams need no token and have no end, so they have a limit.
const MAX_STANDARD_CALLS: usize = 16;
/// What the transport keeps for a reply that waits, beyond its bytes.
const REPLY_OVERHEAD_BYTES: usize = 4096;

pub(crate) struct Peer {
    /// `unix` for a Unix socket.
    pub address: String,
    pub user: Arc<LocalUser>,
    /// `None` unless the client showed a valid certificate.
    pub certificate_names: Option<Vec<String>>,
    /// It came past `max_connections`, and is only told so.
    pub is_excess: bool,
    pub standard_calls: Arc<Semaphore>,
    has_called: SetOnce<()>,
    called_lately: AtomicBool,
    /// Each open call holds a clone.
    open_calls: Arc<()>,
    /// Each unsent reply holds a clone of the one from its period.
    period: Mutex<Arc<()>>,
}

pub(crate) struct OpenCall(#[expect(dead_code, reason = "it counts by existing")] Arc<()>);

impl Peer {
    pub fn new(
        address: String,
        user: LocalUser,
        certificate_names: Option<Vec<String>>,
        is_excess: bool,
    ) -> Self {
        Self {
            address,
            user: Arc::new(user),
            certificate_names,
            is_excess,
            standard_calls: Arc::new(Semaphore::new(MAX_STANDARD_CALLS)),
            has_called: SetOnce::new(),
            called_lately: AtomicBool::new(false),
            open_calls: Arc::default(),
            period: Mutex::default(),
        }
    }

    pub fn begin_call(&self) -> OpenCall {
        let _ = self.has_called.set(());
        self.called_lately.store(true, Relaxed);
        OpenCall(self.open_calls.clone())
    }

    /// Completes once the connection has had a call.
    pub async fn first_call(&self) {
        self.has_called.wait().await;
    }

    /// Makes a reply count until the transport has sent it.
    pub fn track(&self, reply: Bytes, mut charge: Charge) -> Bytes {
        charge.set(reply.len() + REPLY_OVERHEAD_BYTES);
        let _period = self.period.lock().clone();
        Bytes::from_owner(Tracked {
            reply,
            _charge: charge,
            _period,
        })
    }

    /// Completes once a whole period has had no call, and nothing is left to send.
    pub async fn goes_quiet(&self, first_period: Duration, period: Duration) {
        tokio::time::sleep(first_period).await;
        while self.called_lately.swap(false, Relaxed)
            || Arc::strong_count(&self.open_calls) > 1
            || Arc::strong_count(&self.period.lock()) > 1
        {
            tokio::time::sleep(period).await;
        }
    }

    /// Completes once a reply has waited for a whole period. Only closing the connection frees it.
    pub async fn stops_reading(&self, period: Duration) {
        loop {
            tokio::time::sleep(period).await;
            let ended = self.period.lock().clone();
            if Arc::strong_count(&ended) == 2 {
                continue;
            }
            *self.period.lock() = Arc::default();
            self.called_lately.store(true, Relaxed);
            tokio::time::sleep(period).await;
            if Arc::strong_count(&ended) > 1 {
                return;
            }
        }
    }
}

struct Tracked {
    reply: Bytes,
    _charge: Charge,
    _period: Arc<()>,
}

impl AsRef<[u8]> for Tracked {
    fn as_ref(&self) -> &[u8] {
        &self.reply
    }
}
