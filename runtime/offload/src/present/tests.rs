//! Random constructs on the fields of one structure, beside a model that counts references field by field.

use super::Table;
use super::transfer::as_rows;
use crate::Text;
use crate::device::Rows;
use crate::device::cpu::Cpu;
use crate::entry::Entry;
use fortile_abi::Map;
use std::ops::Range;

const FIELDS: usize = 6;

#[derive(Clone, Copy, Default)]
struct Field {
    references: usize,
    /// None while it holds no value.
    on_device: Option<u64>,
}

fn table() -> Table {
    Table::new(&Cpu)
}

fn entry(host: &mut [u64], fields: Range<usize>, flags: Map) -> Entry {
    let base = host.as_mut_ptr().expose_provenance();
    Entry { base, first: base + 8 * fields.start, element_bytes: 8 * fields.len(), flags, ..Entry::default() }
}

#[test]
fn fields_move_as_their_reference_counts_say() {
    for seed in 0..200 {
        let (mut random, mut table, mut model) = (fastrand::Rng::with_seed(seed), table(), [Field::default(); FIELDS]);
        let (mut host, mut expected) = (vec![0; FIELDS], vec![Some(0); FIELDS]);
        for step in 1..60 {
            let (at, is_entry) = (random.usize(..FIELDS), random.bool());
            let choices =
                if is_entry { [Map::TO, Map::ALWAYS, Map::empty()] } else { [Map::FROM, Map::ALWAYS, Map::DELETE] };
            let flags: Map = choices.into_iter().filter(|_| random.bool()).collect();
            (host[at], expected[at]) = (step, Some(step));
            // Naming a field twice counts once.
            let one = entry(&mut host, at..at + 1, flags);
            let (entries, field) = ([entry(&mut host, 0..FIELDS, Map::PARTIAL), one.clone(), one], &mut model[at]);
            if is_entry {
                table.enter(&entries, Text::default()).unwrap();
                field.references += 1;
                if flags.contains(Map::TO) && (field.references == 1 || flags.contains(Map::ALWAYS)) {
                    field.on_device = Some(step);
                }
            } else if field.references > 0 {
                table.exit(&entries, Text::default()).unwrap();
                field.references = if flags.contains(Map::DELETE) { 0 } else { field.references - 1 };
                if flags.contains(Map::FROM) && (field.references == 0 || flags.contains(Map::ALWAYS)) {
                    expected[at] = field.on_device;
                }
                field.on_device.take_if(|_| field.references == 0);
            }
            for (at, field) in model.iter().enumerate() {
                assert_eq!(
                    table.find(entry(&mut host, at..at + 1, flags).span()).is_some(),
                    field.references > 0,
                    "seed {seed}"
                );
                assert!(expected[at].is_none_or(|value| value == host[at]), "seed {seed}, step {step}");
            }
            assert_eq!(table.allocations.is_empty(), model.iter().all(|field| field.references == 0), "seed {seed}");
        }
    }
}

#[test]
fn only_an_implicit_map_may_reach_past_what_is_present() {
    let (mut table, mut host) = (table(), [0; FIELDS]);
    let part = table.enter(&[entry(&mut host, 2..4, Map::TO)], Text::default()).unwrap();
    assert!(
        table.enter(&[entry(&mut host, 0..3, Map::TO)], Text::default()).unwrap_err().contains("only partly inside")
    );
    assert_eq!(table.enter(&[entry(&mut host, 0..FIELDS, Map::TO | Map::IMPLICIT)], Text::default()), Ok(part));
}

#[test]
fn parts_of_one_variable_in_separate_memory_are_refused_together() {
    let (mut table, mut host) = (table(), [0; FIELDS]);
    let parts = [0..1, 4..5].map(|fields| entry(&mut host, fields, Map::TO));
    parts.iter().for_each(|part| drop(table.enter(std::slice::from_ref(part), Text::default()).unwrap()));
    assert!(table.enter(&parts, Text::default()).unwrap_err().contains("mapped apart"));
}

#[test]
fn rows_cover_their_pieces_exactly() {
    for seed in 0..500 {
        let (mut random, mut end) = (fastrand::Rng::with_seed(seed), 0);
        let piece = |_| {
            let start = end + random.usize(1..3);
            end = start + random.usize(1..3);
            start..end
        };
        let pieces: Vec<Range<usize>> = (0..12).map(piece).collect();
        assert_eq!(as_rows(&pieces).into_iter().flat_map(Rows::each).collect::<Vec<_>>(), pieces, "seed {seed}");
    }
    assert_eq!(as_rows(&[0..8, 80..88, 160..168]), [Rows { host: 0, bytes: 8, count: 3, pitch: 80 }]);
}

#[test]
fn unchanged_data_comes_back_only_if_another_construct_had_it() {
    for is_shared in [false, true] {
        let (mut table, mut host) = (table(), [1; FIELDS]);
        let [reader, other] =
            [Map::UNCHANGED, Map::empty()].map(|own| [entry(&mut host, 0..FIELDS, Map::TO | Map::FROM | own)]);
        table.enter(&reader, Text::default()).unwrap();
        if is_shared {
            table.enter(&other, Text::default()).unwrap();
            table.exit(&other, Text::default()).unwrap();
        }
        host.fill(2);
        table.exit(&reader, Text::default()).unwrap();
        assert_eq!(std::hint::black_box(&mut host)[0], if is_shared { 1 } else { 2 });
    }
}
