//! Adding and removing hosts, and keeping their links.
