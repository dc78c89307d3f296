//! Gives the manual's CronJobs and `kubectl` commands to a real Kubernetes API server on loopback.
//! It has no nodes, so it validates and admits, and no pod ever runs.

use anyhow::{Context, Result, ensure};

use super::page::Page;
use crate::{
    scratch::{self, Scratch},
    server::{Server, free_port, program},
    workspace,
};

pub const MANIFEST: &str = "docs/containers/cronjobs.yaml";
const TOKEN: &str = "for-this-run-only";

/// Each must be refused, with these words.
const SPOILED: [(&str, &str, &str); 4] = [
    ("concurrencyPolicy:", "concurencyPolicy:", "unknown field"),
    ("readOnlyRootFilesystem:", "readonlyRootFilesystem:", "unknown field"),
    ("Policy: Forbid", "Policy: Forbidden", "Unsupported value"),
    ("allowPrivilegeEscalation: false", "allowPrivilegeEscalation: true", "violate PodSecurity"),
];

pub fn run(install: bool) -> Result<()> {
    let folder = workspace::target()?.join("kubernetes");
    let find = |package, name| program(&folder, package, name, install);
    let (etcd, kubectl) = (find("etcd", "etcd")?, find("kubernetes-client", "kubectl")?);
    let apiserver = find("kubernetes-server", "kube-apiserver")?;
    let scratch = Scratch::new("kubernetes/run", &folder)?;

    let (store, peer, api) = (free_port()?, free_port()?, free_port()?);
    let mut command = scratch.sealed(etcd);
    for (flag, port) in
        [("listen-client", store), ("advertise-client", store), ("listen-peer", peer)]
    {
        command.arg(format!("--{flag}-urls=http://127.0.0.1:{port}"));
    }
    let store = Server::start(command, store, scratch.path("etcd.log"))?;

    let mut key = scratch.sealed("openssl");
    key.args(["genrsa", "-out", "accounts.key", "2048"]);
    scratch::stdout(key)?;
    scratch.write("tokens.csv", format!("{TOKEN},operator,1,system:masters\n"))?;
    let mut command = scratch.sealed(apiserver);
    command.args([format!("--etcd-servers={}", store.url), format!("--secure-port={api}")]).args([
        "--bind-address=127.0.0.1",
        "--advertise-address=127.0.0.1",
        "--endpoint-reconciler-type=none",
        "--cert-dir=certificates",
        "--token-auth-file=tokens.csv",
        "--service-account-issuer=siblings",
        "--service-account-key-file=accounts.key",
        "--service-account-signing-key-file=accounts.key",
    ]);
    let mut server = Server::start(command, api, scratch.path("kube-apiserver.log"))?;
    scratch.write("user/.kube/config", kubeconfig(api))?;

    let shell = |line: &str| -> Result<String> {
        let mut shell = scratch.sealed("sh");
        let strict = "kubectl() { \"$0\" --warnings-as-errors \"$@\"; }";
        shell.arg("-c").arg(format!("{strict}; {line}")).arg(&kubectl);
        scratch::stdout(shell)
    };
    server.wait_until(|| shell("kubectl get --raw /readyz && kubectl get ns default").is_ok())?;
    print!("{}", shell("kubectl version")?);
    shell("kubectl label ns default pod-security.kubernetes.io/warn=restricted")?;

    let manifest = workspace::read(&workspace::root().join(MANIFEST))?;
    let validate = |text: &str| {
        scratch.write(MANIFEST, text)?;
        shell(&format!("kubectl apply --dry-run=server --validate=strict -f {MANIFEST}"))
    };
    for (sound, spoiled, words) in SPOILED {
        let refusal = validate(&manifest.replacen(sound, spoiled, 1)).err();
        let refusal = refusal.with_context(|| format!("`{spoiled}` was accepted"))?;
        ensure!(refusal.to_string().contains(words), "`{spoiled}`: {refusal}");
        println!("refused `{spoiled}`: {words}");
    }
    print!("{}", validate(&manifest)?);

    for file in ["write-key", "read-key", "known_hosts", "xpost.env"] {
        scratch.write(file, "NAME=value\n")?;
    }
    let needs_a_pod = |line: &str| line.contains("kubectl exec") || line.contains("kubectl wait");
    let page = Page::read("docs/containers.md")?;
    for line in page.commands() {
        if line.starts_with("kubectl") && !needs_a_pod(&line) {
            print!("{}", shell(&line).context(page.path.clone())?);
        }
    }
    Ok(())
}

fn kubeconfig(port: u16) -> String {
    let cluster = serde_json::json!({
        "server": format!("https://127.0.0.1:{port}"),
        "certificate-authority": "../../certificates/apiserver.crt",
    });
    let config = serde_json::json!({
        "apiVersion": "v1", "kind": "Config", "current-context": "here",
        "clusters": [{"name": "here", "cluster": cluster}],
        "users": [{"name": "here", "user": {"token": TOKEN}}],
        "contexts": [{"name": "here", "context": {"cluster": "here", "user": "here"}}],
    });
    config.to_string()
}
