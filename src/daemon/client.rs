//! The other end of a connection: how well it keeps up with what it is sent, and a way to hang up on it.

use std::io::{self, IoSlice};
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard};
use std::task::{Context, Poll};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio::sync::Notify;
use tokio::time::{Instant, timeout};

/// A client that takes nothing for this long is hung up on.
const LONGEST_STALL: Duration = Duration::from_secs(30);
/// Waiting for this long, in all, is not held against a client.
const GRACE: Duration = Duration::from_secs(1);
/// Below this, a client gives way to those who wait.
const SLOW_BYTES_A_SECOND: f64 = (1 << 20) as f64;

/// Each request has its connection's, as an extension.
#[derive(Clone, Default)]
pub struct Client {
    pace: Arc<Mutex<Pace>>,
    hung_up: Arc<Notify>,
}

#[derive(Default)]
struct Pace {
    bytes_taken: u64,
    /// How long the stalls that are over took.
    waited: Duration,
    stalled_since: Option<Instant>,
}

impl Pace {
    fn stall(&self) -> Duration {
        self.stalled_since.map_or(Duration::ZERO, |since| since.elapsed())
    }
}

impl Client {
    fn pace(&self) -> MutexGuard<'_, Pace> {
        self.pace.lock().expect("no holder panics")
    }

    /// Whether writing to it has had to wait for more than a moment.
    pub fn has_kept_us_waiting(&self) -> bool {
        let pace = self.pace();
        pace.waited + pace.stall() > GRACE
    }

    /// Whether it has stopped reading, or reads at a trickle.
    pub fn is_slow(&self) -> bool {
        let pace = self.pace();
        let earned = Duration::from_secs_f64(pace.bytes_taken as f64 / SLOW_BYTES_A_SECOND);
        pace.waited + pace.stall() > GRACE + earned
    }

    pub fn hang_up(&self) {
        self.hung_up.notify_one();
    }

    /// Returns once it has been hung up on, or has stalled for too long.
    pub async fn given_up(&self) {
        loop {
            let time_left = LONGEST_STALL.saturating_sub(self.pace().stall());
            if time_left.is_zero() || timeout(time_left, self.hung_up.notified()).await.is_ok() {
                return;
            }
        }
    }

    fn note_write(&self, written: Poll<io::Result<usize>>) -> Poll<io::Result<usize>> {
        let mut pace = self.pace();
        if let Poll::Ready(Ok(bytes)) = written {
            pace.bytes_taken += bytes as u64;
            pace.waited = pace.waited + pace.stall();
            pace.stalled_since = None;
        } else if pace.stalled_since.is_none() {
            pace.stalled_since = Some(Instant::now());
        }
        written
    }
}

/// A socket that notes its client's pace.
pub struct Watched<'a> {
    pub socket: &'a mut TcpStream,
    pub client: &'a Client,
}

impl AsyncRead for Watched<'_> {
    fn poll_read(mut self: Pin<&mut Self>, context: &mut Context, buffer: &mut ReadBuf) -> Poll<io::Result<()>> {
        Pin::new(&mut self.socket).poll_read(context, buffer)
    }
}

impl AsyncWrite for Watched<'_> {
    fn poll_write(self: Pin<&mut Self>, context: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(context, &[IoSlice::new(bytes)])
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        slices: &[IoSlice],
    ) -> Poll<io::Result<usize>> {
        let written = Pin::new(&mut self.socket).poll_write_vectored(context, slices);
        self.client.note_write(written)
    }

    /// Otherwise hyper copies each body into a buffer of the connection's own.
    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.socket).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.socket).poll_shutdown(context)
    }
}
