//! Boards and batches as people write them.
