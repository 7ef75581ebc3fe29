//! Read-only access to a cluster.
