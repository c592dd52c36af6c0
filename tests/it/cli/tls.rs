//! TLS and mutual TLS, from both ends of the binary.

use std::io::{BufRead, BufReader};

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustix::process::Signal;
use tempfile::TempDir;

use super::{Run, Served, eggladder, eggladder_in};
use crate::support::eventually;

/// `ca.pem`, which signed `server` and `client`, and `other.pem`, which signed `stranger`.
pub(super) fn certificates() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let save = |name: String, pem: String| std::fs::write(folder.path().join(name), pem).unwrap();
    for (authority, leaves) in [("ca", &["server", "client"][..]), ("other", &["stranger"])] {
        let mut params = CertificateParams::default();
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params.distinguished_name.push(DnType::CommonName, authority);
        let issuer = CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap();
        save(format!("{authority}.pem"), issuer.pem());
        for leaf in leaves {
            let key = KeyPair::generate().unwrap();
            let params =
                CertificateParams::new(["127.0.0.1".into(), "eggladder.test".into()]).unwrap();
            save(format!("{leaf}.pem"), params.signed_by(&key, &issuer).unwrap().pem());
            save(format!("{leaf}.key"), key.serialize_pem());
        }
    }
    folder
}

const SERVE: &str = "serve --tls-cert server.pem --tls-key server.key";

#[test]
fn a_client_checks_the_server() {
    let folder = certificates();
    let server = Served::start(&mut eggladder_in(&folder, SERVE));
    let health = |flags: &str| {
        Run::of(
            &mut eggladder_in(&folder, &format!("health --server {} {flags}", server.address)),
            "",
        )
    };
    assert_eq!(health("--tls-ca ca.pem").ok(), "SERVING\n");
    assert_eq!(health("--tls-ca ca.pem --tls-server-name eggladder.test").ok(), "SERVING\n");
    health("--tls-ca ca.pem --tls-server-name wrong.test").fails(1, "certificate");
    health("--tls-ca other.pem").fails(1, "certificate");
    health("").fails(1, "error");
}

#[test]
fn mutual_tls_lets_in_only_the_authoritys_clients() {
    let folder = certificates();
    let server =
        Served::start(&mut eggladder_in(&folder, &format!("{SERVE} --tls-client-ca ca.pem")));
    let eggs = |flags: &str| {
        Run::of(
            &mut eggladder_in(
                &folder,
                &format!("eggs 2 10 --server https://{} --tls-ca ca.pem {flags}", server.address),
            ),
            "",
        )
    };
    assert!(eggs("--tls-cert client.pem --tls-key client.key").ok().contains("4 drops"));
    eggs("").fails(1, "CertificateRequired");
    eggs("--tls-cert stranger.pem --tls-key stranger.key").fails(1, "UnknownCA");
}

#[test]
fn a_bad_file_is_a_clear_error_at_start() {
    let folder = certificates();
    for (flags, words) in [
        ("--tls-cert server.pem --tls-key absent.key", "TLS key absent.key: No such file"),
        (
            "--tls-cert server.pem --tls-key server.pem",
            "TLS key server.pem: it holds no unencrypted private key",
        ),
        (
            "--tls-cert server.pem --tls-key client.key",
            "TLS key client.key: it does not fit the certificate server.pem",
        ),
        (
            "--tls-cert server.key --tls-key server.key",
            "TLS certificate server.key: it holds no certificate",
        ),
        (
            "--tls-cert server.pem --tls-key server.key --tls-client-ca client.key",
            "TLS client CA client.key",
        ),
        ("--tls-client-ca ca.pem", "--tls-cert"),
    ] {
        Run::of(&mut eggladder_in(&folder, &format!("serve --listen 127.0.0.1:0 {flags}")), "")
            .fails(2, words);
    }
}

#[tokio::test]
async fn renewed_files_are_picked_up_and_bad_ones_are_not() {
    let folder = certificates();
    let mut server = Served::start(&mut eggladder_in(&folder, SERVE));
    let mut log = BufReader::new(server.child.as_mut().unwrap().stderr.take().unwrap()).lines();
    let mut until_logged = |words: &str| assert!(log.any(|line| line.unwrap().contains(words)));
    let is_signed_by = |authority: &str| {
        let health = format!("health --server {} --tls-ca {authority}.pem", server.address);
        Run::of(&mut eggladder_in(&folder, &health), "").code == Some(0)
    };
    let replace = |name: &str, by: &str| {
        std::fs::rename(folder.path().join(by), folder.path().join(name)).unwrap()
    };

    server.signal(Signal::HUP);
    until_logged("reloaded the TLS files");
    replace("server.pem", "stranger.pem");
    server.signal(Signal::HUP);
    until_logged("it does not fit the certificate");
    assert!(is_signed_by("ca"));

    replace("server.key", "stranger.key");
    eventually("the new certificate is served", async || is_signed_by("other")).await;
}

#[test]
fn an_endless_file_is_refused() {
    let folder = certificates();
    for args in [
        "serve --tls-cert /dev/zero --tls-key server.key",
        "serve --tls-cert server.pem --tls-key /dev/zero",
        "health --server 127.0.0.1:1 --tls-ca /dev/zero",
    ] {
        Run::of(&mut eggladder_in(&folder, args), "").fails(2, "at most 4 MiB");
    }
}

#[tokio::test]
async fn a_local_check_follows_the_listeners_and_needs_no_certificate() {
    let folder = certificates();
    let flags = "--tls-client-ca ca.pem --metrics-listen 127.0.0.1:0 --drain-delay 3600";
    let secure = Served::start(&mut eggladder_in(&folder, &format!("{SERVE} {flags}")));
    let plain = Served::start(&mut eggladder("serve"));
    let check = |variable: &str, port: u16| {
        Run::of(eggladder("health --local").env(variable, format!("0.0.0.0:{port}")), "")
    };
    assert_eq!(check("EGGLADDER_LISTEN", plain.address.port()).ok(), "SERVING\n");
    let probe = || check("EGGLADDER_METRICS_LISTEN", secure.metrics.unwrap().port());
    assert_eq!(probe().ok(), "SERVING\n");
    secure.signal(Signal::TERM);
    eventually("NOT_SERVING", async || probe().err.contains("NOT_SERVING")).await;
}
