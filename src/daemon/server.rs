//! Accepts connections, and bounds what any one client can take.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::Request;
use axum::http::StatusCode;
use axum::middleware::{self, Next};
use axum::response::Response;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Builder;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, watch};
use tokio::task::JoinHandle;
use tokio::time::{sleep, timeout};

use super::refusal::Refusal;

const CONNECTIONS: usize = 512;
const HEAD_BYTES: usize = 64 << 10;
const BODY_BYTES: usize = 16 << 10;
/// How long a client has to send a request's head, and again its body. It also ends an idle connection.
const TIME_TO_ASK: Duration = Duration::from_secs(10);
/// How long the daemon has to make an answer, and the client to take the last one of a connection.
const TIME_TO_ANSWER: Duration = Duration::from_secs(120);
/// After this, a connection takes no further request.
const LIFETIME: Duration = Duration::from_mins(10);

/// Serves until `stop` changes, and then lets the answers that are under way end. It has threads of its own, since a
/// scan keeps the others busy for a page of instances at a time.
pub fn start(listener: std::net::TcpListener, routes: Router, stop: watch::Receiver<()>) -> io::Result<JoinHandle<()>> {
    listener.set_nonblocking(true)?;
    let runtime = Builder::new_multi_thread().worker_threads(2).enable_all().build()?;
    let listener = {
        let _inside = runtime.enter();
        TcpListener::from_std(listener)?
    };
    Ok(tokio::task::spawn_blocking(move || runtime.block_on(run(listener, routes, stop))))
}

async fn run(mut listener: TcpListener, routes: Router, mut stop: watch::Receiver<()>) {
    let routes = routes.layer(middleware::from_fn(bounded));
    let slots = Arc::new(Semaphore::new(CONNECTIONS));
    loop {
        let (slot, stream) = tokio::select! {
            accepted = accept(&mut listener, &slots) => accepted,
            _ = stop.changed() => break,
        };
        tokio::spawn(serve_connection(stream, routes.clone(), stop.clone(), slot));
    }
    // Every slot is free once the last connection has ended.
    slots.acquire_many(CONNECTIONS as u32).await.ok();
}

async fn accept(listener: &mut TcpListener, slots: &Arc<Semaphore>) -> (OwnedSemaphorePermit, TcpStream) {
    let slot = slots.clone().acquire_owned().await.expect("the semaphore is never closed");
    let (stream, _) = Listener::accept(listener).await;
    (slot, stream)
}

async fn serve_connection(
    stream: TcpStream,
    routes: Router,
    mut stop: watch::Receiver<()>,
    _slot: OwnedSemaphorePermit,
) {
    stream.set_nodelay(true).ok();
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(TIME_TO_ASK)
        .max_buf_size(HEAD_BYTES)
        .serve_connection(TokioIo::new(stream), TowerToHyperService::new(routes));
    let mut connection = std::pin::pin!(connection);
    tokio::select! {
        _ = &mut connection => return,
        _ = stop.changed() => {}
        () = sleep(LIFETIME) => {}
    }
    connection.as_mut().graceful_shutdown();
    timeout(TIME_TO_ANSWER, connection).await.ok();
}

/// Limits the size of a request's body, and the time that it and its answer take.
async fn bounded(request: Request, next: Next) -> Result<Response, Refusal> {
    let (head, body) = request.into_parts();
    let Ok(body) = timeout(TIME_TO_ASK, axum::body::to_bytes(body, BODY_BYTES)).await else {
        return Err(Refusal::new(StatusCode::REQUEST_TIMEOUT, "the request did not arrive in time"));
    };
    let Ok(body) = body else {
        let message = format!("a request's body may be at most {BODY_BYTES} bytes");
        return Err(Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, message));
    };
    let answer = timeout(TIME_TO_ANSWER, next.run(Request::from_parts(head, body.into()))).await;
    answer.map_err(|_| Refusal::new(StatusCode::SERVICE_UNAVAILABLE, "the answer took too long; narrow the request"))
}
