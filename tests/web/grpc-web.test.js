// A stock gRPC-Web client, with code generated from the daemon's proto file.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { Code, createClient } from "@connectrpc/connect";
import { createGrpcWebTransport } from "@connectrpc/connect-web";
import { Outcome, SolverService, Verdict } from "./generated/slided/v1/solver_pb.js";
import { Daemon } from "./support/daemon.js";

const TOKEN = "a-token-for-the-tests";
const authorized = { headers: { authorization: `Bearer ${TOKEN}` } };
const daemon = new Daemon(TOKEN);
before(() => daemon.start());
after(() => daemon.dispose());

const client = () => createClient(SolverService, createGrpcWebTransport({ baseUrl: daemon.url }));

/** @param {string} value */
const puzzleOf = (value) => ({ startForm: { case: /** @type {const} */ ("text"), value } });

test("a unary call is answered", async () => {
  const hint = await client().hint({ puzzle: puzzleOf("413726058") }, authorized);
  assert.deepEqual([hint.distance, hint.moves[0].tile], [6n, 7]);
});

test("a stream brings a solution that VerifyOne accepts", async () => {
  const puzzle = puzzleOf("413726058");
  const events = [];
  for await (const { kind } of client().solveNk({ puzzle }, authorized)) events.push(kind);
  const last = events.at(-1);
  assert.equal(events[0].case, "accepted");
  assert.equal(last?.case === "result" && last.value.outcome, Outcome.OPTIMAL);

  const moves = events.flatMap((event) => (event.case === "moves" ? event.value.moves : []));
  const { item } = await client().verifyOne(
    { item: { puzzle, movesForm: { case: "moves", value: { moves } } } },
    authorized,
  );
  assert.deepEqual([item?.verdict, item?.length], [Verdict.SOLVED, 6n]);
});

test("errors keep their codes", async () => {
  await assert.rejects(client().hint({ puzzle: puzzleOf("1 2/3") }, authorized), {
    code: Code.InvalidArgument,
  });
  await assert.rejects(client().getStatus({}), { code: Code.Unauthenticated });
});
