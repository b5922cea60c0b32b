//! Sends a large body as it is written, no faster than its client takes it, and bounds what such answers hold.

use std::io::{self, Write};
use std::sync::Arc;
use std::time::Duration;

use anyhow::anyhow;
use axum::body::{Body, Bytes};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use futures::{StreamExt, stream};
use tokio::sync::{mpsc, watch};
use tokio::task::{JoinHandle, spawn_blocking};
use tokio::time::sleep;

use super::Published;
use super::client::Client;
use super::refusal::Refusal;
use super::room::{Place, Room};

/// Bodies that are being written at once. Each takes a thread.
const STREAMS: usize = 16;
/// Those among them that have a report of their own.
const COPIES: usize = 2;
/// For either kind of place. Together they leave room among the server's connections.
const MOST_WAITING: usize = 128;
const CHUNK_BYTES: usize = 64 << 10;

pub struct Streams {
    all: Arc<Room>,
    copies: Arc<Room>,
    published: watch::Receiver<Arc<Published>>,
}

/// What an answer keeps in memory while it is written.
#[derive(Clone, Copy, PartialEq)]
pub enum Holds {
    /// The published report, which all share, or a page of rows.
    Little,
    /// Something as large as a report, made for this answer alone.
    OwnCopy,
}

/// The right to write one body.
pub struct Stream {
    _place: Place,
    _place_for_copy: Option<Place>,
    watchdog: JoinHandle<()>,
}

impl Streams {
    pub(super) fn new(published: watch::Receiver<Arc<Published>>) -> Self {
        Self { all: Room::new(STREAMS, MOST_WAITING), copies: Room::new(COPIES, MOST_WAITING), published }
    }

    /// Waits for its turn. Take hold of the report, or of anything else that is large, only after that.
    pub async fn begin(&self, client: Client, holds: Holds) -> Result<Stream, Refusal> {
        let busy = || Refusal::new(StatusCode::SERVICE_UNAVAILABLE, "too many reports are being asked for; try again");
        let place_for_copy = match holds {
            Holds::OwnCopy => Some(self.copies.enter(&client).await.ok_or_else(busy)?),
            Holds::Little => None,
        };
        let place = self.all.enter(&client).await.ok_or_else(busy)?;
        let round = self.published.borrow().round;
        let watchdog = tokio::spawn(hang_up_when_outdated(client, round, self.published.clone()));
        Ok(Stream { _place: place, _place_for_copy: place_for_copy, watchdog })
    }
}

/// Keeps readers from holding on to report after report. One that began in `round` has until the second round of scans
/// after that begins, unless it is only the writing that takes long.
async fn hang_up_when_outdated(client: Client, round: u64, mut published: watch::Receiver<Arc<Published>>) {
    if published.wait_for(|latest| latest.round >= round + 2).await.is_err() {
        return;
    }
    while !client.has_kept_us_waiting() {
        sleep(Duration::from_millis(100)).await;
    }
    client.hang_up();
}

impl Drop for Stream {
    fn drop(&mut self) {
        self.watchdog.abort();
    }
}

impl Stream {
    /// `write` runs on a thread of its own, and blocks while the client is behind. A failure within the first chunk is
    /// a refusal. A later one breaks off the connection.
    pub async fn respond(
        self,
        media_type: &'static str,
        write: impl FnOnce(&mut dyn Write) -> anyhow::Result<()> + Send + 'static,
    ) -> Result<Response, Refusal> {
        let (sender, mut chunks) = mpsc::channel(1);
        let writer = spawn_blocking(move || {
            let _stream = self;
            let mut out = Chunks { chunk: Vec::new(), sender };
            write(&mut out)?;
            Ok(Bytes::from(out.chunk))
        });
        let last_chunk = async { writer.await.unwrap_or_else(|panic| Err(anyhow!(panic))) };

        let body = match chunks.recv().await {
            None => Body::from(last_chunk.await?),
            Some(first) => {
                let full_chunks =
                    stream::iter([first]).chain(stream::poll_fn(move |context| chunks.poll_recv(context)));
                let last_chunk = async {
                    last_chunk.await.inspect_err(|error| tracing::error!("an answer was broken off: {error:#}"))
                };
                Body::from_stream(full_chunks.map(Ok).chain(stream::once(last_chunk)))
            }
        };
        Ok(([(header::CONTENT_TYPE, media_type)], body).into_response())
    }
}

/// Hands over each chunk that is full. The last is the writer's result, so that only success ends a body.
struct Chunks {
    chunk: Vec<u8>,
    sender: mpsc::Sender<Bytes>,
}

impl Write for Chunks {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.chunk.len() == CHUNK_BYTES {
            let full = std::mem::replace(&mut self.chunk, Vec::with_capacity(CHUNK_BYTES));
            self.sender.blocking_send(full.into()).map_err(|_| io::ErrorKind::BrokenPipe)?;
        }
        let taken = bytes.len().min(CHUNK_BYTES - self.chunk.len());
        self.chunk.extend_from_slice(&bytes[..taken]);
        Ok(taken)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    async fn failing_after(bytes: usize) -> Result<Response, Refusal> {
        let place = Room::new(1, 1).enter(&Client::default()).await.unwrap();
        let stream = Stream { _place: place, _place_for_copy: None, watchdog: tokio::spawn(async {}) };
        let write = move |out: &mut dyn Write| {
            out.write_all(&vec![b' '; bytes])?;
            Err(anyhow!("the disk failed"))
        };
        stream.respond("text/plain", write).await
    }

    #[tokio::test]
    async fn an_early_failure_is_a_refusal_and_a_late_one_fails_the_body() {
        assert_eq!(failing_after(10).await.err().unwrap().status, StatusCode::INTERNAL_SERVER_ERROR);
        let body = failing_after(3 * CHUNK_BYTES).await.ok().unwrap().into_body();
        assert!(axum::body::to_bytes(body, usize::MAX).await.is_err());
    }
}
