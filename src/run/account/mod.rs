//! Accounts for everything that may make pods.
//!
//! Each input, each resource and each reference of a build gets exactly one `Standing`, from a function that has to
//! return one. Under a requirement, whatever is unreached fails. Otherwise it is summed up in one note.

pub mod charts;
mod pod_makers;
pub mod resources;
mod summary;
mod unbuilt_source;
mod unreached;

use std::path::{Path, PathBuf};

pub use self::pod_makers::pod_maker_types;
pub use self::unbuilt_source::{UnbuiltCause, UnbuiltSource};
pub use self::unreached::{AccountItem, Remedy, Unreached, UnreachedCause, UnreachedSort};
use super::result::{FailureKind, GateFailure, Run};
use crate::config::Config;
use crate::diagnostic::{Diagnostic, Source, Topic};

/// What became of one thing that may make pods.
pub enum Standing {
    /// Its pods were stamped, and held against any requirements.
    Checked,
    /// The user has left it out.
    Exempted,
    MakesNoPods,
    Unreached(Box<UnreachedCause>),
}

#[derive(Default)]
pub struct Account {
    pub checked: usize,
    pub exempted: usize,
    pub unreached: Vec<Unreached>,
}

impl Account {
    pub fn record(&mut self, item: AccountItem<'_>, standing: Standing) {
        match standing {
            Standing::Checked => self.checked += 1,
            Standing::Exempted => self.exempted += 1,
            Standing::MakesNoPods => {}
            Standing::Unreached(cause) => self.unreached.push(Unreached::new(item, *cause)),
        }
    }

    pub fn record_linked_folders(&mut self, links: &[PathBuf]) -> Result<(), Diagnostic> {
        for link in links {
            let because = "it is a link to a folder, which a walk does not enter";
            let remedy = Remedy::Mend("name it as a path".to_owned());
            let cause = UnreachedCause::new(UnreachedSort::LinkedFolder, because, remedy);
            self.record_folder(link, cause)?;
        }
        Ok(())
    }

    /// `folder` is a path as it is shown to the user.
    pub fn record_folder(
        &mut self,
        folder: &Path,
        cause: UnreachedCause,
    ) -> Result<(), Diagnostic> {
        let mut source = Source::new(folder.display().to_string(), Vec::new().into())?;
        source.path = Some(folder.to_owned());
        self.record(AccountItem::file(&source), cause.into());
        Ok(())
    }

    pub fn append(&mut self, other: Self) {
        self.checked += other.checked;
        self.exempted += other.exempted;
        self.unreached.extend(other.unreached);
    }
}

/// Turns what is unreached into failures, or into a note.
pub fn settle(config: &Config, run: &mut Run) {
    let unreached = &mut run.account.unreached;
    unreached.sort_by_key(|entry| entry.sort);
    run.is_gate = config.has_requirement;
    if !run.is_gate {
        run.messages.add(summary::note(unreached));
    } else if !config.allowed.contains(&Topic::Unreached) {
        for entry in unreached {
            let diagnostic = entry.failure.clone();
            run.failures.push(GateFailure {
                kind: FailureKind::Unreached,
                diagnostic,
            });
        }
    }
}
