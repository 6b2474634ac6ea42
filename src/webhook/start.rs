//! Checks the config, and starts the server.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;

use super::certificate::Certificate;
use super::request_creator::RequestCreator;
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
    let mut config = options.config;
    check(&config)?;
    // In a cluster, `keptn` creates requests for Pods. It does not edit pod templates.
    let mut creates_requests = options.keptn;
    for rule in &mut config.rules {
        creates_requests |= rule.keptn;
        rule.keptn = false;
    }
    let certificate = Certificate::load(options.certificate, options.key)?;

    // Reviews are decided on other threads. A single thread serves all sockets, since the
    // allocator keeps each thread's peak of memory.
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    runtime.block_on(async {
        let request_creator = if creates_requests {
            Some(RequestCreator::connect().await?)
        } else {
            None
        };
        let routes = Arc::new(Routes::new(config, request_creator)?);
        server::run(options.listen, certificate, routes, &log).await
    })
}

/// Refuses the rules that a webhook cannot carry out.
fn check(config: &Config) -> Result<(), Diagnostic> {
    config.check_vars()?;
    for rule in &config.rules {
        for option in config::used_options(rule) {
            if option.input > Input::Resource {
                let key = option.key;
                let message = format!(
                    "{key} needs a whole stream, and a webhook sees one resource at a time"
                );
                let problem = rule.source.problem(message);
                return Err(problem.help("apply it with the filter").into());
            }
        }
        if rule.keptn && !rule.selection.is_everything() {
            let message = "in a webhook, namespaces choose keptn, not rules".to_owned();
            return Err(rule.source.problem(message).help("use --keptn").into());
        }
    }
    Ok(())
}
