//! The methods of `SolverService`. The parent module says how to add one.

use std::sync::Arc;
use std::time::Instant;

use futures::TryStreamExt;
use tonic::{Request, Response, Status, Streaming};

use super::call::{Call, Replies};
use super::call_metrics::CallMetrics;
use super::events::{self, Subscription};
use super::pb::solver_service_server::{SolverService, SolverServiceServer};
use super::pb::*;
use super::request::{self, read};
use super::{analysis, huarong, management};
use crate::server::board_cache::{Boards, UnknownBoard};
use crate::server::jobs::limits::ACCEPTED_DELAY;
use crate::server::jobs::{self, JobReader, Jobs};
use crate::server::limits::MAX_REQUEST_BYTES;
use crate::server::store::Store;

#[derive(Clone)]
pub(super) struct Service {
    pub jobs: Arc<Jobs>,
    pub boards: Boards,
    pub metrics: Arc<CallMetrics>,
    started: Instant,
}

type Reply<T> = Result<Response<T>, Status>;

#[tonic::async_trait]
impl SolverService for Service {
    type QueryMovesStream = Replies<QueryMovesResponse>;
    type SolveNkStream = Replies<SolveNkResponse>;
    type WatchJobStream = Replies<WatchJobResponse>;
    type ScrambleStream = Replies<ScrambleResponse>;
    type VerifyStream = Replies<VerifyResponse>;
    type ListSolutionsStream = Replies<ListSolutionsResponse>;

    async fn submit_board(
        &self,
        request: Request<SubmitBoardRequest>,
    ) -> Reply<SubmitBoardResponse> {
        let (call, request) = self.begin("SubmitBoard", request);
        call.unary(huarong::submit_board(&self.jobs, &self.boards, request)).await
    }

    async fn query(&self, request: Request<QueryRequest>) -> Reply<QueryResponse> {
        let (call, request) = self.begin("Query", request);
        call.unary(huarong::query(&self.jobs, &self.boards, request)).await
    }

    async fn query_moves(
        &self,
        request: Request<QueryMovesRequest>,
    ) -> Reply<Self::QueryMovesStream> {
        let (call, request) = self.begin("QueryMoves", request);
        call.stream(huarong::query_moves(&self.jobs, &self.boards, request)).await
    }

    async fn delete_board(
        &self,
        request: Request<DeleteBoardRequest>,
    ) -> Reply<DeleteBoardResponse> {
        let (call, request) = self.begin("DeleteBoard", request);
        let delete = async {
            let was_there = self.boards.delete(request.board_id).await?;
            was_there.then_some(DeleteBoardResponse {}).ok_or(UnknownBoard.into())
        };
        call.unary(delete).await
    }

    async fn solve_nk(&self, request: Request<SolveNkRequest>) -> Reply<Self::SolveNkStream> {
        let (mut call, request) = self.begin("SolveNk", request);
        let SolveNkRequest { live, omit_moves, detach, .. } = &request;
        let subscription =
            Subscription { live: *live, omit_moves: *omit_moves, ..Default::default() };
        let deadline = call.deadline.map(|it| it.with_copies(subscription.copies_of_moves()));
        if *detach {
            call.succeed_after_first_reply();
        }
        let submit = async {
            let (spec, notes) = read(self.jobs.pool(), request, request::job_spec).await?;
            let guard = self.jobs.submit(spec).await?;
            let (job, submitter) = (guard.job().clone(), Some(guard.hold_until(deadline)));
            if !job.spec.detached && !subscription.live {
                _ = tokio::time::timeout(ACCEPTED_DELAY, job.result()).await;
            }
            let reader = JobReader { jobs: self.jobs.clone(), job };
            let events = events::stream(reader, Subscription { submitter, notes, ..subscription });
            Ok(events.map_ok(|event| SolveNkResponse { kind: Some(event) }))
        };
        call.stream(submit).await
    }

    async fn watch_job(&self, request: Request<WatchJobRequest>) -> Reply<Self::WatchJobStream> {
        let (call, request) = self.begin("WatchJob", request);
        let join = async {
            let WatchJobRequest { job_id: id, first_move_index, snapshot, live, omit_moves } =
                request;
            let job = self.jobs.get(job_id(&id)?).await?;
            let subscription =
                Subscription { first_move_index, snapshot, live, omit_moves, ..Default::default() };
            let events = events::stream(JobReader { jobs: self.jobs.clone(), job }, subscription);
            Ok(events.map_ok(|event| WatchJobResponse { kind: Some(event.into()) }))
        };
        call.stream(join).await
    }

    async fn get_job(&self, request: Request<GetJobRequest>) -> Reply<GetJobResponse> {
        let (call, request) = self.begin("GetJob", request);
        let get = async {
            let summary = self.jobs.summary(job_id(&request.job_id)?).await?;
            Ok(GetJobResponse { job: Some(summary.into()) })
        };
        call.unary(get).await
    }

    async fn list_jobs(&self, request: Request<ListJobsRequest>) -> Reply<ListJobsResponse> {
        let (call, request) = self.begin("ListJobs", request);
        call.unary(management::list_jobs(&self.jobs, request)).await
    }

    async fn cancel_job(&self, request: Request<CancelJobRequest>) -> Reply<CancelJobResponse> {
        let (call, request) = self.begin("CancelJob", request);
        let cancel = async {
            let summary = self.jobs.cancel(job_id(&request.job_id)?).await?;
            Ok(CancelJobResponse { job: Some(summary.into()) })
        };
        call.unary(cancel).await
    }

    async fn cancel_jobs(&self, request: Request<CancelJobsRequest>) -> Reply<CancelJobsResponse> {
        let (call, request) = self.begin("CancelJobs", request);
        call.unary(management::cancel_jobs(&self.jobs, request)).await
    }

    async fn delete_jobs(&self, request: Request<DeleteJobsRequest>) -> Reply<DeleteJobsResponse> {
        let (call, request) = self.begin("DeleteJobs", request);
        call.unary(management::delete_jobs(&self.jobs, request)).await
    }

    async fn get_status(&self, request: Request<GetStatusRequest>) -> Reply<GetStatusResponse> {
        let (call, _) = self.begin("GetStatus", request);
        let (boards, uptime) = (self.boards.loaded(), self.started.elapsed());
        call.unary(async { Ok(management::status(&self.jobs, boards, uptime)) }).await
    }

    async fn hint(&self, request: Request<HintRequest>) -> Reply<HintResponse> {
        let (call, request) = self.begin("Hint", request);
        let hint = analysis::hint(&self.jobs, request, call.deadline);
        call.unary(hint).await
    }

    async fn scramble(&self, request: Request<ScrambleRequest>) -> Reply<Self::ScrambleStream> {
        let (call, request) = self.begin("Scramble", request);
        call.stream(analysis::scramble(self.jobs.clone(), request)).await
    }

    async fn verify(
        &self,
        request: Request<Streaming<VerifyRequest>>,
    ) -> Reply<Self::VerifyStream> {
        let (call, requests) = self.begin("Verify", request);
        call.stream(async { analysis::verify(self.jobs.clone(), requests) }).await
    }

    async fn verify_one(&self, request: Request<VerifyOneRequest>) -> Reply<VerifyOneResponse> {
        let (call, request) = self.begin("VerifyOne", request);
        call.unary(analysis::verify_one(self.jobs.clone(), request)).await
    }

    async fn list_solutions(
        &self,
        request: Request<ListSolutionsRequest>,
    ) -> Reply<Self::ListSolutionsStream> {
        let (call, request) = self.begin("ListSolutions", request);
        let list = analysis::list_solutions(self.jobs.clone(), request, call.deadline);
        let reply = |kind| ListSolutionsResponse { kind: Some(kind) };
        call.stream(async { Ok(list.await?.map_ok(reply)) }).await
    }

    async fn read_puzzle(&self, request: Request<ReadPuzzleRequest>) -> Reply<ReadPuzzleResponse> {
        let (call, request) = self.begin("ReadPuzzle", request);
        call.unary(analysis::read_puzzle(&self.jobs, request)).await
    }

    async fn draw(&self, request: Request<DrawRequest>) -> Reply<DrawResponse> {
        let (call, request) = self.begin("Draw", request);
        call.unary(analysis::draw(&self.jobs, request)).await
    }
}

impl Service {
    pub fn new(jobs: Arc<Jobs>, store: Option<Store>) -> Self {
        let boards = Boards::new(jobs.engine().memory(), store);
        Self { jobs, boards, metrics: Arc::default(), started: Instant::now() }
    }

    pub fn into_server(self) -> SolverServiceServer<Self> {
        SolverServiceServer::new(self).max_decoding_message_size(MAX_REQUEST_BYTES)
    }

    fn begin<T>(&self, method: &'static str, request: Request<T>) -> (Call, T) {
        let call = Call::new(method, request.metadata(), self.jobs.clone(), self.metrics.clone());
        (call, request.into_inner())
    }
}

fn job_id(text: &str) -> Result<uuid::Uuid, jobs::Error> {
    text.parse().map_err(|_| jobs::Error::UnknownJob)
}
