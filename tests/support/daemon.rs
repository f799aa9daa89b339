//! The real binary, serving on loopback.

#![allow(dead_code, reason = "each test program uses its own part")]

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_slided");

/// Far longer than anything should take, even on a busy machine.
pub const PATIENCE: Duration = Duration::from_secs(120);

/// A `slided serve` with a data folder of its own. It is killed when dropped.
pub struct Daemon {
    setup: Setup,
    process: Process,
}

/// How to start a daemon.
pub struct Setup {
    binary: PathBuf,
    ulimit: Option<String>,
    flags: Vec<String>,
    variables: Vec<(String, String)>,
    data: TempDir,
}

struct Process {
    child: Child,
    url: String,
    metrics_address: String,
    log: Arc<Mutex<String>>,
    logger: Option<JoinHandle<()>>,
}

impl Setup {
    /// Two threads and the tests' shared table cache, unless `flags` say otherwise.
    pub fn new(flags: &[&str]) -> Self {
        let tables = Path::new(env!("CARGO_TARGET_TMPDIR")).join("tables");
        let flags = flags.iter().map(ToString::to_string).collect();
        let data = TempDir::new().unwrap();
        Self { binary: BINARY.into(), ulimit: None, flags, variables: Vec::new(), data }
            .env("SLIDED_CACHE_DIR", tables.to_str().unwrap())
            .env("SLIDED_THREADS", "2")
    }

    pub fn binary(self, binary: &Path) -> Self {
        Self { binary: binary.into(), ..self }
    }

    /// Starts the daemon under the shell's `ulimit` with these options, such as `-n 256`.
    pub fn ulimit(self, options: &str) -> Self {
        Self { ulimit: Some(options.into()), ..self }
    }

    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.variables.push((name.into(), value.into()));
        self
    }

    pub fn data_dir(&self) -> &Path {
        self.data.path()
    }

    pub fn start(self) -> Daemon {
        let process = self.spawn("127.0.0.1:0").unwrap_or_else(|log| panic!("no daemon: {log}"));
        Daemon { setup: self, process }
    }

    /// What a daemon that must not start has to say.
    pub fn refusal(self) -> String {
        let Err(log) = self.spawn("127.0.0.1:0") else { panic!("the daemon has started") };
        log
    }

    fn spawn(&self, address: &str) -> Result<Process, String> {
        let mut daemon = command(&self.binary);
        if let Some(options) = &self.ulimit {
            daemon = command("sh");
            daemon.args(["-c", &format!(r#"ulimit {options} && exec "$0" "$@""#)]);
            daemon.arg(&self.binary);
        }
        let mut child = daemon
            .arg("serve")
            .args(&self.flags)
            .env("SLIDED_LISTEN", address)
            .env("SLIDED_METRICS_LISTEN", "127.0.0.1:0")
            .env("SLIDED_DATA_DIR", self.data_dir())
            .envs(self.variables.iter().cloned())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let (log, stderr) = (Arc::<Mutex<String>>::default(), child.stderr.take().unwrap());
        let lines = BufReader::new(stderr).lines().map_while(Result::ok);
        let written = log.clone();
        let logger = thread::spawn(move || {
            lines.for_each(|line| *written.lock().unwrap() += &(line + "\n"));
        });
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map_while(Result::ok);
        let (Some(listening), Some(metrics)) = (lines.next(), lines.next()) else {
            assert!(!child.wait().unwrap().success());
            logger.join().unwrap();
            return Err(log.lock().unwrap().clone());
        };
        let url = listening.strip_prefix("listening on ").unwrap().to_owned();
        let metrics_address = metrics.split('/').nth(2).unwrap().to_owned();
        Ok(Process { child, url, metrics_address, log, logger: Some(logger) })
    }
}

impl Daemon {
    pub fn start(flags: &[&str]) -> Self {
        Setup::new(flags).start()
    }

    pub fn url(&self) -> &str {
        &self.process.url
    }

    /// `127.0.0.1:PORT`
    pub fn address(&self) -> &str {
        self.url().split_once("://").unwrap().1
    }

    pub fn metrics_address(&self) -> &str {
        &self.process.metrics_address
    }

    pub fn data_dir(&self) -> &Path {
        self.setup.data_dir()
    }

    pub fn pid(&self) -> Pid {
        Pid::from_child(&self.process.child)
    }

    /// What it has written on stderr; complete once it has exited.
    pub fn log(&self) -> String {
        self.process.log.lock().unwrap().clone()
    }

    /// `kill -9`
    pub fn kill(&mut self) {
        self.process.child.kill().unwrap();
        self.wait();
    }

    /// Sends SIGTERM, and waits for the exit.
    pub fn terminate(&mut self) -> ExitStatus {
        kill_process(self.pid(), Signal::TERM).unwrap();
        self.wait()
    }

    /// Kills it if it still runs, and starts it again on the same port and data.
    pub fn restart(&mut self) {
        self.kill();
        self.process = self.setup.spawn(self.address()).unwrap();
    }

    /// A metric's value, by its name and labels as the page writes them; 0 if it is not there.
    pub fn metric(&self, name: &str) -> f64 {
        let mut socket = TcpStream::connect(&self.process.metrics_address).unwrap();
        socket.write_all(b"GET /metrics HTTP/1.0\r\n\r\n").unwrap();
        let mut page = String::new();
        socket.read_to_string(&mut page).unwrap();
        assert!(page.ends_with("# EOF\n"), "{page}");
        let value = page.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(' '));
        value.map_or(0.0, |value| value.parse().unwrap())
    }

    pub fn cpu_time(&self) -> Duration {
        cpu_time(self.process.child.id())
    }

    pub fn resident_bytes(&self) -> u64 {
        measure(self.process.child.id(), sysinfo::Process::memory)
    }

    /// The most memory that has ever been resident. Only Linux keeps that figure.
    pub fn peak_bytes(&self) -> u64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.process.child.id()));
        let Ok(status) = status else { return self.resident_bytes() };
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
        peak.trim_end_matches("kB").trim().parse::<u64>().unwrap() << 10
    }

    fn wait(&mut self) -> ExitStatus {
        let began = Instant::now();
        loop {
            if let Some(status) = self.process.child.try_wait().unwrap() {
                self.process.logger.take().map(JoinHandle::join);
                return status;
            }
            assert!(began.elapsed() < PATIENCE, "the daemon does not exit");
            thread::sleep(Duration::from_millis(2));
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
        if thread::panicking() {
            eprintln!("the daemon's log:\n{}", self.log.lock().unwrap());
        }
    }
}

/// The binary, without the `SLIDED_` variables of whoever runs the tests.
pub fn command(binary: impl AsRef<Path>) -> Command {
    let mut command = Command::new(binary.as_ref());
    for (name, _) in std::env::vars_os() {
        if name.as_encoded_bytes().starts_with(b"SLIDED_") {
            command.env_remove(name);
        }
    }
    command
}

pub fn cpu_time(pid: u32) -> Duration {
    Duration::from_millis(measure(pid, sysinfo::Process::accumulated_cpu_time))
}

fn measure(pid: u32, measure: fn(&sysinfo::Process) -> u64) -> u64 {
    let (mut system, pid) = (System::new().unwrap(), sysinfo::Pid::from_u32(pid));
    let wanted = ProcessRefreshKind::nothing().with_cpu().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), true, wanted);
    measure(system.process(pid).unwrap())
}
