//! Who may connect, and how.

use std::fs;

use tempfile::TempDir;
use tonic::{Code, Request};

use crate::bad_input::{call, methods};
use crate::client::*;
use crate::process::{BINARY, Daemon, Setup, command};

const TOKEN: &str = "open-sesame";

#[tokio::test]
async fn every_method_needs_the_token_and_no_log_shows_it() {
    let mut daemon = Setup::new(&["--log", "trace"]).env("SLIDED_TOKEN", TOKEN).start();
    let channel = channel(&daemon).await;
    let with = |header: Option<&str>| {
        let mut request = Request::new(Vec::new());
        if let Some(header) = header {
            request.metadata_mut().insert("authorization", header.parse().unwrap());
        }
        request
    };
    assert!(methods().len() >= 15);
    for method in methods() {
        for wrong in [
            None,
            Some("Bearer "),
            Some("Bearer open-sesam"),
            Some(TOKEN),
            Some("Basic open-sesame"),
        ] {
            refused(call(&channel, &method, with(wrong)).await, Code::Unauthenticated, "BAD_TOKEN");
        }
        let admitted = call(&channel, &method, with(Some("Bearer open-sesame"))).await;
        assert_ne!(admitted.map_err(|status| status.code()), Err(Code::Unauthenticated));
    }
    drop(channel);
    daemon.kill();
    assert!(daemon.log().contains("TRACE") && !daemon.log().contains("sesam"));
}

#[test]
fn the_command_line_speaks_tls_and_sends_its_token() {
    let folder = TempDir::new().unwrap();
    let file = |name: &str, content: String| {
        fs::write(folder.path().join(name), content).unwrap();
        folder.path().join(name).to_str().unwrap().to_owned()
    };
    let identity = || rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    let ours = identity();
    let (cert, key) =
        (file("cert", ours.cert.pem()), file("key", ours.signing_key.serialize_pem()));
    let (token, stranger) =
        (file("token", format!("{TOKEN}\n")), file("stranger", identity().cert.pem()));
    let daemon = Daemon::start(&["--tls-cert", &cert, "--tls-key", &key, "--token-file", &token]);
    assert!(daemon.url().starts_with("https://"));

    let solve = |server: &str, flags: &[&str]| {
        let output = command(BINARY)
            .args(["solve", "1 2/0 3", "--server", server])
            .args(flags)
            .output()
            .unwrap();
        (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
    };
    let solved = solve(daemon.url(), &["--tls-ca", &cert, "--token-file", &token]);
    assert_eq!(solved, (0, "MOVE 0: [1,1] -> [1,0]\n".to_owned()));
    assert_eq!(solve(daemon.url(), &["--tls-ca", &cert]).0, 1);
    assert_eq!(solve(daemon.url(), &["--tls-ca", &stranger, "--token-file", &token]).0, 1);
    assert_eq!(solve(daemon.address(), &["--token-file", &token]).0, 1);
}

#[test]
fn listening_beyond_loopback_needs_tls_and_a_token() {
    let exposed = || Setup::new(&["--listen", "0.0.0.0:0"]);
    assert!(exposed().refusal().contains("--insecure"));
    assert!(exposed().env("SLIDED_TOKEN", TOKEN).refusal().contains("--insecure"));
    assert!(exposed().env("SLIDED_INSECURE", "false").refusal().contains("--insecure"));
    assert!(Setup::new(&[]).env("SLIDED_TOKEN", " ").refusal().contains("SLIDED_TOKEN"));
}

#[tokio::test]
async fn a_path_in_a_request_is_only_text() {
    let daemon = Daemon::start(&[]);
    let (client, file) = (connect(&daemon).await, daemon.data_dir().join("board.txt"));
    let puzzle =
        "Puzzle NToTheKPuzzle(M) = { StartState = [[1,2],[0,3]] GoalState = [[1,2],[3,0]] }";
    let solved = client.solve(order(text(&format!("OutFile = {file:?}\n{puzzle}\nRun")))).await;
    assert!(solved.optimum() == 1 && !solved.accepted.notes.is_empty() && !file.exists());

    fs::write(&file, "1 2/0 3").unwrap();
    refused(
        client.submit(order(text(file.to_str().unwrap()))).await,
        Code::InvalidArgument,
        "INVALID_INPUT",
    );
}
