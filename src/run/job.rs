//! One run over all inputs, from the request to the result.

use std::path::PathBuf;

use super::account;
use super::documents::{DocumentResult, DocumentStamper};
use super::driver::{Driver, Interest, KeptnApps};
use super::krm::ResourceList;
use super::result::Run;
use crate::config::Config;
use crate::diagnostic::{Collector, Diagnostic, Error, Source};
use crate::input::{Emptiness, InputDocument, Release, parallel};

/// Hashing a Secret takes as long as parsing this many bytes.
const BYTES_PER_SECRET: usize = 1 << 20;
/// This many Secrets are enough to use every core.
const MOST_SECRETS_COUNTED: usize = 64;

/// What the command line or the library asks for.
pub struct Job<'a> {
    pub config: Config,
    /// These come last, after a function's config.
    pub flags: Config,
    pub sources: &'a [Source],
    pub interest: Interest,
    /// The user asked what the result does to the cluster.
    pub is_plan: bool,
    /// Requirements that fail are part of the result, and no error.
    pub lists_failures: bool,
    /// From finding and reading `sources`.
    pub notes: Vec<Diagnostic>,
    /// The links to other folders, which a walk did not enter.
    pub unread_folders: &'a [PathBuf],
}

impl Job<'_> {
    /// Whether the outcomes have the keys that are already right.
    pub fn lists_kept_keys(&self) -> bool {
        self.interest >= Interest::Workloads
    }

    /// Whether it is a gate, or a plan against running objects. A KRM function's config is not known yet.
    pub fn judges_what_is_deployed(&self) -> bool {
        let has_live = self.config.has_live_option() || self.flags.has_live_option();
        let is_gate = self.config.has_requirement || self.flags.has_requirement;
        is_gate || self.is_plan && has_live
    }

    /// The config files, the config of a KRM function and the flags, in that order.
    pub fn take_config(
        &mut self,
        function: Option<&ResourceList<'_>>,
    ) -> Result<Config, Diagnostic> {
        let mut config = std::mem::take(&mut self.config);
        if let Some(function) = function {
            config.add_config(function.function_config()?)?;
        }
        config.extend(std::mem::take(&mut self.flags));
        Ok(config)
    }

    /// Stamps every document of `release`. `started` is what came of setting up the driver.
    pub fn run(
        &self,
        config: &Config,
        release: &Release<'_>,
        function: Option<&ResourceList<'_>>,
        started: Result<impl Driver, Diagnostic>,
        messages: Collector,
    ) -> Result<Run, Error> {
        // Input that is not manifests at all explains more than whatever went wrong because of it.
        if config.has_requirement {
            release.require_manifests(Emptiness::RefusedByGate)?;
        } else if config.strict {
            release.require_manifests(Emptiness::RefusedByStrict)?;
        } else if started.is_err() {
            release.require_manifests(Emptiness::Allowed)?;
        }
        let driver =
            started.map_err(|fault| release.with_other_faults(vec![fault], &config.kinds))?;
        let stamper = DocumentStamper {
            driver: &driver,
            config,
            interest: self.interest,
            keeps_account: driver.stamper().has_acting_rule(),
        };

        let mut results = Vec::new();
        // The response of a function adds to its list, so those edits are not spliced yet.
        let mut function_edits = None;
        if let Some(function) = function {
            let (result, edits) = stamper.stamp(function.entry, function.document)?;
            results.push(Ok(Box::new(result)));
            function_edits = Some(edits);
        }
        let is_function = |document: &InputDocument<'_>| {
            function.is_some_and(|function| std::ptr::addr_eq(function.entry, document))
        };
        let work = release.size() + hashing_work(config, release);
        let of_documents = parallel::map(release.documents(), work, |document| {
            if is_function(document) || !release.is_manifest(document) {
                return None;
            }
            Some(stamper.visit(document)?.map(Box::new))
        });
        results.extend(of_documents.into_iter().flatten());

        let mut run = gather(results, config, release, &driver, messages)?;
        // Without a requirement, the note `linked-folder` says enough.
        if config.has_requirement {
            run.account.record_linked_folders(self.unread_folders)?;
        }
        account::settle(config, &mut run);
        if !self.lists_failures && !run.failures.is_empty() {
            let failures = run.failures.into_iter().map(|failure| failure.diagnostic);
            return Err(Error(failures.collect()));
        }
        if let (Some(function), Some(edits)) = (function, function_edits) {
            function.respond(edits, &mut run)?;
        }
        Ok(run)
    }
}

/// Joins the results in the order of the input, so that nothing depends on threads.
fn gather(
    results: Vec<Result<Box<DocumentResult>, Diagnostic>>,
    config: &Config,
    release: &Release<'_>,
    driver: &impl Driver,
    messages: Collector,
) -> Result<Run, Error> {
    let mut run = Run {
        messages,
        ..Run::default()
    };
    run.splices.resize_with(release.sources.len(), Vec::new);
    let mut apps = KeptnApps::new();
    let mut faults = Vec::new();
    let mut has_kindless_document = false;
    for result in results {
        match result {
            Ok(document) => {
                run.splices[document.input].extend(document.splices);
                run.outcomes.extend(document.outcomes);
                run.messages.add(document.messages);
                run.failures.extend(document.failures);
                run.account.append(document.account);
                apps.extend(document.apps);
                has_kindless_document |= document.is_kindless;
            }
            Err(fault) => faults.push(fault),
        }
    }
    if !faults.is_empty() {
        return Err(release.with_other_faults(faults, &config.kinds));
    }
    if has_kindless_document {
        release.require_manifests(Emptiness::Allowed)?;
    }

    let input_types = release
        .documents()
        .iter()
        .filter_map(InputDocument::plain_type);
    let input_types = input_types.chain(account::pod_maker_types());
    run.messages
        .add(driver.stamper().unmatched_warnings(input_types));
    driver.finish(apps, &mut run)?;

    Ok(run)
}

/// The work that hashing adds to the run, in bytes of input, so that even a small run is spread over the cores.
fn hashing_work(config: &Config, release: &Release<'_>) -> usize {
    if config.rules.iter().all(|rule| rule.checksums.is_none()) {
        return 0;
    }
    let documents = release.documents().iter();
    let secrets = documents.filter(|document| document.plain_type() == Some(("", "Secret")));
    secrets.take(MOST_SECRETS_COUNTED).count() * BYTES_PER_SECRET
}
