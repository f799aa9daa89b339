//! Small jobs, sent one after another to a daemon that is under load.

use std::collections::{HashMap, VecDeque};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use tokio::time::{sleep, timeout};

use super::jobs;
use super::report::Samples;
use crate::daemon::client::{order, pb, square, within};
use crate::daemon::oracle::{eight_distance, neighbours, shuffled};
use crate::daemon::process::Daemon;

const PAUSE: Duration = Duration::from_millis(5);
const GIVE_UP: Duration = Duration::from_secs(10);

#[derive(Clone, Copy)]
pub enum Probe {
    OneMove,
    Eight,
    FiveMilliseconds,
    TwoBlanks,
}

/// Sends each kind in turn for `window`. It has its own thread and connection, so that reading the
/// load's streams does not add to the latencies.
pub async fn run(daemon: &Daemon, probes: &[Probe], window: Duration) -> Vec<Samples> {
    let (url, probes) = (daemon.url().to_owned(), probes.to_vec());
    let measure = async move {
        let empty = |probe: &Probe| Samples { name: probe.name(), times: Vec::new(), missed: 0 };
        let mut all: Vec<_> = probes.iter().map(empty).collect();
        // The first request fills the oracle's table.
        probes.iter().for_each(|probe| drop(probe.request(0)));
        let (client, began) = (jobs::connect_to(url).await, Instant::now());
        for seed in (0..).take_while(|&seed| seed == 0 || began.elapsed() < window) {
            for (probe, samples) in probes.iter().zip(&mut all) {
                let (request, optimum) = probe.request(seed);
                let started = Instant::now();
                let solve = async { Some(jobs::submit(&client, request).await?.1.await) };
                let result = timeout(GIVE_UP, solve).await.ok().flatten();
                samples.times.push(started.elapsed());
                samples.missed += usize::from(!result.is_some_and(|it| is_answered(&it, optimum)));
                sleep(PAUSE).await;
            }
        }
        all
    };
    let runtime = || tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    tokio::task::spawn_blocking(move || runtime().block_on(measure)).await.unwrap()
}

/// Whether the result is all that can be asked for. A false claim panics.
fn is_answered(result: &pb::JobResult, optimum: Option<u64>) -> bool {
    let Some(optimum) = optimum else { return true };
    assert!(result.lower_bound.is_some_and(|bound| bound <= optimum), "{result:?}");
    let is_proven = result.outcome() == pb::Outcome::Optimal;
    assert!(!is_proven || result.length == Some(optimum), "{result:?}");
    is_proven
}

impl Probe {
    fn name(self) -> &'static str {
        match self {
            Self::OneMove => "One-move puzzle",
            Self::Eight => "8-puzzle",
            Self::FiveMilliseconds => "5x5 with a limit of 5 ms",
            Self::TwoBlanks => "3x3 with two blanks",
        }
    }

    /// A request, and the optimal length if it must be proven.
    fn request(self, seed: u64) -> (pb::SolveNkRequest, Option<u64>) {
        let mut cells = shuffled(3, seed);
        let (cells, limits, optimum) = match self {
            Self::OneMove => (vec![1, 2, 0, 3], None, Some(1)),
            Self::Eight => (cells.clone(), None, Some(eight_distance(&cells))),
            Self::FiveMilliseconds => (shuffled(5, seed), within(Duration::from_millis(5)), None),
            Self::TwoBlanks => {
                cells.iter_mut().for_each(|cell| *cell %= 8);
                (cells.clone(), None, Some(TWO_BLANK_DISTANCES[&cells]))
            }
        };
        (pb::SolveNkRequest { fresh: true, limits, ..order(square(cells)) }, optimum)
    }
}

/// By breadth-first search from the goal.
static TWO_BLANK_DISTANCES: LazyLock<HashMap<Vec<i64>, u64>> = LazyLock::new(|| {
    let (mut distances, mut queue) = (HashMap::new(), VecDeque::new());
    queue.push_back((vec![1, 2, 3, 4, 5, 6, 7, 0, 0], 0));
    while let Some((board, distance)) = queue.pop_front() {
        if distances.contains_key(&board) {
            continue;
        }
        for blank in (0..9).filter(|&cell| board[cell] == 0) {
            for tile in neighbours(3, blank) {
                let mut next = board.clone();
                next.swap(blank, tile);
                queue.push_back((next, distance + 1));
            }
        }
        distances.insert(board, distance);
    }
    distances
});
