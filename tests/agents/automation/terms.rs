//! What a run's tasks are given.
