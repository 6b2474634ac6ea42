//! Loads that take much time or memory, each on a new server, while one more client probes it.

mod reviews;

use std::collections::BTreeMap;
use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use tokio_rustls::rustls::{ClientConfig, ClientConnection, StreamOwned};

use crate::common::floors::Floors;
use crate::support::program::Folder;

const MAX_PEAK_MIB: f64 = 192.0;
/// If the clients all started at once, their own threads would keep the probe from the processor.
const ARRIVAL_TIME: Duration = Duration::from_secs(2);

/// Clients that each send one review.
#[derive(Clone, Copy)]
struct Clients<'a> {
    count: usize,
    body: &'a str,
    /// How long each waits before it sends its last byte.
    pause: Duration,
    /// It is within the caps. If it were admitted unchanged, its peak would prove nothing.
    is_stamped: bool,
}

struct Server {
    address: SocketAddr,
    tls: Arc<ClientConfig>,
}

impl Server {
    /// The whole reply, over a new connection as the kubelet's probes use.
    fn ask(&self, method_and_path: &str, body: &str, pause: Duration) -> Result<String> {
        let socket = TcpStream::connect(self.address)?;
        socket.set_nodelay(true)?;
        let mut stream = StreamOwned::new(
            ClientConnection::new(self.tls.clone(), self.address.ip().into())?,
            socket,
        );
        let head = format!(
            "{method_and_path} HTTP/1.1\r\nconnection: close\r\ncontent-length: {}\r\n\r\n",
            body.len()
        );
        let (most, last) = body.split_at(body.len().saturating_sub(1));
        stream.write_all(head.as_bytes())?;
        stream.write_all(most.as_bytes())?;
        thread::sleep(pause);
        stream.write_all(last.as_bytes())?;
        let mut reply = String::new();
        stream.read_to_string(&mut reply)?;
        Ok(reply)
    }

    fn time(&self, method_and_path: &str, body: &str, expected: &str) -> Result<Duration> {
        let started = Instant::now();
        let reply = self.ask(method_and_path, body, Duration::ZERO)?;
        ensure!(
            reply.contains(expected),
            "a wrong answer to {method_and_path}: {reply}"
        );
        Ok(started.elapsed())
    }
}

fn outcome(reply: Result<String>) -> &'static str {
    match reply {
        Ok(reply) if reply.contains("JSONPatch") => "patched",
        Ok(reply) if reply.starts_with("HTTP/1.1 200") => "admitted unchanged",
        // A client that is still sending finds the connection closed.
        _ => "turned away",
    }
}

fn measure(floors: &mut Floors, name: &str, load: &[Clients<'_>]) -> Result<()> {
    measure_with(floors, name, "[]", load)
}

fn measure_with(floors: &mut Floors, name: &str, rules: &str, load: &[Clients<'_>]) -> Result<()> {
    let folder = Folder::with(&[(
        "config.yaml",
        &format!("{{apiVersion: podstamp/v1, kind: Config, rules: {rules}}}"),
    )]);
    let (webhook, tls) = crate::start(&folder, "--config config.yaml")?;
    let server = &Server {
        address: webhook.address.parse()?,
        tls,
    };
    let ordinary = reviews::padded(50_000);
    let mut health = Duration::ZERO;
    let mut review = Duration::ZERO;
    let mut outcomes = BTreeMap::new();
    let gap = ARRIVAL_TIME / load.iter().map(|clients| clients.count as u32).sum();
    thread::scope(|scope| -> Result<()> {
        let clients: Vec<_> = (load
            .iter()
            .flat_map(|clients| std::iter::repeat_n(clients, clients.count)))
        .zip(0..)
        .map(|(client, number)| {
            scope.spawn(move || {
                thread::sleep(gap * number);
                outcome(server.ask("POST /mutate", client.body, client.pause))
            })
        })
        .collect();
        while health.is_zero() || !clients.iter().all(|client| client.is_finished()) {
            health = health.max(server.time("GET /healthz", "", "200 OK")?);
            review = review.max(server.time("POST /mutate", &ordinary, "JSONPatch")?);
            thread::sleep(Duration::from_millis(20));
        }
        for client in clients {
            *outcomes.entry(client.join().unwrap()).or_insert(0) += 1;
        }
        Ok(())
    })?;
    let peak = webhook.daemon.peak_memory();
    let health = health.as_millis();
    let review = review.as_millis();
    println!("{name:<34} {peak:>4} MiB {health:>5} ms {review:>5} ms  {outcomes:?}");
    floors.at_most(
        &format!("the peak in MiB for {name}"),
        peak as f64,
        MAX_PEAK_MIB,
    );
    if load.iter().all(|clients| clients.is_stamped) {
        floors.at_least(
            &format!("the patches for {name}"),
            outcomes.get("patched").map(|&count| f64::from(count)),
            1.0,
        );
    }
    Ok(())
}

pub fn run(floors: &mut Floors) -> Result<()> {
    let too_many = reviews::patterns(14_000, 1, 14_000);
    let slow_to_match = reviews::patterns(256, 100, 60);
    let large = reviews::padded(8_000_000);
    let dense = reviews::dense(490_000);
    let fanned = reviews::fanned(100, 97);
    let too_dense = reviews::dense(3_900_000);
    let at_every_cap = reviews::at_every_cap();
    let large_record = reviews::with_record(7_000_000);
    let small_record = reviews::with_record(50_000);
    // Hundreds of 8 MB bodies would exhaust the socket memory of the clients' own machine.
    let medium = reviews::padded(200_000);
    let barely_large = reviews::padded(270_000);
    let prompt = |count, body| Clients {
        count,
        body,
        pause: Duration::ZERO,
        is_stamped: true,
    };
    let slow = |count, body| Clients {
        pause: Duration::from_secs(3),
        ..prompt(count, body)
    };
    let over_a_cap = |count, body| Clients {
        is_stamped: false,
        ..prompt(count, body)
    };

    println!(
        "\n{:<34} {:>8} {:>8} {:>8}  (the longest waits)",
        "load", "peak", "/healthz", "review"
    );
    measure(
        floors,
        "2 markers of 14,000 patterns",
        &[over_a_cap(2, &too_many)],
    )?;
    measure(
        floors,
        "8 markers that are slow to match",
        &[prompt(8, &slow_to_match)],
    )?;
    measure(floors, "48 slow bodies of 8 MB", &[slow(48, &large)])?;
    measure(floors, "48 bodies of 490,000 values", &[prompt(48, &dense)])?;
    measure(
        floors,
        "48 bodies of 3,900,000 values",
        &[over_a_cap(48, &too_dense)],
    )?;
    measure(
        floors,
        "48 of 100 keys for 97 templates",
        &[prompt(48, &fanned)],
    )?;
    measure(
        floors,
        "8 that are near every cap",
        &[prompt(8, &at_every_cap)],
    )?;
    measure(
        floors,
        "a 7 MB record, and 8 of 50 kB",
        &[prompt(1, &large_record), prompt(8, &small_record)],
    )?;
    let rules = "[{when: object.spec.wide.a, annotate: {a: b}}]";
    let wide = reviews::wide(80_000);
    measure_with(
        floors,
        "8 of 80,000 keys that `when` reads",
        rules,
        &[prompt(8, &wide)],
    )?;
    // More would leave the probes no connection.
    let all = [
        prompt(4, &at_every_cap),
        prompt(4, &dense),
        prompt(4, &fanned),
        prompt(4, &large_record),
        prompt(4, &slow_to_match),
        slow(900, &barely_large),
        prompt(48, &medium),
    ];
    measure(floors, "all kinds, on 968 connections", &all)
}
