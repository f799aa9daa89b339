//! Gives a command its client: of a daemon, or of the same service in this process.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Once;

use anyhow::Context;
use bytesize::ByteSize;
use tokio::runtime::Builder;
use tonic::Status;
use tracing::warn;

use super::console::{self, say};
use crate::cli::limits::REMOTE_BATCH_CONCURRENCY;
use crate::engine::limits::{MAX_THREADS, default_threads, max_memory, parse_size};
use crate::engine::{Config, Engine};
use crate::server::grpc::pb::ErrorReason;
use crate::server::grpc::{self, Client, Token};

#[derive(clap::Args)]
pub(super) struct ServiceArgs {
    #[command(flatten, next_help_heading = "Without a daemon")]
    engine: EngineArgs,

    #[command(flatten)]
    pub remote: RemoteArgs,
}

impl ServiceArgs {
    /// Runs a command to its end with a client of the service.
    pub fn run<T>(
        &self,
        command: impl AsyncFnOnce(Client) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        if self.remote.server.is_some() {
            return run_remotely(&self.remote, command);
        }
        console::show_warnings();
        let engine = self.engine.engine();
        let runtime = Builder::new_current_thread().enable_all().build()?;
        let result = runtime.block_on(async { command(grpc::in_process(engine)).await });
        runtime.shutdown_background();
        result
    }

    /// How many long jobs to run at once, so that every thread is busy.
    pub fn concurrency(&self) -> usize {
        match self.remote.server {
            Some(_) => REMOTE_BATCH_CONCURRENCY,
            None => {
                2 * self.engine.threads.map_or_else(default_threads, usize::from).min(MAX_THREADS)
            }
        }
    }
}

/// How to reach a daemon.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Daemon")]
pub(super) struct RemoteArgs {
    /// Use the daemon at this address, such as http://127.0.0.1:50051 or https://host:50051
    #[arg(long, value_name = "URL")]
    pub server: Option<String>,

    /// Trust this PEM certificate instead of the system's authorities
    #[arg(long, value_name = "FILE")]
    tls_ca: Option<PathBuf>,

    /// Send the token in this file [default: the value of SLIDED_TOKEN]
    #[arg(long, value_name = "FILE")]
    token_file: Option<PathBuf>,
}

pub(super) fn run_remotely<T>(
    remote: &RemoteArgs,
    command: impl AsyncFnOnce(Client) -> anyhow::Result<T>,
) -> anyhow::Result<T> {
    let server = remote.server.as_deref().context("this needs a daemon: give --server URL")?;
    let token = Token::load(remote.token_file.as_deref())?;
    let connect = grpc::connect(server, remote.tls_ca.as_deref(), token);
    // A second thread keeps the connection alive while this one waits for a slow pipe.
    let runtime = Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
    let result = runtime.block_on(async { command(connect.await?).await });
    runtime.shutdown_background();
    result.inspect_err(suggest_other_scheme)
}

/// A mismatch between TLS and plain text shows only as an obscure protocol error.
fn suggest_other_scheme(error: &anyhow::Error) {
    let message = error.to_string();
    if message.contains("InvalidContentType") {
        say!("note: the daemon does not seem to speak TLS; try an http:// URL");
    } else if message.contains("h2 protocol error: http2 error") {
        say!("note: if the daemon speaks TLS, give an https:// URL");
    }
}

/// Repeats a call for as long as it is refused with a retry delay.
pub(super) async fn retry_while_queue_full<T>(
    mut call: impl AsyncFnMut() -> Result<T, Status>,
) -> Result<T, Status> {
    static NOTE: Once = Once::new();
    loop {
        let result = call().await;
        let Err(status) = &result else { return result };
        let Some(delay) = grpc::retry_delay(status) else { return result };
        NOTE.call_once(|| match grpc::error_reason(status) {
            ErrorReason::QueueFull => say!("note: the queue is full; waiting for a place"),
            _ => say!("note: there is no memory free for this; waiting for some"),
        });
        tokio::time::sleep(delay).await;
    }
}

#[derive(clap::Args)]
pub(super) struct EngineArgs {
    /// Threads that search [default: one for each core]
    #[arg(long, value_name = "N", global = true)]
    threads: Option<NonZeroUsize>,

    /// The memory budget, such as 4GiB [default: half of the machine's]
    #[arg(long, value_name = "SIZE", global = true, value_parser = parse_size)]
    memory: Option<ByteSize>,

    /// Where tables are kept [default: the user's cache folder]
    #[arg(long, value_name = "DIR", global = true)]
    cache_dir: Option<PathBuf>,

    /// The most disk space for tables; the least recently used go first [default: 16GiB]
    #[arg(long, value_name = "SIZE", global = true, value_parser = parse_size)]
    cache_limit: Option<ByteSize>,
}

impl EngineArgs {
    pub fn engine(&self) -> Engine {
        let mut config = Config::default();
        if let Some(threads) = self.threads {
            config = config.with_threads(threads.get());
        }
        if let Some(memory) = self.memory {
            let most = ByteSize(max_memory(config.threads()));
            if memory > most {
                warn!("--memory is lowered to {most}, to stay within this process's memory limit");
            }
            config = config.with_memory(memory.min(most).as_u64());
        }
        if let Some(folder) = &self.cache_dir {
            config = config.with_cache_dir(folder.clone());
        }
        if let Some(limit) = self.cache_limit {
            config = config.with_cache_limit(limit.as_u64());
        }
        Engine::new(config)
    }
}
