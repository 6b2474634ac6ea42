//! A throw-away control plane on loopback. It has no kubelet, so Pods are created and stay Pending.

use serde_json::{Value, json};

use crate::support::daemon::{Daemon, eventually, free_ports};
use crate::support::program::{Finished, Folder, run};

pub struct Cluster {
    /// First, so that they stop before their folder goes.
    daemons: Vec<Daemon>,
    state: Folder,
    port: u16,
    /// Where commands run.
    pub folder: Folder,
}

pub fn kubeconfig(cluster: &Value, token: &str) -> String {
    let config = json!({
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": "test",
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "clusters": [{"name": "test", "cluster": cluster}],
        "users": [{"name": "test", "user": {"token": token}}],
    });
    config.to_string()
}

impl Cluster {
    pub fn start(folder: Folder) -> Self {
        let ([store, peer, port], state) = (free_ports(), Folder::with(&[]));
        let token = state
            .sh("openssl genrsa -out accounts.key 2048; kubectl version --client >&2; openssl rand -hex 16")
            .succeeds();
        state.write(
            "users.csv",
            format!("{},admin,1,system:masters\n", token.trim()),
        );
        let mut cluster = Self {
            daemons: Vec::new(),
            state,
            port,
            folder,
        };
        cluster
            .state
            .write("kubeconfig", cluster.kubeconfig(token.trim()));
        cluster.state.sh("chmod 600 kubeconfig").succeeds();

        let (store, peer) = (
            format!("http://127.0.0.1:{store}"),
            format!("http://127.0.0.1:{peer}"),
        );
        cluster.launch(&format!(
            "etcd --unsafe-no-fsync --listen-client-urls={store} --advertise-client-urls={store} \
             --listen-peer-urls={peer} --initial-advertise-peer-urls={peer} --initial-cluster=default={peer}"
        ));
        cluster.launch(&format!(
            "kube-apiserver --etcd-servers={store} --bind-address=127.0.0.1 --advertise-address=127.0.0.1 \
             --secure-port={port} --cert-dir=. --token-auth-file=users.csv --authorization-mode=RBAC \
             --endpoint-reconciler-type=none --service-cluster-ip-range=10.0.0.0/24 \
             --service-account-issuer=https://127.0.0.1 --service-account-key-file=accounts.key \
             --service-account-signing-key-file=accounts.key"
        ));
        cluster.await_success("kubectl get --raw /readyz");
        cluster.launch(
            "kube-controller-manager --kubeconfig=kubeconfig --secure-port=0 --leader-elect=false",
        );
        cluster.await_success("kubectl get serviceaccount default");
        cluster
    }

    fn launch(&mut self, command: &str) {
        self.daemons.push(Daemon::start(&self.state, command));
    }

    fn await_success(&mut self, script: &str) {
        eventually(|| {
            self.daemons.iter_mut().for_each(Daemon::assert_running);
            let finished = self.sh(script);
            if finished.code == Some(0) {
                Ok(())
            } else {
                Err(finished.stderr)
            }
        });
    }

    pub fn kubeconfig(&self, token: &str) -> String {
        let server = format!("https://127.0.0.1:{}", self.port);
        kubeconfig(
            &json!({"server": server, "certificate-authority": self.state.path("apiserver.crt")}),
            token,
        )
    }

    /// Runs `script` as the cluster's administrator.
    pub fn sh(&self, script: &str) -> Finished {
        self.pipe(script, "")
    }

    pub fn pipe(&self, script: &str, stdin: &str) -> Finished {
        run(
            self.folder
                .shell(script)
                .env("KUBECONFIG", self.state.path("kubeconfig")),
            stdin,
        )
    }

    /// What `kubectl get ARGUMENTS` finds.
    pub fn get(&self, arguments: &str) -> Value {
        serde_json::from_str(
            &self
                .sh(&format!("kubectl get -o json {arguments}"))
                .succeeds(),
        )
        .unwrap()
    }

    pub fn list(&self, arguments: &str) -> Vec<Value> {
        self.get(arguments)["items"].as_array().unwrap().clone()
    }

    /// Waits until `count` Pods have exactly `annotations`.
    #[track_caller]
    pub fn await_pods(&self, arguments: &str, count: usize, annotations: &Value) {
        eventually(|| {
            let pods = self.list(&format!("pods {arguments}"));
            let found: Vec<_> = pods
                .iter()
                .map(|pod| &pod["metadata"]["annotations"])
                .collect();
            let matching = found.iter().filter(|found| **found == annotations).count();
            if matching == count {
                Ok(())
            } else {
                Err(json!(found).to_string())
            }
        });
    }

    /// How many ReplicaSets a Deployment has, once its controller has seen its latest change.
    pub fn replica_sets(&self, namespace: &str, deployment: &str) -> usize {
        eventually(|| {
            let live = self.get(&format!("-n {namespace} deployment {deployment}"));
            let is_settled = live["status"]["observedGeneration"] == live["metadata"]["generation"];
            if is_settled {
                Ok(())
            } else {
                Err(live.to_string())
            }
        });
        let all = self.list(&format!("-n {namespace} replicasets"));
        all.iter()
            .filter(|set| set["metadata"]["ownerReferences"][0]["name"] == deployment)
            .count()
    }
}
