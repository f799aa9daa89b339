//! `slided worker`: searches parts of long proofs for daemons on a broker.

use std::time::Duration;

use anyhow::Context;
use tokio_util::sync::CancellationToken;

use super::broker::BrokerArgs;
use super::connect::EngineArgs;
use super::serve::{LogArgs, shutdown_signal};
use crate::server::cluster::Worker;
use crate::server::cluster::limits::DEFAULT_UNIT_TIME;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  slided worker --nats nats://127.0.0.1:4222")]
#[command(mut_arg("nats", |nats| nats.required(true)))]
pub(super) struct Args {
    #[command(flatten)]
    broker: BrokerArgs,

    #[command(flatten)]
    engine: EngineArgs,

    /// How long to search a unit before the rest is handed back to be split
    #[arg(long, value_name = "TIME", default_value = DEFAULT_UNIT_TIME)]
    #[arg(value_parser = humantime::parse_duration)]
    unit_time: Duration,

    #[command(flatten)]
    log: LogArgs,
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    args.log.start()?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(async {
        let broker = args.broker.connect().await?.context("a worker needs --nats URL")?;
        let (stop, signal) = (CancellationToken::new(), shutdown_signal()?);
        let worker = Worker::new(broker, args.engine.engine(), args.unit_time, stop.clone());
        let stop_on_signal = async {
            signal.await;
            stop.cancel();
        };
        tokio::join!(worker.run(), stop_on_signal);
        Ok(())
    })
}
