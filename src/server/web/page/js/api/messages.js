// Types for the parts of solver.proto that the page uses, in proto3's JSON mapping: 64-bit
// integers are strings, and a field that has its default value is absent.

/** @typedef {{shape: number[], cells: (string | number)[]}} Board */

/**
 * @typedef {object} PuzzleMessage
 * @property {string} [text]
 * @property {Board} [board]
 * @property {string} [goal]
 * @property {Board} [goalBoard]
 * @property {number[]} [shape]
 * @property {string} [format]
 * @property {string} [blank]
 * @property {string} [pieces]
 * @property {string} [metric]
 */

/**
 * @typedef {object} Reading
 * @property {Board} start
 * @property {Board} goal
 * @property {string} [goalName]
 * @property {string[]} [notes]
 * @property {string} [pieces]
 * @property {string} [metric]
 */

/** @typedef {{index?: string, tile?: number, source: number[], target: number[]}} Move */
/** @typedef {{moves?: Move[]}} MoveChunk */

/**
 * @typedef {object} Progress
 * @property {string} [state]
 * @property {string} [lowerBound]
 * @property {string} [bestLength]
 * @property {string} [nodes]
 * @property {string} [workTime]
 * @property {boolean} [proofIsFar]
 * @property {string} [timeToProof]
 */

/**
 * @typedef {object} JobResult
 * @property {string} outcome
 * @property {string} [length]
 * @property {string} [lowerBound]
 * @property {string} [reason]
 * @property {string} [stoppedBy]
 * @property {string} [nodes]
 * @property {string} [workTime]
 * @property {boolean} [remembered]
 */

/**
 * @typedef {object} JobEvent
 * @property {Reading & {jobId: string}} [accepted]
 * @property {Progress} [progress]
 * @property {Progress & {length?: string, steps?: string}} [solution]
 * @property {MoveChunk} [moves]
 * @property {JobResult} [result]
 */

/**
 * @typedef {object} Job
 * @property {string} jobId
 * @property {number[]} [shape]
 * @property {boolean} [detached]
 * @property {string} [submitTime]
 * @property {Progress} [progress]
 * @property {JobResult} [result]
 * @property {string} [failure]
 * @property {string} [label]
 */

/**
 * @typedef {object} Status
 * @property {string} [version]
 * @property {number} [threads]
 * @property {string} [queuedJobs]
 * @property {string} [runningJobs]
 * @property {string} [memoryUsed]
 * @property {string} [memoryLimit]
 * @property {string} [storeProblem]
 */

/**
 * @typedef {object} Hint
 * @property {string} outcome
 * @property {string} [distance]
 * @property {string} [lowerBound]
 * @property {Move[]} [moves]
 * @property {boolean} [proven]
 * @property {string} [reason]
 */

/**
 * @typedef {object} Verdict
 * @property {string} verdict
 * @property {string} [reason]
 * @property {string} [length]
 * @property {string} [lowerBound]
 * @property {string} [excess]
 * @property {boolean} [excessIsExact]
 * @property {boolean} [oppositeConventionSolves]
 * @property {string} [remainingDistance]
 * @property {string[]} [notes]
 * @property {Board} [finalBoard]
 */

/** @typedef {{length?: string, unreachable?: boolean, error?: string}} RouteAnswer */

/**
 * @typedef {object} Replies The reply of each unary method.
 * @property {Reading} ReadPuzzle
 * @property {Hint} Hint
 * @property {{item: Verdict}} VerifyOne
 * @property {{job: Job}} GetJob
 * @property {{job: Job}} CancelJob
 * @property {{jobs?: Job[], nextPageToken?: string}} ListJobs
 * @property {Status} GetStatus
 * @property {{boardId: string}} SubmitBoard
 * @property {{answers?: RouteAnswer[]}} Query
 */

/**
 * @typedef {object} Events The events of each streaming method.
 * @property {JobEvent} SolveNk
 * @property {JobEvent} WatchJob
 * @property {{board?: Board}} Scramble
 * @property {{total?: {solutions?: string}}} ListSolutions
 * @property {{answer?: RouteAnswer, moves?: MoveChunk}} QueryMoves
 */

export {};
