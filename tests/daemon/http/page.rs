//! The files of the web page, and their headers.

use std::fs;
use std::path::{Path, PathBuf};

use http::Request;

use super::{failure, open};
use crate::client::*;
use crate::http_client::Protocol::{Http1, Http2};
use crate::process::Daemon;

fn files_in(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| files_in(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.into()],
    }
}

#[tokio::test]
async fn every_file_of_the_page_is_served_under_a_strict_policy() {
    let daemon = Daemon::start(&[]);
    let mut client = open(&daemon, Http1).await;
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/server/web/page");
    let url = |file: &Path| format!("/{}", file.strip_prefix(&folder).unwrap().display());
    let files = files_in(&folder).into_iter().map(|file| (url(&file), file));
    for (url, file) in files.chain([("/?a=b".into(), folder.join("index.html"))]) {
        let reply = client.get(&url).await;
        let content_type = match file.extension().and_then(|it| it.to_str()) {
            Some("html") => "text/html",
            Some("js") => "text/javascript",
            Some("css") => "text/css",
            Some("svg") => "image/svg+xml",
            _ => "",
        };
        assert!(reply.header("content-type").unwrap().starts_with(content_type), "{url}");
        let policy = reply.header("content-security-policy").unwrap();
        for rule in ["default-src 'self';", "img-src 'self' data:;", "frame-ancestors 'none'"] {
            assert!(policy.contains(rule) && !policy.contains("unsafe"), "{policy}");
        }
        assert_eq!(reply.header("x-content-type-options"), Some("nosniff"));
        assert_eq!(reply.header("referrer-policy"), Some("no-referrer"));
        assert_eq!(reply.bytes().await, fs::read(file).unwrap(), "{url}");
    }
    for path in ["/none.js", "/../mod.rs", "/%2e%2e/mod.rs", "/%ff", "/."] {
        failure(client.get(path).await, 404, "not_found").await;
    }
    let head = open(&daemon, Http2).await.send(Request::head("/"), "").await;
    let length = fs::metadata(folder.join("index.html")).unwrap().len().to_string();
    assert_eq!(head.header("content-length"), Some(&*length));
    let line = format!("the web page is at {}/", daemon.url());
    eventually(async || daemon.log().contains(&line).then_some(())).await;
}
