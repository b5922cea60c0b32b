//! Accepts connections, and bounds what any one client can take.

use std::io;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::Request;
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::Response;
use axum::serve::Listener;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use socket2::SockRef;
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Builder;
use tokio::sync::watch;
use tokio::task::{JoinHandle, JoinSet};
use tokio::time::{sleep, timeout};

use super::client::{Client, Watched};
use super::refusal::Refusal;
use super::room::{Place, Room};

const CONNECTIONS: usize = 512;
const HEAD_BYTES: usize = 64 << 10;
const BODY_BYTES: usize = 16 << 10;
/// What the kernel may hold for a client that is behind. It counts towards a container's memory.
const SEND_BUFFER_BYTES: usize = 128 << 10;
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
    let routes = routes.layer(middleware::from_fn(bounded)).layer(middleware::map_response(close_if_unavailable));
    let room = Room::new(CONNECTIONS, 1);
    let mut connections = JoinSet::new();
    loop {
        let client = Client::default();
        let (socket, place) = tokio::select! {
            accepted = accept(&mut listener, &room, &client) => accepted,
            _ = stop.changed() => break,
        };
        while connections.try_join_next().is_some() {}
        let served = serve_connection(socket, client, routes.clone(), stop.clone());
        connections.spawn(async move {
            served.await;
            drop(place);
        });
    }
    while connections.join_next().await.is_some() {}
}

async fn accept(listener: &mut TcpListener, room: &Arc<Room>, client: &Client) -> (TcpStream, Place) {
    let (socket, _) = Listener::accept(listener).await;
    (socket, room.enter(client).await.expect("no one else waits"))
}

async fn serve_connection(mut socket: TcpStream, client: Client, routes: Router, stop: watch::Receiver<()>) {
    socket.set_nodelay(true).ok();
    SockRef::from(&socket).set_send_buffer_size(SEND_BUFFER_BYTES).ok();
    // Closing now resets the connection, even if the process is killed. Over HTTP/1.0, which proxies speak, nothing else
    // tells a body that was broken off from a whole one.
    SockRef::from(&socket).set_linger(Some(Duration::ZERO)).ok();
    let sent_all = tokio::select! {
        sent_all = answer_requests(Watched { socket: &mut socket, client: &client }, routes, stop) => sent_all,
        () = client.given_up() => false,
    };
    if sent_all {
        SockRef::from(&socket).set_linger(None).ok();
    }
}

/// Returns false if an answer was broken off.
async fn answer_requests(socket: Watched<'_>, routes: Router, mut stop: watch::Receiver<()>) -> bool {
    let client = socket.client.clone();
    let routes = TowerToHyperService::new(routes);
    let service = service_fn(move |mut request: Request<Incoming>| {
        request.extensions_mut().insert(client.clone());
        routes.call(request)
    });
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(TIME_TO_ASK)
        .max_buf_size(HEAD_BYTES)
        .serve_connection(TokioIo::new(socket), service);
    let mut connection = pin!(connection);
    // The failure of a body is the one error that hyper calls its user's.
    let is_whole = |ended: hyper::Result<()>| !ended.is_err_and(|error| error.is_user());
    tokio::select! {
        ended = &mut connection => return is_whole(ended),
        _ = stop.changed() => {}
        () = sleep(LIFETIME) => {}
    }
    connection.as_mut().graceful_shutdown();
    timeout(TIME_TO_ANSWER, connection).await.is_ok_and(is_whole)
}

/// A client that is turned away does not keep its connection.
async fn close_if_unavailable(mut response: Response) -> Response {
    if response.status() == StatusCode::SERVICE_UNAVAILABLE {
        response.headers_mut().insert(header::CONNECTION, HeaderValue::from_static("close"));
    }
    response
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
