//! Labels, filters, cancelling and deleting many jobs, and the daemon's status.

use tonic::Code;

use crate::client::pb::{self, JobFilter, JobState, StopCause};
use crate::client::*;
use crate::oracle::{Floor, shuffled};
use crate::process::Daemon;

fn labelled(label: &str, request: pb::SolveNkRequest) -> pb::SolveNkRequest {
    pb::SolveNkRequest { label: label.into(), ..request }
}

fn easy() -> pb::SolveNkRequest {
    order(text("413726058"))
}

fn with_label(label: &str) -> JobFilter {
    JobFilter { label: Some(label.into()), ..Default::default() }
}

fn in_states(states: &[JobState]) -> JobFilter {
    JobFilter { states: states.iter().map(|&state| state.into()).collect(), ..Default::default() }
}

fn with_prefixes(prefixes: &[&str]) -> JobFilter {
    JobFilter { id_prefixes: prefixes.iter().map(|&id| id.into()).collect(), ..Default::default() }
}

/// Jobs of every kind, by their index in `ids`. The first two have ended, and the odd ones are
/// detached. Their labels are "a", "a", "a", "b" and none.
struct Mix {
    client: Client,
    ids: Vec<String>,
    _attached: [Watch; 2],
}

impl Mix {
    async fn submit(daemon: &Daemon) -> Self {
        let (client, mut ids) = (connect(daemon).await, Vec::new());
        for request in [easy(), detached(easy())] {
            ids.push(client.solve(labelled("a", request)).await.accepted.job_id);
        }
        let third = client.submit(labelled("a", endless(0))).await.unwrap();
        let fourth = client.submit(labelled("b", detached(endless(1)))).await.unwrap();
        let fifth = client.submit(endless(2)).await.unwrap();
        for id in [third.id(), fourth.id(), fifth.id()] {
            client.until(&id, |now| now.state() == JobState::Searching).await;
            ids.push(id);
        }
        Self { client, ids, _attached: [third, fifth] }
    }

    async fn list(&self, filter: JobFilter) -> Vec<usize> {
        let index = |job: &pb::Job| self.ids.iter().position(|id| *id == job.job_id).unwrap();
        self.client.list(filter).await.unwrap().iter().map(index).collect()
    }

    async fn delete(&self, filter: JobFilter) -> (u64, u64) {
        let request = pb::DeleteJobsRequest { filter: Some(filter) };
        let reply = self.client.clone().delete_jobs(request).await.unwrap().into_inner();
        (reply.deleted, reply.unfinished)
    }
}

#[tokio::test]
async fn a_filter_lists_the_jobs_that_meet_all_its_conditions() {
    let daemon = Daemon::start(&["--threads", "1"]);
    let mix = Mix::submit(&daemon).await;
    let cases: [(JobFilter, &[usize]); 12] = [
        (JobFilter::default(), &[4, 3, 2, 1, 0]),
        (with_label("a"), &[2, 1, 0]),
        (with_label(""), &[4]),
        (JobFilter { detached: Some(true), ..Default::default() }, &[3, 1]),
        (JobFilter { detached: Some(false), ..with_label("a") }, &[2, 0]),
        (in_states(&[JobState::Finished]), &[1, 0]),
        (in_states(&[JobState::Searching, JobState::Failed]), &[4, 3, 2]),
        (in_states(&[JobState::Queued]), &[]),
        (with_prefixes(&[&mix.ids[1], &mix.ids[4][..35]]), &[4, 1]),
        (with_prefixes(&[&mix.ids[0][..2]]), &[4, 3, 2, 1, 0]),
        (with_prefixes(&["no id begins so"]), &[]),
        (JobFilter { label: Some("b".into()), ..with_prefixes(&[&mix.ids[1]]) }, &[]),
    ];
    for (filter, expected) in cases {
        assert_eq!(mix.list(filter.clone()).await, expected, "{filter:?}");
    }

    let mut request =
        pb::ListJobsRequest { page_size: 1, filter: Some(with_label("a")), ..Default::default() };
    for index in [2, 1, 0] {
        let page = mix.client.clone().list_jobs(request.clone()).await.unwrap().into_inner();
        assert_eq!((&page.jobs[0].job_id, &*page.jobs[0].label), (&mix.ids[index], "a"));
        request.page_token = page.next_page_token;
    }
    assert_eq!(request.page_token, "");
}

#[tokio::test]
async fn cancelling_and_deleting_touch_only_what_matches_and_survive_a_crash() {
    let mut daemon = Daemon::start(&["--threads", "1"]);
    let mut mix = Mix::submit(&daemon).await;
    assert_eq!(mix.delete(with_label("a")).await, (2, 1));
    for id in &mix.ids[..2] {
        refused(mix.client.job(id).await, Code::NotFound, "JOB_NOT_FOUND");
    }
    assert_eq!(mix.client.cancel_all(with_label("b")).await, 1);
    assert_eq!(mix.client.cancel_all(with_label("b")).await, 0);
    assert_eq!(mix.list(in_states(&[JobState::Searching])).await, [4, 2]);
    assert_eq!(mix.client.cancel_all(JobFilter::default()).await, 2);

    daemon.restart();
    mix.client = connect(&daemon).await;
    let [kept] = &mix.client.list(JobFilter::default()).await.unwrap()[..] else { panic!() };
    assert_eq!((&kept.job_id, &*kept.label), (&mix.ids[3], "b"));
    assert_eq!(kept.result.as_ref().unwrap().stopped_by(), StopCause::Cancellation);
    assert_eq!(mix.delete(JobFilter::default()).await, (1, 0));
}

#[tokio::test]
async fn deleting_a_job_frees_its_request_id() {
    let daemon = Daemon::start(&[]);
    let mut client = connect(&daemon).await;
    for (seed, detach) in [false, true, false].into_iter().enumerate() {
        let puzzle = square(shuffled(3, seed as u64));
        client
            .solve(pb::SolveNkRequest { request_id: "once".into(), detach, ..order(puzzle) })
            .await;
        let all = pb::DeleteJobsRequest { filter: Some(JobFilter::default()) };
        assert_eq!(client.delete_jobs(all).await.unwrap().into_inner().deleted, 1);
    }
}

#[tokio::test]
async fn bad_filters_and_labels_are_refused() {
    let daemon = Daemon::start(&[]);
    let mut client = connect(&daemon).await;
    let invalid = |result: Result<(), _>, field: &str| {
        let message = refused(result, Code::InvalidArgument, "INVALID_INPUT");
        assert!(message.contains(field), "{message}");
    };
    invalid(client.cancel_jobs(pb::CancelJobsRequest::default()).await.map(drop), "filter");
    invalid(client.delete_jobs(pb::DeleteJobsRequest::default()).await.map(drop), "filter");
    invalid(client.submit(labelled(&"x".repeat(1025), easy())).await.map(drop), "label");
    for (filter, field) in [
        (with_prefixes(&[""]), "id_prefixes"),
        (with_prefixes(&["0"; 1001]), "id_prefixes"),
        (in_states(&[JobState::Unspecified]), "states"),
        (JobFilter { states: vec![99], ..Default::default() }, "states"),
    ] {
        invalid(client.list(filter).await.map(drop), field);
    }
}

#[tokio::test]
async fn a_label_stays_text_in_the_log() {
    let mut daemon = Daemon::start(&[]);
    let (client, label) = (connect(&daemon).await, "é\nforged line \u{1b}[2J");
    let id = client.solve(labelled(label, detached(easy()))).await.accepted.job_id;
    assert_eq!(client.job(&id).await.unwrap().label, label);
    daemon.terminate();
    let log = daemon.log();
    assert!(
        log.contains("forged line") && !log.contains("\nforged") && !log.contains("\u{1b}[2J"),
        "{log}"
    );
}

#[tokio::test]
async fn the_status_describes_the_queue_the_memory_and_the_tables() {
    let daemon = Daemon::start(&["--threads", "1", "--max-jobs", "7", "--memory", "64MiB"]);
    let client = connect(&daemon).await;
    let empty = client.status().await;
    assert_eq!((&*empty.version, empty.threads, empty.max_jobs), (env!("CARGO_PKG_VERSION"), 1, 7));
    assert_eq!((empty.memory_used, empty.memory_limit), (0, 64 << 20));
    assert_eq!((empty.workers, &*empty.store_problem, empty.tables.len()), (None, "", 0));

    client.load(&Floor::random(4, 0)).await.unwrap();
    let _job = client.submit(order(square(shuffled(5, 0)))).await.unwrap();
    let has_tables = |now: &pb::GetStatusResponse| now.tables.iter().any(|tables| tables.bytes > 0);
    let busy = eventually(async || Some(client.status().await).filter(has_tables)).await;
    assert_eq!((busy.queued_jobs, busy.running_jobs, busy.loaded_boards), (0, 1, 1));
    assert_eq!(busy.tables[0].shape, [5, 5]);
    assert!(busy.memory_used >= busy.tables[0].bytes && busy.uptime != empty.uptime);
}
