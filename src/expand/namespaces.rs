//! The Namespaces that may be a workload's `namespaceObject`.
//!
//! A repository may have a Namespace of one name for each of a thousand clusters, and as many
//! workloads in it. To try each Namespace for each workload would take a million renderings. So the
//! Namespaces that a program cannot tell apart are found once, and only one of them is tried.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use minijinja::value::Value;

use super::view::view;
use crate::yaml::Node;

/// How many different Namespaces are tried for one workload.
pub const MAX_NAMESPACES_TRIED: usize = 100;

#[derive(Debug, Default)]
pub struct NamespaceCandidates {
    all: Vec<Value>,
    distinct_by_program: Mutex<HashMap<ProgramId, Arc<[Value]>>>,
}

impl NamespaceCandidates {
    pub fn of(namespaces: &[Node<'_>]) -> Arc<Self> {
        Arc::new(Self {
            all: namespaces.iter().map(|&node| view(node)).collect(),
            ..Self::default()
        })
    }

    pub(super) fn all(&self) -> &[Value] {
        &self.all
    }

    /// The first Namespace of each `fingerprint`. It stops at one more than are ever tried.
    pub(super) fn distinct(
        &self,
        program: ProgramId,
        fingerprint: impl Fn(&Value) -> String,
    ) -> Arc<[Value]> {
        let known = self.distinct_by_program.lock();
        let mut known = known.unwrap_or_else(PoisonError::into_inner);
        if let Some(distinct) = known.get(&program) {
            return distinct.clone();
        }
        let mut seen = HashSet::new();
        let mut distinct = Vec::new();
        for namespace in &self.all {
            if seen.insert(fingerprint(namespace)) {
                distinct.push(namespace.clone());
            }
            if distinct.len() > MAX_NAMESPACES_TRIED {
                break;
            }
        }
        known.entry(program).or_insert(distinct.into()).clone()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ProgramId(usize);

impl ProgramId {
    pub fn unused() -> Self {
        static NEXT: AtomicUsize = AtomicUsize::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}
