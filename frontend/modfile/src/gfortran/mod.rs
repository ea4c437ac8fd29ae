//! Translates a module file of gfortran into the text of one of ours.
//!
//! Such a file has a copy of all that its module uses. Data and types are taken from the modules that declare them,
//! where those can be found, so that two ways to one entity agree. Procedures agree by their link names.

mod constants;
mod entities;
mod nodes;
mod symbols;

use crate::library::Search;
use entities::Declarer;
use fortile_tree::printer::join;
use indexmap::IndexMap;
use nodes::Node;
use std::collections::{HashMap, HashSet};
use std::io::Read;
use symbols::{Contents, Symbol};

/// Those of gfortran 8 to 14, and of gfortran 15.
const FIRST_LINES: [&str; 2] = ["GFORTRAN module version '15'", "GFORTRAN module version '16'"];
const LARGEST: u64 = 256 << 20;
const DAMAGED: &str = "it is a damaged module file of gfortran";

/// In gfortran's order. It lists each comparison twice, for its two spellings.
const OPERATORS: &str = "+ - + - * / ** // .and. .or. .eqv. .neqv. == /= > >= < <= == /= > >= < <= .not.";

/// The public names of the modules that have been looked into.
#[derive(Default)]
pub struct Exports(HashMap<String, HashSet<String>>);

pub fn is_theirs(file: &[u8]) -> bool {
    file.starts_with(&[0x1f, 0x8b])
}

fn with_contents<T>(file: &[u8], work: impl FnOnce(&Contents) -> T) -> Result<T, &'static str> {
    let mut bytes = Vec::new();
    flate2::read::GzDecoder::new(file).take(LARGEST).read_to_end(&mut bytes).map_err(|_| DAMAGED)?;
    let text = String::from_utf8_lossy(&bytes);
    let (first_line, rest) = text.split_once('\n').ok_or(DAMAGED)?;
    if !FIRST_LINES.iter().any(|known| first_line.starts_with(known)) {
        return Err("it is in none of the formats of gfortran 8 to 15");
    }
    Ok(work(&Contents::read(&nodes::parse(rest).ok_or(DAMAGED)?).ok_or(DAMAGED)?))
}

impl Exports {
    /// The start of a `use` statement that gives the symbol, if there is one.
    fn source_of(&mut self, symbol: &Symbol, search: &Search) -> Option<String> {
        let module = symbol.module.trim_start_matches('_');
        let builtin =
            search.builtin_sources.iter().find(|own| own.0.strip_suffix(".f90") == Some(module) && module != "mpi");
        if builtin.is_none() && symbol.flavour() == "PROCEDURE" {
            return None;
        }
        let names = self.0.entry(module.into()).or_insert_with(|| match builtin {
            Some((_, text)) => text.split(|c: char| !c.is_alphanumeric() && c != '_').map(String::from).collect(),
            None => {
                let file = search.file_of(module).and_then(|path| std::fs::read(path).ok()).unwrap_or_default();
                with_contents(&file, |contents| contents.names.iter().map(|named| named.0.clone()).collect())
                    .unwrap_or_default()
            }
        });
        let nature = if builtin.is_some() { ",intrinsic::" } else { " " };
        names.contains(&symbol.name.to_ascii_lowercase()).then(|| format!("use{nature}{module}"))
    }
}

pub fn translate(module: &str, file: &[u8], search: &Search, exports: &mut Exports) -> Result<String, &'static str> {
    with_contents(file, |contents| {
        let mut translation =
            Translation { contents, named: IndexMap::new(), private: Vec::new(), names: HashMap::new() };
        let generics = translation.generics();
        let commons = translation.commons();
        let (mut uses, mut declarations) = (Vec::new(), Vec::new());
        let declarer = Declarer { contents, type_names: &translation.names };
        let mut declared = HashSet::new();
        for (name, symbol) in &translation.named {
            match (symbol.module != module).then(|| exports.source_of(symbol, search)).flatten() {
                Some(source) => uses.push(format!("{source},only:{name}=>{}", symbol.name.to_ascii_lowercase())),
                None => {
                    let refused = |why: &str| format!("gfortran {why}::{name}");
                    declarations.push(declarer.declaration(name, *symbol).unwrap_or_else(refused));
                    declared.insert(symbol.id);
                }
            }
        }
        let commons = commons.into_iter().filter(|common| declared.contains(common.0)).map(|common| common.1).collect();
        let private = translation.private.iter().map(|name| format!("private::{name}")).collect();
        [vec![format!("module {module}")], uses, declarations, commons, generics, private, vec!["end\n".into()]]
            .concat()
            .join("\n")
    })
}

/// Gives a name to each symbol that is public, or that a public one needs.
struct Translation<'c, 'n> {
    contents: &'c Contents<'n>,
    named: IndexMap<String, Symbol<'n>>,
    private: Vec<String>,
    /// The first name of each symbol.
    names: HashMap<&'n str, String>,
}

impl<'n> Translation<'_, 'n> {
    fn name(&mut self, symbol: Symbol<'n>) -> String {
        self.names.get(symbol.id).cloned().unwrap_or_else(|| {
            let name = format!("{}${}", symbol.name.to_ascii_lowercase(), symbol.id);
            self.private.push(name.clone());
            self.add(name.clone(), symbol);
            name
        })
    }

    fn add(&mut self, name: String, symbol: Symbol<'n>) {
        self.names.entry(symbol.id).or_insert(name.clone());
        self.named.insert(name, symbol);
    }

    /// Names the public symbols, the types and the specific procedures. Returns the generic interfaces.
    fn generics(&mut self) -> Vec<String> {
        let contents = self.contents;
        for (name, symbol) in contents.names.iter().filter(|(_, symbol)| !symbol.has("GENERIC")) {
            self.add(name.clone(), *symbol);
        }
        let is_type = |symbol: &&Symbol| symbol.flavour() == "DERIVED" && !symbol.name.starts_with('_');
        let mut types: Vec<&Symbol> = contents.symbols.values().filter(is_type).collect();
        types.sort_by_key(|symbol| symbol.id);
        types.into_iter().for_each(|symbol| drop(self.name(*symbol)));
        let operators =
            OPERATORS.split(' ').map(|spelling| format!("operator({spelling})")).chain(["assignment(=)".into()]);
        let after_heading = |list: &'n Node<'n>| list.items().get(2..).unwrap_or_default();
        let all = operators
            .zip(contents.operators.iter().map(Node::items))
            .chain(
                contents
                    .defined_operators
                    .iter()
                    .map(|list| (format!("operator(.{}.)", list.at(0).text()), after_heading(list))),
            )
            .chain(contents.generics.iter().map(|list| (list.at(0).text().into(), after_heading(list))));
        let mut interfaces = Vec::new();
        for (name, ids) in all.filter(|generic| !generic.0.starts_with(['_', '@'])) {
            let specifics =
                ids.iter().filter_map(|id| contents.symbols.get(id.text())).filter(|own| own.flavour() == "PROCEDURE");
            let specifics = join(specifics, |specific| self.name(*specific));
            if !specifics.is_empty() {
                interfaces.push(format!("interface {name}\nprocedure::{specifics}\nend interface"));
            }
        }
        interfaces
    }

    /// The statements for each block, with the number of its first member.
    fn commons(&mut self) -> Vec<(&'n str, String)> {
        let symbols = &self.contents.symbols;
        let mut statements = Vec::new();
        for block in self.contents.commons {
            let (name, first) = (block.at(0).text().replace("__BLNK__", ""), block.at(1).text());
            let members = std::iter::successors(symbols.get(first), |member| symbols.get(member.next_in_common));
            let mut text = format!("common/{name}/{}", join(members.take(symbols.len()), |member| self.name(*member)));
            if let label @ [_, ..] = block.at(4).text().as_bytes() {
                text += &format!("\nbind(c,name=\"{}\")::/{name}/", label.escape_ascii());
            }
            statements.push((first, text));
        }
        statements
    }
}
