//! Solutions that are streamed while the search goes on, and streams without moves.

use crate::client::pb::solve_nk_response::Kind as Event;
use crate::client::pb::{self, JobState};
use crate::client::*;
use crate::oracle::shuffled;
use crate::process::Daemon;

fn live(request: pb::SolveNkRequest) -> pb::SolveNkRequest {
    pb::SolveNkRequest { live: true, ..request }
}

fn watch_live(id: &str) -> pb::WatchJobRequest {
    pb::WatchJobRequest { job_id: id.into(), live: true, ..Default::default() }
}

fn lengths(transcript: &Transcript) -> Vec<u64> {
    transcript.live.iter().map(|(found, _)| found.length).collect()
}

#[tokio::test]
async fn each_solution_is_whole_and_shorter_and_the_last_is_the_answer() {
    let daemon = Daemon::start(&["--threads", "1"]);
    let client = connect(&daemon).await;
    let stream = client.submit(live(endless(0))).await.unwrap();
    let id = stream.id();
    let plain = join(&daemon, &id).await;
    let stop = async {
        let mut lengths_only =
            watch(&daemon, pb::WatchJobRequest { omit_moves: true, ..watch_live(&id) })
                .await
                .unwrap();
        let mut solutions = 0;
        while solutions < 3 {
            match lengths_only.next().await {
                Event::Solution(_) => solutions += 1,
                Event::Progress(_) => {}
                other => panic!("{other:?} while the job runs, and without moves"),
            }
        }
        client.cancel(&id).await
    };
    let (transcript, result) = tokio::join!(stream.finish(), stop);
    let lengths = lengths(&transcript);
    assert!(lengths.len() > 1 && lengths.is_sorted_by(|a, b| a > b), "{lengths:?}");
    assert_eq!((lengths.last().copied(), &transcript.result), (result.length, &result));
    assert!(transcript.live.iter().all(|(found, _)| Some(found.lower_bound) <= result.lower_bound));
    assert_eq!(plain.finish().await.live, []);
}

#[tokio::test]
async fn solved_remembered_and_stored_jobs_announce_their_answer() {
    let daemon = Daemon::start(&[]);
    let client = connect(&daemon).await;
    let easy = || live(order(text("413726058")));
    assert_eq!(lengths(&client.solve(easy()).await).last(), Some(&6));
    let remembered = client.solve(detached(easy())).await;
    assert!(remembered.result.remembered);
    assert_eq!(lengths(&remembered), [6]);

    let resume =
        pb::WatchJobRequest { first_move_index: 4, ..watch_live(&remembered.accepted.job_id) };
    let stored = watch(&daemon, resume).await.unwrap().read().await.unwrap();
    assert_eq!((&stored.live, &stored.moves[..]), (&remembered.live, &remembered.moves[4..]));

    assert_eq!(lengths(&client.solve(live(order(text("1 2/3 0")))).await), [0]);
    assert_eq!(client.solve(live(order(text("2 1/3 0")))).await.live, []);
}

#[tokio::test]
async fn a_reader_that_stalls_skips_solutions_and_does_not_hold_the_search_back() {
    let daemon = Daemon::start(&[]);
    let client = connect(&daemon).await;
    // The moves of one solution are more than the connection can buffer.
    let id = client.submit(detached(order(square(shuffled(50, 0))))).await.unwrap().id();
    client.until(&id, has_solution).await;
    let stalled = watch(&daemon, watch_live(&id)).await.unwrap();
    let before = client.progress(&id).await;
    let later = client.until(&id, |now| now.best_length < before.best_length).await;
    assert_eq!(later.state(), JobState::Searching);
    let result = client.cancel(&id).await;

    let lengths = lengths(&stalled.finish().await);
    assert!(lengths.len() <= 2 && lengths.last().copied() == result.length, "{lengths:?}");
}

#[tokio::test]
async fn moves_can_be_left_out() {
    let daemon = Daemon::start(&[]);
    let request = pb::SolveNkRequest { omit_moves: true, ..detached(order(text("413726058"))) };
    let solved = connect(&daemon).await.submit(request).await.unwrap().read().await.unwrap();
    assert_eq!((solved.optimum(), solved.moves.len()), (6, 0));

    let id = &solved.accepted.job_id;
    let request = pb::WatchJobRequest { omit_moves: true, ..watch_live(id) };
    let watched = watch(&daemon, request).await.unwrap().read().await.unwrap();
    assert_eq!((lengths(&watched), watched.live[0].1.len(), watched.moves.len()), (vec![6], 0, 0));
    assert_eq!(join(&daemon, id).await.finish().await.moves.len(), 6);
}
