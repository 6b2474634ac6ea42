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
use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore};
use tokio::time::{interval, sleep, timeout};
use tokio_io_timeout::TimeoutWriter;
use tokio_rustls::TlsAcceptor;

use super::certificate::{Certificate, Reload};
use super::limits::{
    DRAIN_TIME, IDLE_TIME, MAX_CONNECTIONS, OPENING_TIME, READ_BUFFER_BYTES, WRITE_BUFFER_BYTES,
    WRITE_TIME,
};
use super::routes::Routes;

/// Where the server's few messages go.
pub type ServerLog = Box<dyn Fn(&str) + Send + Sync>;

const RELOAD_PERIOD: Duration = Duration::from_secs(1);
const PAUSE_AFTER_FAILED_ACCEPT: Duration = Duration::from_millis(100);

pub async fn run(
    address: SocketAddr,
    mut certificate: Certificate,
    routes: Arc<Routes>,
    log: &ServerLog,
) -> Result<()> {
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    let listener = listen(address).with_context(|| format!("cannot listen on {address}"))?;
    log(&format!("listening on https://{}", listener.local_addr()?));

    let connections = GracefulShutdown::new();
    let free_connections = Arc::new(Semaphore::new(MAX_CONNECTIONS));
    let mut reloads = interval(RELOAD_PERIOD);
    loop {
        tokio::select! {
            _ = terminate.recv() => break,
            _ = interrupt.recv() => break,
            _ = reloads.tick() => reload(&mut certificate, log),
            accepted = accept(&listener, &free_connections) => match accepted {
                Ok(client) => {
                    let acceptor = certificate.acceptor.clone();
                    let routes = Arc::clone(&routes);
                    tokio::spawn(converse(client, acceptor, routes, connections.watcher()));
                }
                Err(error) => {
                    log(&format!("cannot accept a connection: {error}"));
                    sleep(PAUSE_AFTER_FAILED_ACCEPT).await;
                }
            },
        }
    }
    drop(listener);
    let _ = timeout(DRAIN_TIME, connections.shutdown()).await;
    log("stopped");
    Ok(())
}

fn listen(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = match address {
        SocketAddr::V4(_) => TcpSocket::new_v4()?,
        SocketAddr::V6(_) => TcpSocket::new_v6()?,
    };
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    // With the default backlog of 128, a burst of reviews could crowd out a health probe, whose
    // client tries again only after a second.
    socket.listen(MAX_CONNECTIONS as u32)
}

fn reload(certificate: &mut Certificate, log: &ServerLog) {
    match certificate.reload() {
        Ok(Reload::Replaced) => log("reloaded the certificate"),
        Ok(Reload::NothingNew) => {}
        Err(error) => log(&format!("keeping the old certificate: {error:#}")),
    }
}

struct Client {
    stream: TcpStream,
    /// Counts the client against `MAX_CONNECTIONS` until it is dropped.
    permit: OwnedSemaphorePermit,
}

/// Waits until fewer than `MAX_CONNECTIONS` are open, and then for a client.
async fn accept(listener: &TcpListener, free_connections: &Arc<Semaphore>) -> Result<Client> {
    let permit = Arc::clone(free_connections).acquire_owned().await?;
    let (stream, _) = listener.accept().await?;
    Ok(Client { stream, permit })
}

/// A connection that fails concerns only its client, so nothing is reported.
async fn converse(client: Client, acceptor: TlsAcceptor, routes: Arc<Routes>, watcher: Watcher) {
    let _held_until_closed = client.permit;
    let _ = client.stream.set_nodelay(true);
    let mut stream = TimeoutWriter::new(client.stream);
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
        // Otherwise hyper would copy a response to a buffer that the budget does not count.
        .writev(true)
        .serve_connection(TokioIo::new(stream), service);
    // A client that sends no first request in time loses its connection.
    tokio::select! {
        _ = watcher.watch(connection) => {}
        Err(_) = timeout(OPENING_TIME, first_request.notified()) => {}
    }
}
