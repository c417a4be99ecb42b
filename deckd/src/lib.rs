//! deckd
