//! 10,000 reviews of a marked Deployment, 32 at a time, over TLS on loopback. Then heavy loads, with the peak
//! of memory and the waits of other clients. A failure or a missed bound makes it exit non-zero.
//!
//! `cargo bench --features webhook --bench webhook_load`. It needs openssl, and Linux to tell the peak.

mod common;
mod heavy_loads;
#[path = "../tests/support/mod.rs"]
mod support;

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use common::floors::Floors;
use http_body_util::{BodyExt, Full};
use hyper::body::Bytes;
use hyper::client::conn::http1::{self, SendRequest};
use hyper_util::rt::TokioIo;
use serde_json::{Value, json};
use support::program::Folder;
use support::webhook::{Webhook, review};
use tokio::net::TcpStream;
use tokio::task::JoinSet;
use tokio_rustls::TlsConnector;
use tokio_rustls::rustls::crypto::aws_lc_rs;
use tokio_rustls::rustls::pki_types::CertificateDer;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::{ClientConfig, RootCertStore};

const REVIEWS: usize = 10_000;
const CONNECTIONS: usize = 32;

type Connection = SendRequest<Full<Bytes>>;

async fn connect(connector: &TlsConnector, address: SocketAddr) -> Result<Connection> {
    let stream = TcpStream::connect(address).await?;
    stream.set_nodelay(true)?;
    let (sender, driver) = http1::handshake(TokioIo::new(
        connector.connect(address.ip().into(), stream).await?,
    ))
    .await?;
    tokio::spawn(driver);
    Ok(sender)
}

/// Sends each review as soon as the one before is answered.
async fn converse(
    mut connection: Connection,
    reviews: Vec<(String, Bytes)>,
) -> Result<Vec<Duration>> {
    let mut times = Vec::new();
    for (uid, body) in reviews {
        let request = hyper::Request::post("/mutate")
            .header("host", "127.0.0.1")
            .body(Full::new(body))?;
        let started = Instant::now();
        connection.ready().await?;
        let reply = connection
            .send_request(request)
            .await?
            .into_body()
            .collect()
            .await?
            .to_bytes();
        times.push(started.elapsed());
        let response = &serde_json::from_slice::<Value>(&reply)?["response"];
        ensure!(
            response["uid"] == uid && response["patch"].is_string(),
            "a wrong answer: {response}"
        );
    }
    Ok(times)
}

fn numbered_review(number: usize) -> Result<(String, Bytes)> {
    let mut deployment: Value = serde_yaml::from_str(&common::deployment(number))?;
    deployment["metadata"]["annotations"]["kbld.k14s.io/add-pod-annotations"] = json!("true");
    let uid = number.to_string();
    let body = review(&uid, "CREATE", &deployment).to_string();
    Ok((uid, body.into()))
}

/// A new server, and how to trust it.
fn start(folder: &Folder, flags: &str) -> Result<(Webhook, Arc<ClientConfig>)> {
    let webhook = Webhook::start(folder, flags);
    let mut roots = RootCertStore::empty();
    roots.add(CertificateDer::from_pem_file(folder.path("tls.crt"))?)?;
    let config = ClientConfig::builder_with_provider(aws_lc_rs::default_provider().into())
        .with_safe_default_protocol_versions()?;
    Ok((
        webhook,
        Arc::new(config.with_root_certificates(roots).with_no_client_auth()),
    ))
}

#[tokio::main(flavor = "current_thread")]
async fn ordinary_load() -> Result<()> {
    let folder = Folder::with(&[]);
    let (webhook, tls) = start(&folder, "")?;
    let connector = tls.into();

    let mut shares = Vec::new();
    for first in 0..CONNECTIONS {
        shares.push(
            (first..REVIEWS)
                .step_by(CONNECTIONS)
                .map(numbered_review)
                .collect::<Result<Vec<_>>>()?,
        );
    }
    let mut clients = Vec::new();
    for reviews in shares {
        clients.push(converse(
            connect(&connector, webhook.address.parse()?).await?,
            reviews,
        ));
    }
    let started = Instant::now();
    let mut times = JoinSet::from_iter(clients)
        .join_all()
        .await
        .into_iter()
        .collect::<Result<Vec<_>>>()?
        .concat();
    let rate = times.len() as f64 / started.elapsed().as_secs_f64();

    times.sort();
    println!(
        "{} reviews, {CONNECTIONS} at a time, no failures, {rate:.0} a second",
        times.len()
    );
    for percent in [50, 99, 100] {
        println!(
            "  p{percent:<3} {:6.2} ms",
            times[times.len() * percent / 100 - 1].as_secs_f64() * 1e3
        );
    }
    Ok(())
}

fn main() -> Result<()> {
    ordinary_load()?;
    let mut floors = Floors::default();
    heavy_loads::run(&mut floors)?;
    floors.finish()
}
