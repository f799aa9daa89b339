//! A broker of several nodes, one of which dies.

use async_nats::jetstream::stream::{ClusterInfo, Config, RetentionPolicy, StorageType};
use async_nats::jetstream::{self, Context, consumer::pull};

use super::client::{connect, eventually};
use super::process::Daemon;
use super::rig::Broker;
use super::{Cluster, worker};

/// A daemon and a worker that know all `nodes`, with a job that is being spread.
async fn at_work_on(nodes: &mut Vec<Broker>) -> Cluster {
    let urls = nodes.iter().map(Broker::url).collect::<Vec<_>>().join(",");
    let daemon = Daemon::start(&["--nats", &urls, "--threads=1", "--memory=24MiB"]);
    let (workers, client) = (vec![worker(&["--nats", &urls])], connect(&daemon).await);
    let cluster = Cluster { workers, client, daemon, broker: nodes.pop().unwrap() };
    cluster.search_for_ever().await;
    cluster.all_contribute().await;
    cluster
}

async fn jetstream(node: &Broker) -> Context {
    jetstream::new(async_nats::connect(node.url()).await.unwrap())
}

/// Kills the node that leads the stream, once the other two have caught up with it.
async fn work_goes_on_without_the_leader(mut nodes: Vec<Broker>) {
    let mut cluster = at_work_on(&mut nodes).await;
    let jetstream = jetstream(&cluster.broker).await;
    let leader = eventually(async || {
        let stream = jetstream.get_stream("SLIDED").await.ok()?;
        let consumer = stream.consumer_info("workers").await.ok()?;
        let is_replicated =
            |it: &ClusterInfo| it.replicas.iter().filter(|peer| peer.current).count() == 2;
        consumer.cluster.filter(is_replicated)?;
        stream.cached_info().cluster.clone().filter(is_replicated)?.leader?.parse::<usize>().ok()
    });
    nodes.get_mut(leader.await).unwrap_or(&mut cluster.broker).kill();
    // The first reports may be of units that were delivered before.
    for _ in 0..5 {
        cluster.all_contribute().await;
    }

    // A worker that starts now finds a dead node in its list.
    let urls: Vec<_> = nodes.iter().chain([&cluster.broker]).map(Broker::url).collect();
    cluster.workers = vec![worker(&["--nats", &urls.join(",")])];
    cluster.all_contribute().await;
}

#[tokio::test]
async fn work_goes_on_when_the_node_that_leads_the_stream_dies() {
    work_goes_on_without_the_leader(Broker::start_cluster(3)).await;
}

#[tokio::test]
async fn a_stream_that_version_0_1_created_on_one_node_is_replicated() {
    let nodes = Broker::start_cluster(3);
    let jetstream = jetstream(&nodes[0]).await;
    let stream = Config {
        name: "SLIDED".into(),
        subjects: vec!["slided.units".into()],
        retention: RetentionPolicy::WorkQueue,
        storage: StorageType::Memory,
        ..Default::default()
    };
    let stream = eventually(async || jetstream.create_stream(stream.clone()).await.ok()).await;
    assert_eq!(stream.cached_info().config.num_replicas, 1);
    let consumer = pull::Config { durable_name: Some("workers".into()), ..Default::default() };
    eventually(async || stream.create_consumer(consumer.clone()).await.ok()).await;
    work_goes_on_without_the_leader(nodes).await;
}

#[tokio::test]
async fn a_broker_with_too_few_nodes_for_replicas_still_serves() {
    at_work_on(&mut Broker::start_cluster(2)).await;
}
