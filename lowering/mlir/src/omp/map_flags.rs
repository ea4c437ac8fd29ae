//! The offload runtime's flags for a map, as the `omp` dialect spells them.

use fortile_abi::Map;

/// `Map::PARTIAL` is an attribute of its own.
const SPELLINGS: [(Map, &str); 12] = [
    (Map::TO, "to"),
    (Map::FROM, "from"),
    (Map::ALWAYS, "always"),
    (Map::DELETE, "del"),
    (Map::PRESENT, "present"),
    (Map::IMPLICIT, "implicit"),
    (Map::DESCRIPTOR, "ref_ptr"),
    (Map::ATTACH, "attach"),
    (Map::ADDRESS, "return_param"),
    (Map::LITERAL, "literal"),
    (Map::LIST, "ref_ptee"),
    // The dialect has no word for it, and no clause gives this one.
    (Map::UNCHANGED, "priv"),
];

pub fn spell(flags: Map) -> Vec<&'static str> {
    let mut words: Vec<&str> = SPELLINGS.iter().filter(|known| flags.contains(known.0)).map(|known| known.1).collect();
    if !flags.intersects(Map::TO | Map::FROM | Map::DELETE | Map::ATTACH | Map::ADDRESS | Map::LITERAL) {
        words.push("storage");
    }
    words
}

/// From the text of a `map_type` attribute, which MLIR's C interface gives in no other form.
pub fn read(attribute: &str) -> Map {
    let has = |word: &str| attribute.split([' ', '|', '>']).any(|part| part == word);
    SPELLINGS.iter().filter(|known| has(known.1)).map(|known| known.0).collect()
}

#[cfg(test)]
mod tests {
    use super::{read, spell};
    use fortile_abi::Map;

    #[test]
    fn every_set_of_flags_reads_back() {
        for flags in (0..=Map::all().bits()).filter_map(Map::from_bits).filter(|flags| !flags.contains(Map::PARTIAL)) {
            assert_eq!(read(&format!("#omp<clause_map_flags {}>", spell(flags).join("|"))), flags);
        }
    }
}
