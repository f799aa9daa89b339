//! The daemon's life cycle: resume the stored jobs, serve, and shut down.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use tokio::net::TcpListener;
use tokio::sync::watch;
use tokio::time::{sleep, timeout};
use tokio_util::task::AbortOnDropHandle;
use tonic::codec::CompressionEncoding;
use tonic::service::Routes;
use tonic::service::interceptor::InterceptedService;
use tonic::{Request, Status};
use tonic_health::ServingStatus;
use tonic_health::server::{HealthReporter, health_reporter};
use tracing::{info, warn};

use super::error::Error;
use super::pb::solver_service_server::SERVICE_NAME;
use super::service::Service;
use super::token::Token;
use super::transport::{self, Connections, Listener, Tls};
use super::{metrics, pb};
use crate::server::jobs::Jobs;
use crate::server::limits::{SHUTDOWN_GRACE, SWEEP_INTERVAL};
use crate::server::store::{Health, Store};
use crate::server::web::{Router, Sites};

/// A daemon that is ready to serve.
pub(crate) struct Daemon {
    service: Service,
    store: Option<Store>,
    access: Access,
}

/// Access control: the TLS certificate, the token that clients must send, and the allowed sites.
#[derive(Default)]
pub(crate) struct Access {
    pub tls: Option<Tls>,
    pub token: Option<Token>,
    pub sites: Sites,
}

impl Access {
    /// The scheme of the daemon's URL.
    pub fn scheme(&self) -> &'static str {
        if self.tls.is_some() { "https" } else { "http" }
    }
}

impl Daemon {
    pub fn new(jobs: Jobs, store: Option<Store>, access: Access) -> Self {
        Self { service: Service::new(Arc::new(jobs), store.clone()), store, access }
    }

    /// Resumes the stored jobs and serves until `shutdown`. Stopping takes at most [`SHUTDOWN_GRACE`].
    pub async fn run(
        self,
        listener: TcpListener,
        metrics_listener: Option<TcpListener>,
        shutdown: impl Future<Output = ()>,
    ) -> anyhow::Result<()> {
        let scheme = self.access.scheme();
        let Self { service, store, access: Access { tls, token, sites } } = self;
        let jobs = service.jobs.clone();
        let resumed = jobs.resume().await?;
        info!(resumed, "serving");
        let sweeper = store.clone().map(|store| sweep(service.clone(), store));
        let _sweeper = sweeper.map(tokio::spawn).map(AbortOnDropHandle::new);
        let connections = Connections::new(jobs.engine().memory().clone());
        let limit = |listener| Listener::new(listener, connections.clone());
        let metrics =
            metrics_listener.map(|listener| metrics::serve(limit(listener), service.clone()));
        let _metrics = metrics.map(tokio::spawn).map(AbortOnDropHandle::new);

        let (routes, health) = routes(service, token).await?;
        let is_serving = store.as_ref().is_none_or(|store| store.health().borrow().is_serving());
        set_health(&health, is_serving).await;
        let follow = |store: &Store| follow_store(store.health(), is_serving, health.clone());
        let health_task = store.as_ref().map(follow).map(tokio::spawn).map(AbortOnDropHandle::new);
        let router = Router { routes: routes.prepare(), jobs: jobs.clone(), sites, scheme };
        let mut serving = pin!(transport::serve(limit(listener), tls, router, jobs.closing()));
        tokio::select! {
            () = &mut serving => return Ok(()),
            () = shutdown => info!("shutting down"),
        }

        if let Some(task) = health_task {
            task.abort();
            _ = task.await;
        }
        set_health(&health, false).await;
        let save = async {
            jobs.shut_down().await;
            if let Some(store) = &store {
                store.close().await;
            }
        };
        // Without a timeout, this would wait for ever on a client that neither reads nor closes.
        let (saved, _) =
            tokio::join!(timeout(SHUTDOWN_GRACE, save), timeout(SHUTDOWN_GRACE, serving));
        if saved.is_err() {
            warn!("the disk is too slow: some jobs will resume from an earlier checkpoint");
        }
        Ok(())
    }
}

/// Health and reflection need no token: health checkers have none, and the API is no secret.
async fn routes(
    service: Service,
    token: Option<Token>,
) -> anyhow::Result<(Routes, HealthReporter)> {
    let check_token = move |request: Request<()>| {
        let header = || request.metadata().get("authorization")?.to_str().ok();
        match &token {
            Some(token) if !header().is_some_and(|header| token.matches(header)) => {
                Err(Status::from(Error::BadToken))
            }
            _ => Ok(request),
        }
    };
    let (reporter, health) = health_reporter();
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(pb::DESCRIPTORS)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
            // So that grpcurl can show the details of errors.
            .register_encoded_file_descriptor_set(tonic_types::pb::FILE_DESCRIPTOR_SET)
    };
    // `transport` does the decompression. This only makes tonic list gzip in its error for any
    // other encoding.
    let solver = service.into_server().accept_compressed(CompressionEncoding::Gzip);
    let routes = Routes::new(InterceptedService::new(solver, check_token))
        .add_service(health)
        .add_service(reflection().build_v1()?)
        .add_service(reflection().build_v1alpha()?);
    Ok((routes, reporter))
}

/// Sets the health of the whole server, and that of the service.
async fn set_health(reporter: &HealthReporter, is_serving: bool) {
    let status = if is_serving { ServingStatus::Serving } else { ServingStatus::NotServing };
    for name in ["", SERVICE_NAME] {
        reporter.set_service_status(name, status).await;
    }
}

/// Reports `NOT_SERVING` for as long as the store cannot be written.
async fn follow_store(
    mut store: watch::Receiver<Health>,
    mut is_serving: bool,
    reporter: HealthReporter,
) {
    while store.wait_for(|health| health.is_serving() != is_serving).await.is_ok() {
        is_serving = !is_serving;
        set_health(&reporter, is_serving).await;
    }
}

/// Periodically removes the jobs and boards that are older than the retention time.
async fn sweep(service: Service, store: Store) {
    let interval = (store.retention() / 4).clamp(Duration::from_millis(100), SWEEP_INTERVAL);
    loop {
        if let Err(error) = tokio::try_join!(store.expire_jobs(), service.boards.expire()) {
            warn!(%error, "cannot remove expired jobs and boards");
        }
        sleep(interval).await;
    }
}

#[cfg(test)]
mod tests {
    use futures::TryStreamExt;
    use tonic::Code;
    use uuid::Uuid;

    use super::*;
    use crate::engine::{Config, Engine};
    use crate::puzzle::{Goal, Puzzle};
    use crate::runtime::Limits;
    use crate::server::grpc::events::Event;
    use crate::server::grpc::pb::solver_service_client::SolverServiceClient;
    use crate::server::job_spec::{JobSpec, Priority};

    /// No request can make the daemon panic, so the test stores a checkpoint with a false bound.
    #[tokio::test]
    async fn a_panic_fails_its_own_job_alone() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(folder.path(), SWEEP_INTERVAL).unwrap();
        let spec = JobSpec {
            puzzle: Puzzle::new("1 2/3 0".parse().unwrap(), Goal::Last).unwrap(),
            limits: Limits::default(),
            priority: Priority::Normal,
            detached: true,
            fresh: true,
            request_id: None,
            label: String::new(),
            unsolvable_note: None,
        };
        let (id, lower_bound) = (Uuid::now_v7(), 2_u64);
        let checkpoint = (lower_bound, None::<Vec<u8>>, 0_u64, SWEEP_INTERVAL, Vec::<u8>::new());
        store.add_job(id, &spec).await.unwrap();
        store.checkpoint_job(id, postcard::to_stdvec(&checkpoint).unwrap()).await.unwrap();

        let engine = Engine::new(Config::default().with_threads(1).without_cache());
        let jobs = Jobs::new(engine, Some(store.clone()), 2);
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let daemon = Daemon::new(jobs, Some(store), Access::default());
        tokio::spawn(daemon.run(listener, None, std::future::pending()));
        let mut client = SolverServiceClient::connect(url).await.unwrap();

        let request = pb::WatchJobRequest { job_id: id.to_string(), ..Default::default() };
        let watch = async { client.watch_job(request).await?.into_inner().try_collect().await };
        let status = watch.await.map(|_: Vec<_>| ()).unwrap_err();
        assert!(status.code() == Code::Internal && status.message().contains("contradicts"));

        let start_form = Some(pb::puzzle::StartForm::Text("1 2/0 3".into()));
        let puzzle = Some(pb::Puzzle { start_form, ..Default::default() });
        let events = client.solve_nk(pb::SolveNkRequest { puzzle, ..Default::default() }).await;
        let last = events.unwrap().into_inner().try_fold(None, async |_, event| Ok(event.kind));
        assert!(matches!(last.await, Ok(Some(Event::Result(result))) if result.length == Some(1)));
    }
}
