//! Commands on other hosts, and over a link that breaks.
