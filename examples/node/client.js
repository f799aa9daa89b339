// Submits a board, queries it, streams a solve, and follows a live one.
//
// From the repository's root, with `slided serve` running:
//
//     npm install --prefix examples/node
//     node examples/node/client.js 127.0.0.1:50051

const path = require("node:path");
const { promisify } = require("node:util");
const grpc = require("@grpc/grpc-js");
const loader = require("@grpc/proto-loader");

const proto = path.join(__dirname, "../../proto/slided/v1/solver.proto");
const definition = loader.loadSync(proto, { longs: Number, enums: String, oneofs: true });
const { SolverService } = grpc.loadPackageDefinition(definition).slided.v1;

const address = process.argv[2] ?? "127.0.0.1:50051";
const solver = new SolverService(address, grpc.credentials.createInsecure());
const call = (method, request) => promisify(solver[method]).call(solver, request);

async function query() {
  const { boardId } = await call("submitBoard", { text: "1 1 1\n1 1 1\n0 1 1" });
  const queries = [2, 0].map((column) => ({
    blank: { row: 0, column: 1 },
    piece: { row: 0, column: 0 },
    target: { row: 2, column },
  }));
  const { answers } = await call("query", { boardId, queries });
  for (const { length, answer } of answers) {
    console.log(`query: ${length ?? answer}`);
  }
}

async function solve() {
  const puzzle = { text: "1 2 3/4 0 6/7 5 8" };
  for await (const { moves, result } of solver.solveNk({ puzzle })) {
    for (const { tile, source, target } of moves?.moves ?? []) {
      console.log(`tile ${tile}: [${source.join(", ")}] -> [${target.join(", ")}]`);
    }
    if (result) console.log(`solve: ${result.outcome} ${result.length}`);
  }
}

// A random 8x8 board is beyond proof: take solutions until one is short enough.
async function live() {
  const [{ board }] = await solver.scramble({ shape: [8, 8], seed: 1 }).toArray();
  // `solution` is the one whose moves are arriving. Moves outside one are the final answer's.
  let jobId, solution;
  let moves = [];
  for await (const event of solver.solveNk({ puzzle: { board }, live: true })) {
    jobId ??= event.accepted.jobId;
    if (event.solution) [solution, moves] = [event.solution, []];
    moves.push(...(event.moves?.moves ?? []));
    if (solution && moves.length === solution.length) {
      console.log(`live: ${moves.length} moves, at least ${solution.lowerBound}`);
      if (moves.length < 600) await call("cancelJob", { jobId });
      solution = undefined;
    }
    if (event.result) console.log(`cancel: ${event.result.outcome} ${event.result.stoppedBy}`);
  }
}

query().then(solve).then(live).finally(() => solver.close());
