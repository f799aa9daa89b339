//! Solving, watching, stopping and sharing the threads.

use std::time::Duration;

use futures::future::join_all;
use tonic::{Code, Request};
use tonic_types::StatusExt;

use crate::client::pb::{self, JobState, Outcome, StopCause};
use crate::client::*;
use crate::oracle::{eight_distance, shuffled};
use crate::process::Daemon;

#[tokio::test]
async fn many_streams_at_once_all_get_their_optimum() {
    let daemon = Daemon::start(&[]);
    let client = connect(&daemon).await;
    let solve = async |seed| {
        let cells = shuffled(3, seed);
        let transcript = client.solve(order(square(cells.clone()))).await;
        assert_eq!(transcript.accepted.start.as_ref().unwrap().cells, cells);
        assert_eq!(transcript.optimum(), eight_distance(&cells));
    };
    join_all((0..300).map(solve)).await;
}

#[tokio::test]
async fn text_is_echoed_as_it_was_understood() {
    let daemon = Daemon::start(&[]);
    let client = connect(&daemon).await;
    let solved = client.solve(order(text("4 1 3/7 2 6/0 5 8"))).await;
    assert_eq!((solved.optimum(), &*solved.accepted.goal_name), (6, "last"));
    assert_eq!(solved.result.stopped_by(), StopCause::Proof);

    let goal_form = Some(pb::puzzle::GoalForm::Goal("1 ? ?/? ? 2".into()));
    let puzzle = pb::Puzzle { goal_form, shape: vec![2, 3], ..text("1 0 0 2 2 2").unwrap() };
    let partial = client.solve(order(Some(puzzle))).await;
    assert_eq!((partial.optimum(), &*partial.accepted.goal_name), (0, ""));
    assert_eq!(partial.accepted.goal.unwrap().cells, [1, -2, -2, -2, -2, 2]);

    let unsolvable = client.solve(order(text("[2,1,0]"))).await.result;
    assert_eq!((unsolvable.outcome(), unsolvable.lower_bound), (Outcome::Unsolvable, None));
    assert!(unsolvable.reason.contains("--shape"), "{}", unsolvable.reason);
}

#[tokio::test]
async fn proven_answers_are_remembered_unless_fresh_is_asked_for() {
    let daemon = Daemon::start(&[]);
    let client = connect(&daemon).await;
    let mut remembered = Vec::new();
    for fresh in [false, false, true] {
        let transcript =
            client.solve(pb::SolveNkRequest { fresh, ..order(text("413726058")) }).await;
        assert_eq!(transcript.optimum(), 6);
        remembered.push(transcript.result.remembered);
    }
    assert_eq!(remembered, [false, true, false]);

    let unproven = pb::SolveNkRequest { limits: within(Duration::from_millis(20)), ..endless(0) };
    client.solve(unproven.clone()).await;
    assert!(!client.solve(unproven).await.result.remembered);
}

#[tokio::test]
async fn cancelling_stops_the_work_and_keeps_the_best_solution() {
    let daemon = Daemon::start(&[]);
    let client = connect(&daemon).await;
    let watch = client.submit(endless(0)).await.unwrap();
    let (id, before) = (watch.id(), client.until(&watch.id(), has_solution).await);
    let result = client.cancel(&id).await;
    assert_eq!(
        (result.outcome(), result.stopped_by()),
        (Outcome::Bounded, StopCause::Cancellation)
    );
    assert!(result.length <= before.best_length && result.lower_bound >= Some(before.lower_bound));
    assert_eq!(watch.finish().await.result, result);
    idle(&daemon).await;
    assert_eq!(client.cancel(&id).await, result);
}

#[tokio::test]
async fn cancelling_stops_a_table_build_too() {
    let cache = tempfile::tempdir().unwrap();
    let daemon = Daemon::start(&["--cache-dir", cache.path().to_str().unwrap()]);
    let client = connect(&daemon).await;
    let watch = client.submit(order(square(shuffled(5, 0)))).await.unwrap();
    client.until(&watch.id(), |now| now.state() == JobState::BuildingTables).await;
    assert_eq!(client.cancel(&watch.id()).await.stopped_by(), StopCause::Cancellation);
    idle(&daemon).await;
}

#[tokio::test]
async fn closing_the_stream_stops_the_work_unless_it_only_watches() {
    let daemon = Daemon::start(&[]);
    let client = connect(&daemon).await;
    let submitted = client.submit(endless(0)).await.unwrap();
    let id = submitted.id();
    drop(join(&daemon, &id).await);
    let worked = |progress: &pb::Progress| progress.work_time.unwrap().nanos > 200_000_000;
    assert_ne!(client.until(&id, worked).await.state(), JobState::Finished);

    drop(submitted);
    idle(&daemon).await;
    assert_eq!(
        client.job(&id).await.unwrap().result.unwrap().stopped_by(),
        StopCause::Cancellation
    );
}

#[tokio::test]
async fn a_client_that_dies_takes_its_job_along() {
    let daemon = Daemon::start(&[]);
    let board = itertools::join(shuffled(9, 0), " ");
    let mut solve = crate::process::command(crate::process::BINARY);
    let mut child = solve.args(["solve", "--server", daemon.url(), &board]).spawn().unwrap();
    eventually(async || (daemon.metric("slided_jobs_unfinished") == 1.0).then_some(())).await;
    child.kill().unwrap();
    child.wait().unwrap();
    idle(&daemon).await;
}

#[tokio::test]
async fn limits_and_deadlines_end_in_an_answer() {
    let daemon = Daemon::start(&[]);
    let client = connect(&daemon).await;
    let limited = async |limits| client.solve(pb::SolveNkRequest { limits, ..endless(0) }).await;
    let timed = limited(within(Duration::from_millis(600))).await;
    assert_eq!(
        (timed.result.outcome(), timed.result.stopped_by()),
        (Outcome::Bounded, StopCause::Time)
    );
    assert!(timed.progress.is_sorted_by_key(|progress| progress.lower_bound));
    assert!(timed.progress.last().unwrap().nodes > 0);

    let counted = limited(Some(pb::Limits { node_limit: Some(5000), time_limit: None })).await;
    assert_eq!(counted.result.stopped_by(), StopCause::Nodes);

    let mut hurried = Request::new(endless(0));
    hurried.set_timeout(Duration::from_secs(4));
    let result = client.solve(hurried).await.result;
    assert_eq!((result.outcome(), result.stopped_by()), (Outcome::Bounded, StopCause::Time));
}

#[tokio::test]
async fn a_detached_job_outlives_its_deadline_and_shows_snapshots() {
    let daemon = Daemon::start(&["--threads", "1"]);
    let client = connect(&daemon).await;
    let mut request = Request::new(detached(endless(0)));
    request.set_timeout(Duration::from_secs(2));
    let stream = client.submit(request).await.unwrap();
    let job_id = stream.id();
    refused(stream.read().await, Code::DeadlineExceeded, "DEADLINE_PASSED");

    client.until(&job_id, has_solution).await;
    let request = pb::WatchJobRequest {
        job_id: job_id.clone(),
        snapshot: true,
        first_move_index: 0,
        ..Default::default()
    };
    let result = watch(&daemon, request).await.unwrap().finish().await.result;
    assert_eq!((result.outcome(), result.stopped_by()), (Outcome::Bounded, StopCause::Unspecified));
    assert_eq!(client.job(&job_id).await.unwrap().result, None);
}

#[tokio::test]
async fn watching_resumes_at_a_move_index() {
    let daemon = Daemon::start(&[]);
    let whole = connect(&daemon).await.solve(detached(order(text("413726058")))).await;
    for first_move_index in [0, 1, 5, 6, u64::MAX] {
        let job_id = whole.accepted.job_id.clone();
        let request =
            pb::WatchJobRequest { job_id, first_move_index, snapshot: false, ..Default::default() };
        let rest = watch(&daemon, request).await.unwrap().read().await.unwrap();
        assert_eq!(rest.progress[0].state(), JobState::Finished);
        assert_eq!(rest.moves, whole.moves[first_move_index.min(6) as usize..]);
        assert_eq!(rest.result, whole.result);
    }
}

#[tokio::test]
async fn a_request_id_joins_its_job_or_restarts_an_abandoned_one() {
    let daemon = Daemon::start(&[]);
    let client = connect(&daemon).await;
    let named = |seed| pb::SolveNkRequest { request_id: "once".into(), ..endless(seed) };
    let (first, second) =
        tokio::try_join!(client.submit(named(0)), client.submit(named(0))).unwrap();
    let id = first.id();
    assert_eq!(second.id(), id);
    refused(client.submit(named(1)).await, Code::AlreadyExists, "REQUEST_ID_REUSED");

    drop(first);
    let nodes = client.until(&id, has_solution).await.nodes;
    assert_ne!(client.until(&id, |now| now.nodes > nodes).await.state(), JobState::Finished);
    drop(second);
    client.until(&id, |now| now.state() == JobState::Finished).await;

    let again = client.submit(named(0)).await.unwrap();
    assert_ne!(again.id(), id);
    let cancelled = client.cancel(&again.id()).await;
    drop(again);
    assert_eq!(client.solve(named(0)).await.result, cancelled);
}

#[tokio::test]
async fn one_submitters_deadline_does_not_end_a_job_that_another_shares() {
    let daemon = Daemon::start(&["--threads", "1"]);
    let client = connect(&daemon).await;
    let shared = || pb::SolveNkRequest { request_id: "shared".into(), ..endless(0) };
    let hurried = async || {
        let mut request = Request::new(shared());
        request.set_timeout(Duration::from_secs(4));
        client.submit(request).await.unwrap()
    };
    let patient = client.submit(shared()).await.unwrap();
    let id = patient.id();
    client.until(&id, has_solution).await;
    let result = hurried().await.finish().await.result;
    assert_eq!((result.outcome(), result.stopped_by()), (Outcome::Bounded, StopCause::Time));
    let later = client.until(&id, |now| now.nodes > result.nodes).await;
    assert_ne!(later.state(), JobState::Finished);

    // The deadline of the last submitter does end it.
    let last = hurried().await;
    drop(patient);
    let result = last.finish().await.result;
    assert_eq!(result.stopped_by(), StopCause::Time);
    assert_eq!(client.job(&id).await.unwrap().result, Some(result));
}

#[tokio::test]
async fn leaving_a_detached_job_is_a_success_and_leaving_an_attached_one_is_not() {
    let daemon = Daemon::start(&["--threads", "1"]);
    let client = connect(&daemon).await;
    for request in [detached(endless(0)), detached(endless(1)), endless(2)] {
        drop(client.submit(request).await.unwrap());
    }
    let calls =
        |code| daemon.metric(&format!(r#"slided_calls_total{{method="SolveNk",code="{code}"}}"#));
    eventually(async || (calls("Ok") + calls("Cancelled") == 3.0).then_some(())).await;
    assert_eq!((calls("Ok"), calls("Cancelled")), (2.0, 1.0));
}

#[tokio::test]
async fn a_full_queue_says_when_to_try_again() {
    let daemon = Daemon::start(&["--max-jobs", "2"]);
    let client = connect(&daemon).await;
    let held = tokio::try_join!(client.submit(endless(0)), client.submit(endless(1))).unwrap();
    let status = client.submit(order(text("413726058"))).await.err().unwrap();
    assert!(status.get_details_retry_info().unwrap().retry_delay.is_some());
    refused::<()>(Err(status), Code::ResourceExhausted, "QUEUE_FULL");
    client.cancel(&held.0.id()).await;
    assert_eq!(client.solve(order(text("413726058"))).await.optimum(), 6);
}

#[tokio::test]
async fn long_searches_share_one_thread_by_priority_and_let_short_ones_through() {
    let daemon = Daemon::start(&["--threads", "1"]);
    let client = connect(&daemon).await;
    let at =
        |priority: pb::Priority| pb::SolveNkRequest { priority: priority.into(), ..endless(0) };
    let high = client.submit(at(pb::Priority::High)).await.unwrap();
    let normal = client.submit(at(pb::Priority::Normal)).await.unwrap();
    assert_eq!(client.solve(order(text("413726058"))).await.optimum(), 6);

    let seconds = |progress: &pb::Progress| {
        Duration::try_from(progress.work_time.unwrap()).unwrap().as_secs_f64()
    };
    let lesser = seconds(&client.until(&normal.id(), |now| seconds(now) > 0.25).await);
    assert!(seconds(&client.progress(&high.id()).await) > 2.0 * lesser);
}

#[tokio::test]
async fn clients_that_stop_reading_delay_no_one_and_grow_no_buffer() {
    let daemon = Daemon::start(&[]);
    let client = connect(&daemon).await;
    let id = client.submit(detached(order(square(shuffled(61, 0))))).await.unwrap().id();
    client.until(&id, has_solution).await;
    let length = client.cancel(&id).await.length.unwrap();
    assert!(length > 400_000);
    let moves_on_the_wire = length * 20;

    let before = daemon.resident_bytes();
    let mut stalled = Vec::new();
    for _ in 0..16 {
        stalled.push(join(&daemon, &id).await);
    }
    idle(&daemon).await;
    assert!(daemon.resident_bytes().saturating_sub(before) < 16 * moves_on_the_wire / 3);
    assert_eq!(client.solve(order(text("413726058"))).await.optimum(), 6);
    assert_eq!(stalled.pop().unwrap().finish().await.result.length, Some(length));
}

#[tokio::test]
async fn pages_list_every_job_once_newest_first() {
    let daemon = Daemon::start(&[]);
    let mut client = connect(&daemon).await;
    let mut ids = vec![client.submit(detached(endless(0))).await.unwrap().id()];
    for seed in 0..8 {
        let request =
            pb::SolveNkRequest { detach: seed % 3 == 0, ..order(square(shuffled(3, seed))) };
        ids.insert(0, client.solve(request).await.accepted.job_id);
    }
    let (mut listed, mut page_token) = (Vec::new(), String::new());
    for _ in 0..3 {
        let request = pb::ListJobsRequest { page_size: 3, page_token, ..Default::default() };
        let page = client.list_jobs(request).await.unwrap().into_inner();
        listed.extend(page.jobs);
        page_token = page.next_page_token;
    }
    assert_eq!(page_token, "");
    assert_eq!(listed.iter().map(|job| job.job_id.clone()).collect::<Vec<_>>(), ids);
    assert_eq!(listed.iter().filter(|job| job.result.is_none()).count(), 1);
    refused(client.job("nothing").await, Code::NotFound, "JOB_NOT_FOUND");
}
