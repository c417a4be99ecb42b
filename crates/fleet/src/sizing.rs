//! Which client a session takes its size from.

use jiff::Timestamp;
use terminal::Size;

/// What an attached client brings to that choice.
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub struct Seat {
    pub size: Size,
    pub read_only: bool,
    pub attached_at: Timestamp,
    pub typed_at: Option<Timestamp>,
}

/// The size of the client that typed last or, if none has, of the first to attach. A read-only client
/// changes nothing about a session, so with only those there is no choice.
pub fn choose<'a>(seats: impl IntoIterator<Item = &'a Seat>) -> Option<Size> {
    let writers = seats.into_iter().filter(|seat| !seat.read_only);
    writers.max_by_key(|seat| (seat.typed_at, std::cmp::Reverse(seat.attached_at))).map(|seat| seat.size)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn seat(rows: u16, attached: i64, typed: Option<i64>) -> Seat {
        let at = |second| Timestamp::from_second(second).unwrap();
        Seat {
            size: Size::new(rows, 80),
            read_only: false,
            attached_at: at(attached),
            typed_at: typed.map(at),
        }
    }

    #[test]
    fn the_last_typist_or_else_the_first_client_decides() {
        let rows = |seats: &[Seat]| choose(seats).map(Size::rows);
        assert_eq!(rows(&[seat(10, 1, None), seat(20, 2, None)]), Some(10));
        assert_eq!(rows(&[seat(10, 1, Some(3)), seat(20, 2, Some(4)), seat(30, 5, None)]), Some(20));
        assert_eq!(rows(&[Seat { read_only: true, ..seat(10, 1, None) }]), None);
    }
}
