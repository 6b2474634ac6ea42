//! The serving certificate, which its issuer replaces on disk from time to time.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::ServerConfig;
use tokio_rustls::rustls::crypto::aws_lc_rs;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};

pub struct Certificate {
    files: PemFiles,
    /// What the files held when they were last read, whether or not it was usable.
    last_read: PemTexts,
    pub acceptor: TlsAcceptor,
}

pub enum Reload {
    Replaced,
    /// The files are as they were, or missing.
    NothingNew,
}

impl Certificate {
    pub fn load(chain: PathBuf, key: PathBuf) -> Result<Self> {
        let files = PemFiles { chain, key };
        let texts = files.read()?;
        Ok(Self {
            acceptor: files.acceptor(&texts)?,
            files,
            last_read: texts,
        })
    }

    /// After an error the old certificate still serves, and the same texts are not tried again.
    pub fn reload(&mut self) -> Result<Reload> {
        let Ok(texts) = self.files.read() else {
            return Ok(Reload::NothingNew);
        };
        if texts == self.last_read {
            return Ok(Reload::NothingNew);
        }
        self.last_read = texts;
        self.acceptor = self.files.acceptor(&self.last_read)?;
        Ok(Reload::Replaced)
    }
}

struct PemFiles {
    chain: PathBuf,
    key: PathBuf,
}

#[derive(PartialEq, Eq)]
struct PemTexts {
    chain: Vec<u8>,
    key: Vec<u8>,
}

impl PemFiles {
    fn read(&self) -> Result<PemTexts> {
        Ok(PemTexts {
            chain: read(&self.chain)?,
            key: read(&self.key)?,
        })
    }

    fn acceptor(&self, texts: &PemTexts) -> Result<TlsAcceptor> {
        let chain_name = self.chain.display();
        let key_name = self.key.display();
        let chain: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(&texts.chain).collect();
        let chain = chain.unwrap_or_default();
        if chain.is_empty() {
            bail!("{chain_name}: it holds no PEM certificate");
        }
        let Ok(key) = PrivateKeyDer::from_pem_slice(&texts.key) else {
            bail!("{key_name}: it holds no PEM private key");
        };
        let config = ServerConfig::builder_with_provider(aws_lc_rs::default_provider().into())
            .with_safe_default_protocol_versions()?
            .with_no_client_auth()
            .with_single_cert(chain, key)
            .with_context(|| format!("{chain_name} and {key_name} are not a usable pair"))?;
        Ok(Arc::new(config).into())
    }
}

fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("{}: cannot read it", path.display()))
}
