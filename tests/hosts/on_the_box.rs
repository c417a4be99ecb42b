//! `ssh box -t fm`.
