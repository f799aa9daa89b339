//! `slided serve`: the daemon.

use std::fs;
use std::io::{self, IsTerminal, Write};
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, ensure};
use bytesize::ByteSize;
use tokio::net::TcpListener;
use tokio::runtime::Builder;
use tokio::sync::oneshot;
use tracing::{error, info, warn};
use tracing_subscriber::EnvFilter;

use super::connect::EngineArgs;
use crate::engine::Engine;
use crate::server::grpc::transport::Tls;
use crate::server::grpc::{Access, Daemon, Token};
use crate::server::jobs::Jobs;
use crate::server::jobs::limits::DEFAULT_MAX_JOBS;
use crate::server::limits::{BLOCKING_THREADS, DEFAULT_LISTEN};
use crate::server::store::Store;
use crate::server::store::limits::DEFAULT_RETENTION;
use crate::server::web::{HostName, Origin, Sites};

const EXAMPLES: &str = "\
Examples:
  slided serve
  slided serve --listen 0.0.0.0:50051 --tls-cert cert.pem --tls-key key.pem --token-file token
  slided serve --allow-origin http://localhost:3000
  slided serve --memory 4GiB --metrics-listen 127.0.0.1:9464 --log-format json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("log", |log| log.default_value_if("private", "true", "warn")))]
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

    /// Let the pages of this site call the daemon, such as https://example.com; repeatable
    #[arg(long, value_name = "ORIGIN", value_delimiter = ',')]
    allow_origin: Vec<Origin>,

    /// Answer HTTP requests for this host name, beside localhost and IP addresses; repeatable
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    allow_host: Vec<HostName>,

    /// Serve only the parent process: print a new address and token as JSON, and exit when stdin
    /// closes. Settings for listening, access, the store and the cluster are ignored
    #[arg(long)]
    private: bool,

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
    let served = if args.private {
        runtime.block_on(serve_privately(args))
    } else {
        runtime.block_on(serve(args))
    };
    // Dropping the runtime would wait for any read that is stuck on the disk.
    runtime.shutdown_background();
    served
}

async fn serve(args: Args) -> anyhow::Result<()> {
    let shutdown = shutdown_signal().context("cannot listen for signals")?;
    let access = args.access()?;
    let scheme = access.scheme();
    let addresses = resolve(&args.listen).await?;
    args.check_exposure(&addresses, &access)?;

    let data_dir = args.data_dir()?;
    if args.recover_store {
        Store::recover(&data_dir)?;
    }
    let store = Store::open(&data_dir, args.retention)?;
    let engine = args.start_engine();
    let (threads, memory) = (engine.threads(), ByteSize(engine.memory().limit()));
    let jobs = Jobs::new(engine, Some(store.clone()), args.max_jobs as usize);
    #[cfg(feature = "cluster")]
    let jobs = match args.broker.connect().await? {
        Some(broker) => jobs.with_remote(crate::server::cluster::Coordinator::new(broker)),
        None => jobs,
    };
    let daemon = Daemon::new(jobs, Some(store), access);

    let listener = bind(&addresses, "--listen").await?;
    let metrics = match &args.metrics_listen {
        Some(address) => Some(bind(&resolve(address).await?, "--metrics-listen").await?),
        None => None,
    };
    let address = listener.local_addr()?;
    info!(%address, threads, %memory, data_dir = %data_dir.display(), "starting");
    info!("the web page is at {}", page_url(scheme, address));
    // For scripts that asked for port 0. A closed stdout is no reason not to serve.
    _ = writeln!(io::stdout(), "listening on {scheme}://{address}");
    if let Some(metrics) = &metrics {
        _ = writeln!(io::stdout(), "metrics on http://{}/metrics", metrics.local_addr()?);
    }
    daemon.run(listener, metrics, shutdown).await
}

/// Takes nothing about access from `args`, which may come from variables meant for another daemon.
async fn serve_privately(args: Args) -> anyhow::Result<()> {
    let shutdown = termination_signal().context("cannot listen for signals")?;
    // The terminal sends Ctrl-C to the parent too, which decides what it means.
    let _ignored = interrupt_signal().context("cannot listen for signals")?;
    let parent_gone = end_of_stdin().context("cannot watch stdin")?;

    let token = Token::random()?;
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await;
    let listener = listener.context("cannot listen on loopback")?;
    let greeting =
        serde_json::json!({ "address": listener.local_addr()?, "token": token.reveal() });
    let jobs = Jobs::new(args.start_engine(), None, args.max_jobs as usize);
    let daemon = Daemon::new(jobs, None, Access { token: Some(token), ..Access::default() });
    writeln!(io::stdout(), "{greeting}").context("cannot write the address and the token")?;
    tokio::select! {
        served = daemon.run(listener, None, shutdown) => served,
        // There is nothing to save, and nobody to wait for.
        _ = parent_gone => Ok(()),
    }
}

/// The system closes a pipe however its writer ends, even by `kill -9`.
fn end_of_stdin() -> io::Result<oneshot::Receiver<()>> {
    let (ended, receiver) = oneshot::channel();
    std::thread::Builder::new().spawn(move || {
        _ = io::copy(&mut io::stdin(), &mut io::sink());
        _ = ended.send(());
    })?;
    Ok(receiver)
}

/// Browsers refuse the address that stands for all interfaces.
fn page_url(scheme: &str, address: SocketAddr) -> String {
    if address.ip().is_unspecified() {
        format!("{scheme}://localhost:{}/", address.port())
    } else {
        format!("{scheme}://{address}/")
    }
}

impl Args {
    fn start_engine(&self) -> Engine {
        let engine = self.engine.engine();
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        tokio::spawn(super::allocator::trim_periodically(engine.memory().clone()));
        engine
    }

    fn access(&self) -> anyhow::Result<Access> {
        let read = |file: &PathBuf| {
            fs::read(file).with_context(|| format!("cannot read {}", file.display()))
        };
        let tls = match (&self.tls_cert, &self.tls_key) {
            (Some(cert), Some(key)) => Some(Tls::new(&read(cert)?, &read(key)?).context(
                "cannot use --tls-cert and --tls-key, which must be a PEM certificate and its key",
            )?),
            _ => None,
        };
        let own_name = self.listen.rsplit_once(':').and_then(|(name, _)| name.parse().ok());
        let hosts = self.allow_host.iter().cloned().chain(own_name).collect();
        let sites = Sites { origins: self.allow_origin.clone(), hosts };
        Ok(Access { tls, token: Token::load(self.token_file.as_deref())?, sites })
    }

    fn check_exposure(&self, addresses: &[SocketAddr], access: &Access) -> anyhow::Result<()> {
        if access.sites.allows_every_origin() && access.token.is_none() {
            warn!("with --allow-origin '*' and no token, any web site can use this daemon");
        }
        let is_local = addresses.iter().all(|address| address.ip().to_canonical().is_loopback());
        if is_local || (access.tls.is_some() && access.token.is_some()) {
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
pub(super) fn shutdown_signal() -> io::Result<impl Future<Output = ()>> {
    let (terminated, mut interrupt) = (termination_signal()?, interrupt_signal()?);
    Ok(async move {
        tokio::select! {
            () = terminated => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(unix)]
fn termination_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    const SIGXFSZ: i32 = 25;
    // With a handler, a write beyond `ulimit -f` returns an error instead of killing the process.
    drop(signal(SignalKind::from_raw(SIGXFSZ))?);
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move { _ = terminate.recv().await })
}

#[cfg(unix)]
fn interrupt_signal() -> io::Result<tokio::signal::unix::Signal> {
    tokio::signal::unix::signal(tokio::signal::unix::SignalKind::interrupt())
}

#[cfg(windows)]
fn termination_signal() -> io::Result<impl Future<Output = ()>> {
    Ok(std::future::pending())
}

#[cfg(windows)]
fn interrupt_signal() -> io::Result<tokio::signal::windows::CtrlC> {
    tokio::signal::windows::ctrl_c()
}
