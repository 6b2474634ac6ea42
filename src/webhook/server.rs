//! Accepts TLS connections until it is told to stop.

use std::convert::Infallible;
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::{GracefulShutdown, Watcher};
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::{Notify, Semaphore};
use tokio::time::{interval, sleep, timeout};
use tokio_io_timeout::TimeoutWriter;
use tokio_rustls::TlsAcceptor;

use super::certificate::Certificate;
use super::limits::{
    DRAIN_TIME, IDLE_TIME, MAX_CONNECTIONS, OPENING_TIME, READ_BUFFER_BYTES, WRITE_BUFFER_BYTES,
    WRITE_TIME,
};
use super::routes::Routes;

/// Where the server's few messages go.
pub type ServerLog = Box<dyn Fn(&str) + Send + Sync>;

const RELOAD_PERIOD: Duration = Duration::from_secs(1);

pub async fn run(
    address: SocketAddr,
    mut certificate: Certificate,
    routes: Arc<Routes>,
    log: &ServerLog,
) -> Result<()> {
    let (mut terminate, mut interrupt) = (
        signal(SignalKind::terminate())?,
        signal(SignalKind::interrupt())?,
    );
    let listener = listen(address).with_context(|| format!("cannot listen on {address}"))?;
    log(&format!("listening on https://{}", listener.local_addr()?));

    let (connections, slots) = (
        GracefulShutdown::new(),
        Arc::new(Semaphore::new(MAX_CONNECTIONS)),
    );
    let mut reloads = interval(RELOAD_PERIOD);
    loop {
        let accept = async {
            (
                Arc::clone(&slots).acquire_owned().await,
                listener.accept().await,
            )
        };
        tokio::select! {
            _ = terminate.recv() => break,
            _ = interrupt.recv() => break,
            _ = reloads.tick() => match certificate.reload() {
                Some(Ok(())) => log("reloaded the certificate"),
                Some(Err(error)) => log(&format!("keeping the old certificate: {error:#}")),
                None => {}
            },
            (slot, accepted) = accept => match accepted {
                Ok((stream, _)) => {
                    let connection = converse(stream, certificate.acceptor.clone(), Arc::clone(&routes), connections.watcher());
                    tokio::spawn(async move { (connection.await, drop(slot)) });
                }
                Err(error) => {
                    log(&format!("cannot accept a connection: {error}"));
                    sleep(Duration::from_millis(100)).await;
                }
            },
        }
    }
    drop(listener);
    let _ = timeout(DRAIN_TIME, connections.shutdown()).await;
    log("stopped");
    Ok(())
}

/// The default backlog of 128 would drop a probe that comes in a burst, and it tries again only after a second.
fn listen(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = if address.is_ipv4() {
        TcpSocket::new_v4()
    } else {
        TcpSocket::new_v6()
    }?;
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    socket.listen(MAX_CONNECTIONS as u32)
}

/// A connection that fails concerns only its client, so nothing is reported.
async fn converse(stream: TcpStream, acceptor: TlsAcceptor, routes: Arc<Routes>, watcher: Watcher) {
    let _ = stream.set_nodelay(true);
    let mut stream = TimeoutWriter::new(stream);
    stream.set_timeout(Some(WRITE_TIME));
    let handshake = acceptor.accept_with(Box::pin(stream), |tls| {
        tls.set_buffer_limit(Some(WRITE_BUFFER_BYTES))
    });
    let Ok(Ok(stream)) = timeout(OPENING_TIME, handshake).await else {
        return;
    };
    let first_request = Notify::new();
    let service = service_fn(|request| {
        first_request.notify_one();
        let routes = Arc::clone(&routes);
        async move { Ok::<_, Infallible>(routes.answer(request).await) }
    });
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(IDLE_TIME)
        .max_buf_size(READ_BUFFER_BYTES)
        // Otherwise a response would be copied out of the budget.
        .writev(true)
        .serve_connection(TokioIo::new(stream), service);
    tokio::select! {
        _ = watcher.watch(connection) => {}
        Err(_) = timeout(OPENING_TIME, first_request.notified()) => {}
    }
}
