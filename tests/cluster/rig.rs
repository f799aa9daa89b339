//! A real broker and real workers, on loopback.

#![allow(dead_code, reason = "the benchmark uses its own part")]

use std::fs;
use std::net::TcpListener;
use std::path::Path;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use tempfile::{NamedTempFile, TempDir};

use super::process::{PATIENCE, command, cpu_time};

/// A process whose stderr is kept. It is killed when dropped.
pub struct Logged {
    child: Child,
    log: NamedTempFile,
}

impl Logged {
    pub fn spawn(command: &mut Command) -> Self {
        let log = NamedTempFile::new().unwrap();
        let child = command.stderr(log.reopen().unwrap()).spawn();
        Self { child: child.unwrap_or_else(|error| panic!("{command:?}: {error}")), log }
    }

    /// The lines that are complete.
    pub fn log(&self) -> String {
        let mut log = fs::read_to_string(self.log.path()).unwrap();
        log.truncate(log.rfind('\n').map_or(0, |end| end + 1));
        log
    }

    pub fn wait_for(&self, words: &str) {
        let began = Instant::now();
        while !self.log().contains(words) {
            assert!(began.elapsed() < PATIENCE, "no {words:?}");
            std::thread::sleep(Duration::from_millis(10));
        }
    }

    /// `kill -9`
    pub fn kill(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }

    /// Sends SIGTERM, and says whether it exits with success.
    pub fn terminate(&mut self) -> bool {
        kill_process(Pid::from_child(&self.child), Signal::TERM).unwrap();
        self.child.wait().unwrap().success()
    }

    pub fn cpu_time(&self) -> Duration {
        cpu_time(self.child.id())
    }

    /// A worker's reports that the daemon has accepted: their nodes, and the seconds they took.
    pub fn accepted(&self) -> (u64, f64) {
        let log = self.log();
        let lines = log.lines().map(|line| line.parse::<Value>().unwrap()["fields"].take());
        let reports: Vec<_> = lines.filter(|it| it["accepted"] == true).collect();
        let nodes = reports.iter().map(|it| it["nodes"].as_u64().unwrap()).sum();
        (nodes, reports.iter().map(|it| it["seconds"].as_f64().unwrap()).sum())
    }
}

impl Drop for Logged {
    fn drop(&mut self) {
        self.kill();
        if std::thread::panicking() {
            let log = self.log();
            eprintln!(
                "a log ends:\n{}",
                &log[log.ceil_char_boundary(log.len().saturating_sub(1500))..]
            );
        }
    }
}

/// A `slided worker` of one thread.
pub fn worker(binary: &Path) -> Command {
    let mut worker = command(binary);
    worker.args(["worker", "--threads=1", "--log=slided=debug", "--log-format=json"]);
    worker
}

pub struct Broker {
    process: Logged,
    pub port: String,
    _storage: TempDir,
}

impl Broker {
    pub fn start(flags: &[&str]) -> Self {
        Self::on_port("-1", flags)
    }

    /// The nodes of one clustered broker, once they have elected a leader. Node i is named `i`.
    pub fn start_cluster(nodes: usize) -> Vec<Self> {
        // JetStream wants its routes in advance. The listeners keep the ports apart until then.
        let listeners: Vec<_> =
            (0..nodes).map(|_| TcpListener::bind("127.0.0.1:0").unwrap()).collect();
        let url = |listener: &TcpListener| format!("nats://{}", listener.local_addr().unwrap());
        let urls: Vec<_> = listeners.iter().map(url).collect();
        let routes = urls.join(",");
        drop(listeners);
        let start = |(name, url): (usize, &String)| {
            let name = name.to_string();
            Self::start(&[
                "-n",
                &name,
                "--cluster_name",
                "test",
                "--cluster",
                url,
                "--routes",
                &routes,
            ])
        };
        let nodes: Vec<_> = urls.iter().enumerate().map(start).collect();
        nodes.iter().for_each(|node| node.process.wait_for("metadata leader"));
        nodes
    }

    pub fn url(&self) -> String {
        format!("nats://127.0.0.1:{}", self.port)
    }

    pub fn kill(&mut self) {
        self.process.kill();
    }

    /// Kills it if it still runs, and starts one that knows nothing on the same port.
    pub fn replace(&mut self) {
        self.kill();
        *self = Self::on_port(&self.port, &[]);
    }

    fn on_port(port: &str, flags: &[&str]) -> Self {
        // Debian puts it where only root's path looks.
        let debian = Some("/usr/sbin/nats-server").filter(|path| Path::new(path).exists());
        let (mut server, storage) =
            (Command::new(debian.unwrap_or("nats-server")), TempDir::new().unwrap());
        server.args(["-js", "-a", "127.0.0.1", "-p", port, "-sd"]).arg(storage.path());
        let process = Logged::spawn(server.args(flags));
        process.wait_for("Server is ready");
        let log = process.log();
        let (_, rest) = log.split_once("client connections on 127.0.0.1:").unwrap();
        Self { port: rest.lines().next().unwrap().to_owned(), process, _storage: storage }
    }
}
