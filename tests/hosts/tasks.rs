//! Tasks on other hosts.
