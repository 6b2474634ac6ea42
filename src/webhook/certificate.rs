//! The serving certificate, which its issuer replaces on disk from time to time.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::ServerConfig;
use tokio_rustls::rustls::crypto::aws_lc_rs;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};

pub struct Certificate {
    paths: [PathBuf; 2],
    /// What the files held when they were last tried.
    tried: [Vec<u8>; 2],
    pub acceptor: TlsAcceptor,
}

fn read(paths: &[PathBuf; 2]) -> Result<[Vec<u8>; 2]> {
    let read =
        |path: &Path| fs::read(path).with_context(|| format!("{}: cannot read it", path.display()));
    Ok([read(&paths[0])?, read(&paths[1])?])
}

fn acceptor(
    [chain_path, key_path]: &[PathBuf; 2],
    [chain, key]: &[Vec<u8>; 2],
) -> Result<TlsAcceptor> {
    let chain = CertificateDer::pem_slice_iter(chain)
        .collect::<Result<Vec<_>, _>>()
        .ok()
        .filter(|chain| !chain.is_empty());
    let chain =
        chain.with_context(|| format!("{}: it holds no PEM certificate", chain_path.display()))?;
    let key = PrivateKeyDer::from_pem_slice(key)
        .ok()
        .with_context(|| format!("{}: it holds no PEM private key", key_path.display()))?;
    let config = ServerConfig::builder_with_provider(aws_lc_rs::default_provider().into())
        .with_safe_default_protocol_versions()?
        .with_no_client_auth()
        .with_single_cert(chain, key)
        .with_context(|| {
            format!(
                "{} and {} are not a usable pair",
                chain_path.display(),
                key_path.display()
            )
        })?;
    Ok(Arc::new(config).into())
}

impl Certificate {
    pub fn load(chain: PathBuf, key: PathBuf) -> Result<Self> {
        let paths = [chain, key];
        let tried = read(&paths)?;
        Ok(Self {
            acceptor: acceptor(&paths, &tried)?,
            paths,
            tried,
        })
    }

    /// `None` if the files are as they were, or missing. After an error the old certificate still serves.
    pub fn reload(&mut self) -> Option<Result<()>> {
        self.tried = read(&self.paths)
            .ok()
            .filter(|contents| *contents != self.tried)?;
        Some(acceptor(&self.paths, &self.tried).map(|acceptor| self.acceptor = acceptor))
    }
}
