//! `slided serve`: the daemon.

use std::fs;
use std::io::{self, IsTerminal, Write};
use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, ensure};
use bytesize::ByteSize;
use tokio::net::TcpListener;
use tokio::runtime::Builder;
use tonic::transport::Identity;
use tracing::{error, info, warn};
use tracing_subscriber::EnvFilter;

use super::connect::EngineArgs;
use crate::server::grpc::{Access, Daemon, Token};
use crate::server::jobs::Jobs;
use crate::server::jobs::limits::DEFAULT_MAX_JOBS;
use crate::server::limits::{BLOCKING_THREADS, DEFAULT_LISTEN};
use crate::server::store::Store;
use crate::server::store::limits::DEFAULT_RETENTION;

const EXAMPLES: &str = "\
Examples:
  slided serve
  slided serve --listen 0.0.0.0:50051 --tls-cert cert.pem --tls-key key.pem --token-file token
  slided serve --memory 4GiB --metrics-listen 127.0.0.1:9464 --log-format json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// Where to listen; port 0 picks a free one
    #[arg(long, value_name = "ADDRESS", default_value = DEFAULT_LISTEN)]
    listen: String,

    /// Where detached jobs and boards are kept [default: the user's data folder]
    #[arg(long, value_name = "DIR")]
    data_dir: Option<PathBuf>,

    #[command(flatten)]
    engine: EngineArgs,

    /// Unfinished jobs at which the queue is full
    #[arg(long, value_name = "N", default_value_t = DEFAULT_MAX_JOBS)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=1 << 24))]
    max_jobs: u32,

    /// How long results of detached jobs, and unused boards, are kept
    #[arg(long, value_name = "TIME", default_value = DEFAULT_RETENTION)]
    #[arg(value_parser = humantime::parse_duration)]
    retention: Duration,

    /// Repair a damaged store even if some of its jobs are lost without trace
    #[arg(long)]
    recover_store: bool,

    /// Serve TLS with this PEM certificate chain
    #[arg(long, value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,

    /// The certificate's PEM private key
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,

    /// Require the bearer token in this file [default: the value of SLIDED_TOKEN]
    #[arg(long, value_name = "FILE")]
    token_file: Option<PathBuf>,

    /// Listen beyond loopback even without TLS and a token
    #[arg(long)]
    insecure: bool,

    /// Serve Prometheus metrics on this address, at /metrics
    #[arg(long, value_name = "ADDRESS")]
    metrics_listen: Option<String>,

    #[cfg(feature = "cluster")]
    #[command(flatten)]
    broker: super::broker::BrokerArgs,

    #[command(flatten)]
    log: LogArgs,
}

#[derive(clap::Args)]
pub(super) struct LogArgs {
    /// What to log: a level, or a filter such as info,slided=debug
    #[arg(long, value_name = "FILTER", default_value = "info")]
    log: String,

    /// How to write the log on stderr
    #[arg(long, value_name = "FORMAT", default_value = "text")]
    log_format: LogFormat,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum LogFormat {
    Text,
    Json,
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    args.log.start()?;
    // tokio would start up to 512 threads for reads from the store, each with a stack of its own.
    let runtime =
        Builder::new_multi_thread().max_blocking_threads(BLOCKING_THREADS).enable_all().build();
    let runtime = runtime.context("cannot start the runtime")?;
    let served = runtime.block_on(serve(args));
    // Dropping the runtime would wait for any read that is stuck on the disk.
    runtime.shutdown_background();
    served
}

async fn serve(args: Args) -> anyhow::Result<()> {
    let shutdown = shutdown_signal().context("cannot listen for signals")?;
    let access = args.access()?;
    let scheme = if access.identity.is_some() { "https" } else { "http" };
    let addresses = resolve(&args.listen).await?;
    args.check_exposure(&addresses, &access)?;

    let data_dir = args.data_dir()?;
    if args.recover_store {
        Store::recover(&data_dir)?;
    }
    let store = Store::open(&data_dir, args.retention)?;
    let engine = args.engine.engine();
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    tokio::spawn(super::allocator::trim_periodically(engine.memory().clone()));
    let (threads, memory) = (engine.threads(), ByteSize(engine.memory().limit()));
    let jobs = Jobs::new(engine, Some(store.clone()), args.max_jobs as usize);
    #[cfg(feature = "cluster")]
    let jobs = match args.broker.connect().await? {
        Some(broker) => jobs.with_remote(crate::server::cluster::Coordinator::new(broker)),
        None => jobs,
    };
    let daemon = Daemon::new(jobs, store, access)?;

    let listener = bind(&addresses, "--listen").await?;
    let metrics = match &args.metrics_listen {
        Some(address) => Some(bind(&resolve(address).await?, "--metrics-listen").await?),
        None => None,
    };
    let address = listener.local_addr()?;
    info!(%address, threads, %memory, data_dir = %data_dir.display(), "starting");
    // For scripts that asked for port 0. A closed stdout is no reason not to serve.
    _ = writeln!(io::stdout(), "listening on {scheme}://{address}");
    if let Some(metrics) = &metrics {
        _ = writeln!(io::stdout(), "metrics on http://{}/metrics", metrics.local_addr()?);
    }
    daemon.run(listener, metrics, shutdown).await
}

impl Args {
    fn access(&self) -> anyhow::Result<Access> {
        let read = |file: &PathBuf| {
            fs::read(file).with_context(|| format!("cannot read {}", file.display()))
        };
        let identity = match (&self.tls_cert, &self.tls_key) {
            (Some(cert), Some(key)) => Some(Identity::from_pem(read(cert)?, read(key)?)),
            _ => None,
        };
        Ok(Access { identity, token: Token::load(self.token_file.as_deref())? })
    }

    fn check_exposure(&self, addresses: &[SocketAddr], access: &Access) -> anyhow::Result<()> {
        let is_local = addresses.iter().all(|address| address.ip().to_canonical().is_loopback());
        if is_local || (access.identity.is_some() && access.token.is_some()) {
            return Ok(());
        }
        ensure!(
            self.insecure,
            "{} is beyond loopback: give both TLS (--tls-cert, --tls-key) and a token \
             (--token-file or SLIDED_TOKEN), or else --insecure",
            self.listen
        );
        warn!("listening beyond loopback without both TLS and a token");
        Ok(())
    }

    fn data_dir(&self) -> anyhow::Result<PathBuf> {
        let default = || Some(dirs::data_local_dir()?.join("slided"));
        self.data_dir
            .clone()
            .or_else(default)
            .context("this user has no data folder: give --data-dir")
    }
}

async fn resolve(address: &str) -> anyhow::Result<Vec<SocketAddr>> {
    let found = tokio::net::lookup_host(address).await;
    Ok(found
        .with_context(|| format!("{address:?} is not an address such as {DEFAULT_LISTEN}"))?
        .collect())
}

async fn bind(addresses: &[SocketAddr], flag: &str) -> anyhow::Result<TcpListener> {
    let listener = TcpListener::bind(addresses).await;
    listener.with_context(|| {
        let addresses = itertools::join(addresses, " or ");
        format!("cannot listen on {addresses} (stop what uses it, or give {flag} another address)")
    })
}

impl LogArgs {
    pub fn start(&self) -> anyhow::Result<()> {
        let filter = EnvFilter::try_new(&self.log).context("--log is not a level or a filter")?;
        let log = tracing_subscriber::fmt().with_env_filter(filter).with_writer(io::stderr);
        // Otherwise a closed stderr would make the logger itself panic.
        let log = log.log_internal_errors(false);
        match self.log_format {
            LogFormat::Text => log.with_ansi(io::stderr().is_terminal()).init(),
            LogFormat::Json => log.json().init(),
        }
        std::panic::set_hook(Box::new(|panic| error!(panic = ?panic.to_string(), "a fault")));
        Ok(())
    }
}

/// Installs the handlers at once, so that a signal during start-up leads to a clean shutdown.
#[cfg(unix)]
pub(super) fn shutdown_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    const SIGXFSZ: i32 = 25;
    // With a handler, a write beyond `ulimit -f` returns an error instead of killing the process.
    drop(signal(SignalKind::from_raw(SIGXFSZ))?);
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(not(unix))]
pub(super) fn shutdown_signal() -> io::Result<impl Future<Output = ()>> {
    Ok(async { _ = tokio::signal::ctrl_c().await })
}
