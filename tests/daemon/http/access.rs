//! Who may call over HTTP: the token, origins, hosts and TLS.

use std::fs;
use std::sync::Arc;

use http::Request;
use tokio_rustls::TlsConnector;
use tokio_rustls::rustls::{ClientConfig, RootCertStore};

use super::{easy, failure, open};
use crate::bad_input::methods;
use crate::http_client::Protocol::{Http1, Http2};
use crate::http_client::{HttpClient, rpc, rpc_as};
use crate::process::{Daemon, Setup};
use crate::transport::framed;

#[tokio::test]
async fn every_method_needs_the_token_and_the_page_does_not() {
    let mut daemon = Setup::new(&["--log", "trace"]).env("SLIDED_TOKEN", "open-sesame").start();
    let mut client = open(&daemon, Http1).await;
    for method in methods() {
        let with = |token| rpc(&method).header("authorization", format!("Bearer {token}"));
        for request in [rpc(&method), with("guess")] {
            failure(client.send(request, "not even JSON").await, 401, "unauthenticated").await;
        }
        let web = client.send(rpc_as(&method, "application/grpc-web"), framed(false, b"")).await;
        assert_eq!(web.header("grpc-status"), Some("16"));
        let admitted = client.send(with("open-sesame"), "{}").await;
        assert_ne!(admitted.status(), 401);
        let reply = String::from_utf8(admitted.bytes().await).unwrap();
        assert!(!reply.contains("unimplemented") && !reply.contains("internal"), "{reply}");
    }
    assert_eq!(client.get("/").await.status(), 200);
    daemon.kill();
    assert!(daemon.log().contains("DEBUG") && !daemon.log().contains("sesam"));
}

#[tokio::test]
async fn foreign_origins_are_refused() {
    let daemon = Daemon::start(&[]);
    let longer = format!("{}.example.com", daemon.url());
    for protocol in [Http1, Http2] {
        let mut client = open(&daemon, protocol).await;
        for origin in ["https://example.com", "http://127.0.0.1:1", "null", &longer] {
            for request in [
                rpc("CancelJobs"),
                rpc_as("CancelJobs", "text/plain"),
                rpc_as("CancelJobs", "application/grpc-web"),
                rpc("CancelJobs").method("OPTIONS"),
                Request::get("/"),
            ] {
                let reply = client.send(request.header("origin", origin), "").await;
                assert_eq!(reply.header("access-control-allow-origin"), None);
                assert!(failure(reply, 403, "permission_denied").await.contains("--allow-origin"));
            }
        }
        let own = rpc("GetStatus").header("origin", daemon.url());
        let hidden =
            rpc("GetStatus").header("origin", "null").header("sec-fetch-site", "same-origin");
        for request in [own, hidden] {
            assert_eq!(client.send(request, "{}").await.json().await["threads"], 2);
        }
    }
    assert_eq!(daemon.metric(r#"slided_calls_total{method="CancelJobs",code="Ok"}"#), 0.0);
}

#[tokio::test]
async fn foreign_hosts_are_refused_except_in_plain_grpc() {
    let daemon = Daemon::start(&["--allow-host", "solver.example"]);
    for protocol in [Http1, Http2] {
        let mut client = open(&daemon, protocol).await;
        for host in ["rebound.example:50051", "localhost.example", "127.0.0.1.example"] {
            let own = rpc("GetStatus").header("origin", format!("http://{host}"));
            for request in [own, Request::get("/")] {
                let reply = client.send(request.header("host", host), "").await;
                assert!(failure(reply, 403, "permission_denied").await.contains("--allow-host"));
            }
        }
        for host in ["localhost:8080", "[::1]:1", "127.0.0.1", "Solver.example:50051"] {
            let request = rpc("GetStatus").header("origin", format!("http://{host}"));
            assert_eq!(
                client.send(request.header("host", host), "{}").await.json().await["threads"],
                2
            );
        }
        // A browser can send gRPC's content type, but not over HTTP/2 to a rebound name.
        let grpc = rpc_as("GetStatus", "application/grpc").header("host", "rebound.example");
        let reply = client.send(grpc, framed(false, b"")).await;
        assert_eq!(reply.status(), if protocol == Http2 { 200 } else { 403 });
    }
}

#[tokio::test]
async fn an_allowed_origin_gets_cors_headers() {
    let flags = ["--allow-origin", "https://A.example/", "--allow-origin", "http://b.example:3000"];
    let daemon = Daemon::start(&flags);
    let mut client = open(&daemon, Http1).await;
    for origin in ["https://a.example", "http://b.example:3000"] {
        let preflight = rpc("Hint")
            .method("OPTIONS")
            .header("origin", origin)
            .header("access-control-request-method", "POST")
            .header("access-control-request-headers", "authorization,content-type");
        let reply = client.send(preflight, "").await;
        assert_eq!(
            (reply.status(), reply.header("access-control-allow-origin")),
            (204, Some(origin))
        );
        assert_eq!(
            reply.header("access-control-allow-headers"),
            Some("authorization,content-type")
        );
        assert!(reply.header("access-control-allow-methods").unwrap().contains("POST"));

        for request in [rpc("GetStatus"), rpc("Hint"), rpc_as("Hint", "application/grpc-web")] {
            let reply = client.send(request.header("origin", origin), "").await;
            assert_eq!(reply.header("access-control-allow-origin"), Some(origin));
            assert!(reply.header("access-control-expose-headers").unwrap().contains("grpc-status"));
            assert_eq!(reply.header("vary"), Some("origin"));
            reply.bytes().await;
        }
    }
    let other = client.send(rpc("GetStatus").header("origin", "http://a.example"), "{}").await;
    failure(other, 403, "permission_denied").await;
    assert!(Setup::new(&["--allow-origin", "a.example"]).refusal().contains("https://example.com"));
}

#[tokio::test]
async fn tls_offers_both_versions() {
    let folder = tempfile::tempdir().unwrap();
    let identity = rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap();
    let [cert, key] = ["cert", "key"].map(|name| folder.path().join(name).display().to_string());
    fs::write(&cert, identity.cert.pem()).unwrap();
    fs::write(&key, identity.signing_key.serialize_pem()).unwrap();
    let daemon = Daemon::start(&["--tls-cert", &cert, "--tls-key", &key]);
    for (protocol, name) in [(Http1, "http/1.1"), (Http2, "h2")] {
        let mut roots = RootCertStore::empty();
        roots.add(identity.cert.der().clone()).unwrap();
        #[allow(deprecated, reason = "ring is the only provider in this build")]
        let mut config =
            ClientConfig::builder().with_root_certificates(roots).with_no_client_auth();
        config.alpn_protocols = vec![name.into()];
        let socket = tokio::net::TcpStream::connect(daemon.address()).await.unwrap();
        let connector = TlsConnector::from(Arc::new(config));
        let stream = connector.connect("localhost".try_into().unwrap(), socket).await.unwrap();
        let mut client = HttpClient::over(stream, "https", daemon.address(), protocol).await;
        let reply =
            client.send(rpc("Hint").header("origin", daemon.url()), easy().to_string()).await;
        assert_eq!(reply.json().await["distance"], "6");
    }
    assert!(Setup::new(&["--tls-cert", &key, "--tls-key", &cert]).refusal().contains("PEM"));
}
