//! `slided jobs watch` and `slided jobs best`

use anyhow::bail;
use tonic::{Code, Status};

use super::select::whole_id;
use crate::cli::console::say;
use crate::cli::exit::Exit;
use crate::cli::follow::Follower;
use crate::cli::limits::RECONNECT_DELAY;
use crate::cli::progress::JobProgress;
use crate::cli::report::OutputArgs;
use crate::notation::Show;
use crate::puzzle::Invalid;
use crate::runtime::Limits;
use crate::server::grpc::{self, Client, Event, pb};

#[derive(clap::Args)]
pub(super) struct WatchArgs {
    /// The job
    id: String,

    #[command(flatten)]
    output: OutputArgs,
}

impl WatchArgs {
    /// Follows a job to its end, and reconnects whenever the connection to the daemon breaks.
    pub async fn watch(&self, mut client: Client) -> anyhow::Result<Exit> {
        let id = whole_id(&mut client, &self.id).await?;
        let (mut follower, mut has_told) = (None, false);
        loop {
            match self.read_stream(&mut client, &id, false, &mut follower).await {
                Err(error) if error.downcast_ref().is_some_and(is_outage) => {
                    if !std::mem::replace(&mut has_told, true) {
                        say!("note: the daemon is gone; waiting for it to come back");
                    }
                    tokio::time::sleep(RECONNECT_DELAY).await;
                }
                result => return result,
            }
        }
    }

    pub async fn print_best(&self, mut client: Client) -> anyhow::Result<Exit> {
        if self.output.live {
            return Err(Invalid::new("`best` prints one solution; use `jobs watch --live`").into());
        }
        let id = whole_id(&mut client, &self.id).await?;
        self.read_stream(&mut client, &id, true, &mut None).await
    }

    /// Reads one stream of the job, from where `follower` has got to, and prints its answers.
    async fn read_stream(
        &self,
        client: &mut Client,
        id: &str,
        snapshot: bool,
        follower: &mut Option<Follower>,
    ) -> anyhow::Result<Exit> {
        let first_move_index = follower.as_ref().map_or(0, Follower::final_moves_taken);
        let request = pb::WatchJobRequest {
            job_id: id.to_owned(),
            first_move_index,
            snapshot,
            live: self.output.live && first_move_index == 0,
            omit_moves: false,
        };
        let mut events = client.watch_job(request).await?.into_inner();
        loop {
            let event = events.message().await?.and_then(|event| event.kind).map(Event::from);
            let answer = match (follower.as_mut(), event) {
                (Some(follower), event) => follower.take(event)?,
                (None, Some(Event::Accepted(accepted))) => {
                    let progress = (!snapshot).then(|| JobProgress::new(Limits::default()));
                    let follower = follower.insert(Follower::new(accepted, true, progress)?);
                    self.output.move_style.check(&follower.puzzle)?;
                    None
                }
                (None, _) => bail!("the job's stream does not begin with the job"),
            };
            if let Some(answer) = answer {
                let exit = self.output.print(id, &answer, Show::default())?;
                if answer.is_final {
                    return Ok(exit);
                }
            }
        }
    }
}

/// A broken connection shows as any of several codes, but never with a reason from the daemon.
fn is_outage(status: &Status) -> bool {
    let is_broken = matches!(status.code(), Code::Unknown | Code::Internal | Code::Cancelled)
        && grpc::error_reason(status) == pb::ErrorReason::Unspecified;
    status.code() == Code::Unavailable || is_broken
}
