//! Checks the config, and starts the server.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;

use super::certificate::Certificate;
use super::requests::RequestCreator;
use super::routes::Routes;
use super::server::{self, ServerLog};
use crate::config::{self, Config, Input};
use crate::diagnostic::Diagnostic;

pub struct Options {
    pub listen: SocketAddr,
    pub certificate: PathBuf,
    pub key: PathBuf,
    pub config: Config,
    pub keptn: bool,
}

/// Serves until SIGTERM or SIGINT.
pub fn serve(options: Options, log: ServerLog) -> Result<()> {
    let Options {
        listen,
        certificate,
        key,
        mut config,
        keptn,
    } = options;
    check(&config)?;
    // In a cluster, `keptn` creates requests for Pods. It does not edit templates.
    let keptn = config
        .rules
        .iter_mut()
        .fold(keptn, |any, rule| any | std::mem::take(&mut rule.keptn));
    let certificate = Certificate::load(certificate, key)?;

    // Reviews are decided on other threads. One serves the sockets, since each would keep its own peak of memory.
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    runtime.block_on(async {
        let requester = if keptn {
            Some(RequestCreator::connect().await?)
        } else {
            None
        };
        server::run(
            listen,
            certificate,
            Arc::new(Routes::new(config, requester)?),
            &log,
        )
        .await
    })
}

fn check(config: &Config) -> Result<(), Diagnostic> {
    config.check_vars()?;
    for rule in &config.rules {
        if let Some((key, ..)) = config::needs(rule).find(|(_, input, _)| *input > Input::Resource)
        {
            let message =
                format!("{key} needs a whole stream, and a webhook sees one resource at a time");
            return Err(rule
                .source
                .problem(message)
                .help("apply it with the filter")
                .into());
        }
        if rule.keptn && !rule.selection.is_everything() {
            let message = "in a webhook, namespaces choose keptn, not rules".to_owned();
            return Err(rule.source.problem(message).help("use --keptn").into());
        }
    }
    Ok(())
}
