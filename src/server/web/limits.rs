//! Limits of calls in JSON.

/// The longest JSON text of one request, or of one item in a stream of requests.
pub const MAX_JSON_BYTES: usize = 16 << 20;

/// A message that takes up to this much memory is translated on the tokio thread, and a larger one
/// on a compute thread. A full chunk of moves is small, so it does not queue behind searches.
pub const INLINE_MESSAGE_BYTES: u64 = 3 << 20;

/// What the parts of a `DynamicMessage` take at most. A message is a node of a B-tree, a list
/// begins with room for four values, and it grows by doubling.
pub const MESSAGE_BYTES: u64 = 12 * (size_of::<prost_reflect::Value>() as u64 + 8);
pub const LIST_BYTES: u64 = 2 * VALUE_BYTES;
pub const VALUE_BYTES: u64 = 2 * size_of::<prost_reflect::Value>() as u64 + 16;

/// The copies of a string that exist while it is translated, or quoted in an error.
pub const TEXT_COPIES: u64 = 6;

/// How long a browser may remember the answer to a preflight request, in seconds.
pub const PREFLIGHT_SECONDS: u32 = 600;
