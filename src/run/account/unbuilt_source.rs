//! Why podstamp does not see what a deployer deploys.

/// A source of a Flux or Argo CD object that is no folder of this repository which podstamp builds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnbuiltSource {
    pub cause: UnbuiltCause,
    /// The chart, the path, the artifact or the plugin, if the object names it.
    pub text: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnbuiltCause {
    Chart,
    /// An `oci://` address, an OCIRepository or a Bucket.
    Artifact,
    /// A plugin of Argo CD.
    Plugin,
    Jsonnet,
    /// An ApplicationSet's generator, or Flux, fills in the source.
    Templated,
    /// The path is not in this repository.
    NotHere,
}

impl UnbuiltSource {
    pub fn new(cause: UnbuiltCause, text: Option<&str>) -> Self {
        let text = text.map(str::to_owned);
        Self { cause, text }
    }
}
