//! TLS and mutual TLS, from both ends of the binary.

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use tempfile::TempDir;

use super::{Run, Served, eggladder_in};

/// `ca.pem`, which signed `server` and `client`, and `other.pem`, which signed `stranger`.
fn certificates() -> TempDir {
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
