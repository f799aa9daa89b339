//! Submits jobs, and replays their moves as they arrive, without keeping them.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tonic::Code;
use tonic::transport::Channel;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_client::HealthClient;

use crate::daemon::client::pb::solve_nk_response::Kind as Event;
use crate::daemon::client::pb::watch_job_response::Kind as Watched;
use crate::daemon::client::{Client, pb};
use crate::daemon::process::Daemon;

/// A client whose unread streams cannot use up the window of its whole connection.
pub async fn connect(daemon: &Daemon) -> Client {
    connect_to(daemon.url().to_owned()).await
}

pub async fn connect_to(url: String) -> Client {
    let endpoint = Channel::from_shared(url).unwrap().initial_connection_window_size(1 << 30);
    let channel = endpoint.connect().await.unwrap();
    // The daemon drops a connection that is silent for long before its first call.
    HealthClient::new(channel.clone()).check(HealthCheckRequest::default()).await.unwrap();
    Client::new(channel)
}

/// A solvable board: the blank is in its goal cell, and the tiles are an even permutation.
pub fn random_puzzle([rows, columns]: [usize; 2], seed: u64) -> Option<pb::Puzzle> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let mut cells: Vec<i64> = (1..(rows * columns) as i64).collect();
    let mut is_odd = false;
    for last in 1..cells.len() {
        let other = rng.random_range(0..=last);
        cells.swap(last, other);
        is_odd ^= last != other;
    }
    if is_odd {
        cells.swap(0, 1);
    }
    cells.push(0);
    let board = pb::Board { shape: vec![rows as u32, columns as u32], cells };
    Some(pb::Puzzle { start_form: Some(pb::puzzle::StartForm::Board(board)), ..Default::default() })
}

/// The job's id, and a future that checks the rest of its stream. None if there was no room for it.
pub async fn submit(
    client: &Client,
    request: pb::SolveNkRequest,
) -> Option<(String, impl Future<Output = pb::JobResult> + use<>)> {
    let open = async {
        let mut events = client.clone().solve_nk(request).await?.into_inner();
        Ok::<_, tonic::Status>((events.message().await?.unwrap().kind.unwrap(), events))
    };
    let (first, mut events) = match open.await {
        Err(status) if status.code() == Code::ResourceExhausted => return None,
        opened => opened.unwrap(),
    };
    let Event::Accepted(accepted) = first else { panic!("the first event is {first:?}") };
    let (id, mut replay) = (accepted.job_id.clone(), Replay::default());
    replay.event(Event::Accepted(accepted));
    let rest = async move {
        while let Some(event) = events.message().await.unwrap() {
            replay.event(event.kind.unwrap());
        }
        replay.result()
    };
    Some((id, rest))
}

/// The board of a two-dimensional job whose goal is `last`, after the moves that have arrived.
#[derive(Default)]
pub struct Replay {
    columns: u32,
    cells: Vec<u16>,
    length: u64,
    result: Option<pb::JobResult>,
}

impl Replay {
    pub fn length(&self) -> u64 {
        self.length
    }

    pub fn watched(&mut self, event: pb::WatchJobResponse) {
        match event.kind.unwrap() {
            Watched::Accepted(accepted) => self.event(Event::Accepted(accepted)),
            Watched::Moves(chunk) => self.event(Event::Moves(chunk)),
            Watched::Result(result) => self.event(Event::Result(result)),
            Watched::Progress(_) | Watched::Solution(_) => {}
        }
    }

    /// The result, which must agree with the moves.
    pub fn result(self) -> pb::JobResult {
        let result = self.result.expect("a stream ends with its result");
        assert_eq!(result.length.unwrap_or(0), self.length);
        if result.length.is_some() {
            assert!(self.cells.is_sorted_by_key(|tile| tile.wrapping_sub(1)), "not the goal");
            assert!(result.lower_bound <= result.length);
        }
        result
    }

    fn event(&mut self, event: Event) {
        match event {
            Event::Accepted(pb::Accepted { start, .. }) => {
                let pb::Board { shape, cells } = start.unwrap();
                self.columns = shape[1];
                self.cells = cells.into_iter().map(|tile| tile as u16).collect();
            }
            Event::Moves(chunk) => chunk.moves.iter().for_each(|next| self.play(next)),
            Event::Result(result) => self.result = Some(result),
            Event::Progress(_) | Event::Solution(_) => {}
        }
    }

    fn play(&mut self, pb::Move { tile, source, target, .. }: &pb::Move) {
        assert_eq!(source[0].abs_diff(target[0]) + source[1].abs_diff(target[1]), 1);
        assert!(source[1].max(target[1]) < self.columns);
        let [source, target] = [source, target].map(|at| (at[0] * self.columns + at[1]) as usize);
        assert_eq!((u32::from(self.cells[source]), self.cells[target]), (*tile, 0));
        self.cells.swap(source, target);
        self.length += 1;
    }
}
