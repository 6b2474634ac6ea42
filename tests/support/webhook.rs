//! Starts `podstamp serve` on loopback, and words reviews for it.

use serde_json::{Value, json};

use super::daemon::Daemon;
use super::program::Folder;

/// Writes `NAME.crt` and `NAME.key`.
pub fn make_certificate(folder: &Folder, name: &str) {
    let command = format!(
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN={name} \
         -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE -out {name}.crt -keyout {name}.key"
    );
    folder.sh(&command).succeeds();
}

pub struct Webhook {
    pub daemon: Daemon,
    pub address: String,
}

impl Webhook {
    /// It serves `tls.crt`. Any API calls go where `webhook.kubeconfig` says.
    pub fn start(folder: &Folder, flags: &str) -> Self {
        make_certificate(folder, "tls");
        let command = format!(
            "env KUBECONFIG=webhook.kubeconfig podstamp serve --listen 127.0.0.1:0 --tls-cert tls.crt --tls-key tls.key {flags}"
        );
        let mut daemon = Daemon::start(folder, &command);
        Self {
            address: daemon.await_line("listening on https://"),
            daemon,
        }
    }
}

pub fn review(uid: &str, operation: &str, object: &Value) -> Value {
    let request =
        json!({"uid": uid, "operation": operation, "namespace": "shop", "object": object});
    json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request})
}
