//! Gives a stream one KeptnAppCreationRequest for each of its apps.

use std::collections::HashSet;

use indexmap::IndexMap;

use crate::config::Config;
use crate::diagnostic::Diagnostic;
use crate::input::{InputId, Release};
use crate::run::{Created, KeptnApps};
use crate::stamp::app::{GROUP, KeptnApp, REQUEST_KIND};

/// The requests that the stream lacks, in the order of their first workloads.
pub fn missing<'r>(
    config: &Config,
    release: &'r Release<'r>,
    apps: KeptnApps,
) -> Result<Vec<Created>, Diagnostic> {
    if !config.rules.iter().any(|rule| rule.keptn) {
        return Ok(Vec::new());
    }
    let key = |namespace: Option<&str>, name: &str| {
        (
            config.namespace_or_default(namespace).to_owned(),
            name.to_owned(),
        )
    };

    let mut present = HashSet::new();
    for request in release.resources(|group, kind| (group, kind) == (GROUP, REQUEST_KIND))? {
        let id = request.resource.id();
        present.insert(key(id.namespace.as_deref(), &id.name));
    }

    let mut wanted = IndexMap::<_, (InputId, KeptnApp)>::new();
    for (address, app) in apps {
        let app_key = key(app.namespace.as_deref(), &app.name);
        if present.contains(&app_key) {
            continue;
        }
        let is_multi_service = app.is_multi_service;
        let (_, first) = wanted.entry(app_key).or_insert((address.input, app));
        first.is_multi_service |= is_multi_service;
    }
    let requests = wanted
        .values()
        .map(|(input, app)| Created::keptn_request(app, *input));
    Ok(requests.collect())
}
