//! A client that knows only the proto, and checks what it is sent.

#![allow(dead_code, reason = "the benchmark uses its own part")]

use std::time::{Duration, Instant};

use tonic::transport::Channel;
use tonic::{Code, Status, Streaming};
use tonic_types::StatusExt;

use super::oracle::{Floor, shuffled};
use super::process::{Daemon, PATIENCE};
use pb::route_answer::Answer;
use pb::solve_nk_response::Kind as Event;

pub mod pb {
    tonic::include_proto!("slided.v1");
}

pub type Client = pb::solver_service_client::SolverServiceClient<Channel>;

pub async fn channel(daemon: &Daemon) -> Channel {
    // With the default window, thousands of unread streams would stall the whole connection.
    let endpoint = Channel::from_shared(daemon.url().to_owned()).unwrap();
    endpoint.initial_connection_window_size(1 << 30).connect().await.unwrap()
}

pub async fn connect(daemon: &Daemon) -> Client {
    Client::new(channel(daemon).await)
}

pub fn text(text: &str) -> Option<pb::Puzzle> {
    let start_form = Some(pb::puzzle::StartForm::Text(text.into()));
    Some(pb::Puzzle { start_form, ..Default::default() })
}

pub fn square(cells: Vec<i64>) -> Option<pb::Puzzle> {
    let board = pb::Board { shape: vec![cells.len().isqrt() as u32; 2], cells };
    Some(pb::Puzzle { start_form: Some(pb::puzzle::StartForm::Board(board)), ..Default::default() })
}

pub fn order(puzzle: Option<pb::Puzzle>) -> pb::SolveNkRequest {
    pb::SolveNkRequest { puzzle, ..Default::default() }
}

/// A 9x9 job, which is far too hard to be proven.
pub fn endless(seed: u64) -> pb::SolveNkRequest {
    order(square(shuffled(9, seed)))
}

pub fn has_solution(progress: &pb::Progress) -> bool {
    progress.best_length.is_some()
}

pub fn detached(request: pb::SolveNkRequest) -> pb::SolveNkRequest {
    pb::SolveNkRequest { detach: true, ..request }
}

pub fn within(time: Duration) -> Option<pb::Limits> {
    Some(pb::Limits { time_limit: Some(time.try_into().unwrap()), node_limit: None })
}

/// A job's stream, whose `accepted` has been read.
pub struct Watch {
    pub accepted: pb::Accepted,
    events: Streaming<pb::SolveNkResponse>,
}

/// All that a job's stream said.
#[derive(Debug)]
pub struct Transcript {
    pub accepted: pb::Accepted,
    pub progress: Vec<pb::Progress>,
    pub live: Vec<(pb::LiveSolution, Vec<pb::Move>)>,
    pub moves: Vec<pb::Move>,
    pub result: pb::JobResult,
}

impl Watch {
    pub async fn open(mut events: Streaming<pb::SolveNkResponse>) -> Result<Self, Status> {
        match events.message().await?.and_then(|event| event.kind) {
            Some(Event::Accepted(accepted)) => Ok(Self { accepted, events }),
            other => panic!("the first event is {other:?}"),
        }
    }

    pub fn id(&self) -> String {
        self.accepted.job_id.clone()
    }

    pub async fn next(&mut self) -> Event {
        self.events.message().await.unwrap().unwrap().kind.unwrap()
    }

    /// Reads to the end, and checks the order of the events.
    pub async fn read(mut self) -> Result<Transcript, Status> {
        let (mut progress, mut moves) = (Vec::new(), Vec::new());
        let mut live = Vec::<(pb::LiveSolution, Vec<_>)>::new();
        loop {
            match self.events.message().await?.and_then(|event| event.kind) {
                Some(Event::Progress(latest)) if moves.is_empty() => progress.push(latest),
                Some(Event::Solution(found)) if moves.is_empty() => live.push((found, Vec::new())),
                Some(Event::Moves(chunk)) => match live.last_mut() {
                    Some((found, own)) if (own.len() as u64) < found.steps => {
                        own.extend(chunk.moves)
                    }
                    _ => moves.extend(chunk.moves),
                },
                Some(Event::Result(result)) => {
                    assert_eq!(self.events.message().await?, None);
                    return Ok(Transcript {
                        accepted: self.accepted,
                        progress,
                        live,
                        moves,
                        result,
                    });
                }
                other => panic!("out of order: {other:?}"),
            }
        }
    }

    /// Reads to the end, and replays the moves.
    pub async fn finish(self) -> Transcript {
        let transcript = self.read().await.unwrap();
        for (found, moves) in &transcript.live {
            transcript.replay(moves, Some(found.length));
        }
        transcript.replay(&transcript.moves, transcript.result.length);
        transcript
    }
}

impl Transcript {
    /// The length, which must be proven.
    pub fn optimum(&self) -> u64 {
        assert_eq!(self.result.outcome(), pb::Outcome::Optimal, "{:?}", self.result);
        assert_eq!(self.result.length, self.result.lower_bound);
        self.result.length.unwrap()
    }

    fn replay(&self, moves: &[pb::Move], length: Option<u64>) {
        assert_eq!(moves.len() as u64, length.unwrap_or(0));
        let pb::Board { shape, mut cells } = self.accepted.start.clone().unwrap();
        let cell = |at: &[u32]| {
            at.iter().zip(&shape).fold(0, |cell, (at, side)| cell * side + at) as usize
        };
        for (index, pb::Move { index: given, tile, source, target, .. }) in (0..).zip(moves) {
            assert_eq!(*given, Some(index));
            assert_eq!(source.iter().zip(target).map(|(a, b)| a.abs_diff(*b)).sum::<u32>(), 1);
            assert_eq!((cells[cell(source)], cells[cell(target)]), (i64::from(*tile), 0));
            cells.swap(cell(source), cell(target));
        }
        let goal = &self.accepted.goal.as_ref().unwrap().cells;
        let is_met = cells.iter().zip(goal).all(|(cell, wanted)| cell == wanted || *wanted == -2);
        assert!(is_met || length.is_none());
    }
}

impl Client {
    pub async fn submit(
        &self,
        request: impl tonic::IntoRequest<pb::SolveNkRequest>,
    ) -> Result<Watch, Status> {
        Watch::open(self.clone().solve_nk(request).await?.into_inner()).await
    }

    pub async fn solve(&self, request: impl tonic::IntoRequest<pb::SolveNkRequest>) -> Transcript {
        self.submit(request).await.unwrap().finish().await
    }

    pub async fn job(&self, id: &str) -> Result<pb::Job, Status> {
        let request = pb::GetJobRequest { job_id: id.into() };
        Ok(self.clone().get_job(request).await?.into_inner().job.unwrap())
    }

    pub async fn progress(&self, id: &str) -> pb::Progress {
        self.job(id).await.unwrap().progress.unwrap()
    }

    /// Waits until the job's progress is as `wanted`.
    pub async fn until(&self, id: &str, wanted: impl Fn(&pb::Progress) -> bool) -> pb::Progress {
        eventually(async || Some(self.progress(id).await).filter(&wanted)).await
    }

    pub async fn cancel(&self, id: &str) -> pb::JobResult {
        let request = pb::CancelJobRequest { job_id: id.into() };
        self.clone().cancel_job(request).await.unwrap().into_inner().job.unwrap().result.unwrap()
    }

    pub async fn status(&self) -> pb::GetStatusResponse {
        self.clone().get_status(pb::GetStatusRequest {}).await.unwrap().into_inner()
    }

    pub async fn list(&self, filter: pb::JobFilter) -> Result<Vec<pb::Job>, Status> {
        let request =
            pb::ListJobsRequest { page_size: 1000, filter: Some(filter), ..Default::default() };
        Ok(self.clone().list_jobs(request).await?.into_inner().jobs)
    }

    pub async fn cancel_all(&self, filter: pb::JobFilter) -> u64 {
        let request = pb::CancelJobsRequest { filter: Some(filter) };
        self.clone().cancel_jobs(request).await.unwrap().into_inner().cancelled
    }

    pub async fn load(&self, floor: &Floor) -> Result<String, Status> {
        let (rows, columns) = (floor.side as u32, floor.side as u32);
        let grid = pb::Grid { rows, columns, movable: floor.movable.clone() };
        let request =
            pb::SubmitBoardRequest { form: Some(pb::submit_board_request::Form::Grid(grid)) };
        Ok(self.clone().submit_board(request).await?.into_inner().board_id)
    }

    /// The answers to valid queries.
    pub async fn lengths(
        &self,
        board_id: &str,
        queries: Vec<pb::RouteQuery>,
    ) -> Result<Vec<Option<u64>>, Status> {
        let request = pb::QueryRequest { board_id: board_id.into(), queries };
        let answers = self.clone().query(request).await?.into_inner().answers;
        Ok(answers.into_iter().map(length).collect())
    }
}

/// WatchJob's events are encoded as SolveNk's are, so one reader serves both.
pub async fn watch(daemon: &Daemon, request: pb::WatchJobRequest) -> Result<Watch, Status> {
    let mut grpc = tonic::client::Grpc::new(channel(daemon).await);
    grpc.ready().await.unwrap();
    let method = "/slided.v1.SolverService/WatchJob".parse().unwrap();
    let codec = tonic_prost::ProstCodec::default();
    Watch::open(
        grpc.server_streaming(tonic::Request::new(request), method, codec).await?.into_inner(),
    )
    .await
}

pub async fn join(daemon: &Daemon, id: &str) -> Watch {
    watch(daemon, pb::WatchJobRequest { job_id: id.into(), ..Default::default() }).await.unwrap()
}

pub fn length(answer: pb::RouteAnswer) -> Option<u64> {
    match answer.answer {
        Some(Answer::Length(length)) => Some(length),
        Some(Answer::Unreachable(true)) => None,
        other => panic!("{other:?} for a valid query"),
    }
}

pub fn route_query(side: usize, cells: [usize; 3]) -> pb::RouteQuery {
    let at = |cell| Some(pb::Position { row: (cell / side) as i32, column: (cell % side) as i32 });
    let [blank, piece, target] = cells.map(at);
    pb::RouteQuery { blank, piece, target }
}

/// Checks that a call failed with this code and reason, and gives the message.
#[track_caller]
pub fn refused<T>(result: Result<T, Status>, code: Code, reason: &str) -> String {
    let Err(status) = result else { panic!("no {reason}") };
    let given = status.get_details_error_info().map(|info| info.reason);
    assert_eq!((status.code(), given.as_deref()), (code, Some(reason)), "{status}");
    status.message().to_owned()
}

pub async fn eventually<T>(mut look: impl AsyncFnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(value) = look().await {
            return value;
        }
        assert!(began.elapsed() < PATIENCE, "it never happened");
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
}

/// Waits until the daemon has no job, and uses no CPU for a while.
pub async fn idle(daemon: &Daemon) {
    let is_idle = async || {
        let (jobs, before) = (daemon.metric("slided_jobs_unfinished"), daemon.cpu_time());
        tokio::time::sleep(Duration::from_millis(300)).await;
        (jobs == 0.0 && daemon.cpu_time() == before).then_some(())
    };
    eventually(is_idle).await;
}
