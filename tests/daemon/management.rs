//! Labels, filters, cancelling and deleting many jobs, and the status.
