//! A chain of valid modules, each of which uses the one before it.

use fastrand::Rng;

const PLAIN_TYPES: [&str; 9] =
    ["integer", "integer(1)", "integer(8)", "real", "real(8)", "complex", "complex(8)", "logical", "logical(1)"];

#[derive(Clone, Copy, PartialEq)]
enum Sort {
    /// A small positive integer constant.
    Count,
    /// A constant array of those, with three elements.
    Counts,
    IntegerVariable,
    /// Every component has a default value.
    Type,
    Interface,
    /// Pure, from one integer to another.
    Function,
    Generic,
    Other,
}

struct Generator {
    rng: Rng,
    /// What the module can name so far.
    known: Vec<(Sort, String)>,
    /// The module's own.
    declarations: Vec<String>,
    procedures: Vec<String>,
    serial: usize,
}

pub fn random(seed: u64) -> Vec<String> {
    let rng = Rng::with_seed(seed);
    let mut generator =
        Generator { rng, known: Vec::new(), declarations: Vec::new(), procedures: Vec::new(), serial: 0 };
    (0..generator.rng.usize(1..=3)).map(|number| generator.module(number)).collect()
}

impl Generator {
    fn one_of<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.rng.usize(..choices.len())]
    }

    fn known(&mut self, sort: Sort) -> Option<String> {
        self.rng
            .choice(self.known.iter().filter(|known| known.0 == sort).collect::<Vec<_>>())
            .map(|known| known.1.clone())
    }

    fn new_name(&mut self) -> String {
        self.serial += 1;
        format!("{}{}", self.rng.lowercase(), self.serial + 10)
    }

    fn module(&mut self, number: usize) -> String {
        let mut lines = vec![format!("module m{number}")];
        if number > 0 {
            lines.push(self.use_statement(number - 1));
        }
        lines.push(self.one_of(&["", "", "use iso_c_binding", "use iso_fortran_env, only: wide => int64"]).into());
        (0..self.rng.usize(5..20)).for_each(|_| self.declaration());
        let is_private = self.rng.bool();
        lines.push(if is_private { "private" } else { "" }.into());
        let rng = &mut self.rng;
        self.known.retain(|(_, name)| {
            let is_public = rng.u8(..5) > 0;
            if is_public == is_private {
                lines.push(format!("{} :: {name}", if is_public { "public" } else { "private" }));
            }
            is_public
        });
        lines.append(&mut self.declarations);
        lines.push("contains".into());
        lines.append(&mut self.procedures);
        lines.join("\n") + "\nend\n"
    }

    fn use_statement(&mut self, module: usize) -> String {
        let (has_only_list, mut list) = (self.rng.bool(), Vec::new());
        for (sort, name) in std::mem::take(&mut self.known) {
            match self.rng.u8(..6) {
                0 => {
                    let local = self.new_name();
                    list.push(format!("{local} => {name}"));
                    self.known.push((sort, local));
                }
                1 if has_only_list => {}
                _ => {
                    if has_only_list {
                        list.push(name.clone());
                    }
                    self.known.push((sort, name));
                }
            }
        }
        let start = if has_only_list {
            ", only: "
        } else if list.is_empty() {
            ""
        } else {
            ", "
        };
        format!("use m{module}{start}{}", list.join(", &\n"))
    }

    fn count(&mut self) -> String {
        match (self.rng.u8(..3), self.known(Sort::Count), self.known(Sort::Counts)) {
            (0, Some(name), _) => name,
            (1, _, Some(name)) => format!("{name}({})", self.rng.u8(1..=3)),
            _ => self.rng.u8(1..5).to_string(),
        }
    }

    /// A type that has a constant size, and a value of it.
    fn type_and_value(&mut self) -> (String, String) {
        if let (0, Some(name)) = (self.rng.u8(..4), self.known(Sort::Type)) {
            return (format!("type({name})"), format!("{name}()"));
        }
        if self.rng.u8(..4) == 0 {
            let text: Vec<String> = (0..3)
                .map(|_| format!("char({})", self.rng.choice([0, 10, 34, 39, 48, 92, 110, 200]).unwrap()))
                .collect();
            return (format!("character({})", self.count()), text.join("//"));
        }
        let ty = self.one_of(&PLAIN_TYPES);
        let real = format!("{:e}", self.rng.f64() * 10f64.powi(self.rng.i32(-30..30))).replace('e', "d");
        let value = match &ty[..4] {
            "inte" => self.rng.i8(..).to_string(),
            "real" => format!("-{real}"),
            "comp" => format!("({real}, -0.0)"),
            _ => self.one_of(&[".true.", ".false."]).into(),
        };
        (ty.into(), value)
    }

    fn constant_bounds(&mut self) -> String {
        let bounds: Vec<String> =
            (0..self.rng.u8(..3)).map(|_| format!("{}:{}", self.rng.i8(-1..=2), self.count())).collect();
        if bounds.is_empty() { String::new() } else { format!("({})", bounds.join(", ")) }
    }

    fn declaration(&mut self) {
        let (name, (ty, value), bounds) = (self.new_name(), self.type_and_value(), self.constant_bounds());
        let (sort, text) = match self.rng.u8(..14) {
            0 => (
                Sort::Count,
                format!("integer({}), parameter :: {name} = {}", self.one_of(&["2", "4", "8"]), self.count()),
            ),
            1 => (Sort::Counts, format!("integer, parameter :: {name}(*) = [integer :: 3, 1, {}]", self.count())),
            2 => (Sort::Other, format!("{ty}, parameter :: {name}{bounds} = {value}")),
            3 => (
                Sort::IntegerVariable,
                format!("integer{} :: {name}", self.one_of(&["", "(8)", ", protected", ", bind(c)"])),
            ),
            4 => {
                let attribute = self.one_of(&["", ", target", ", volatile", ", save, protected"]);
                let directive = self.one_of(&[
                    "!",
                    "!",
                    "!$omp threadprivate",
                    "!$omp declare target link",
                    "!$omp declare target device_type(nohost) enter",
                ]);
                (Sort::Other, format!("{ty}{attribute} :: {name}{bounds} = {value}\n{directive}({name})"))
            }
            5 => (
                Sort::Other,
                format!("{ty}, {} :: {name}(:, :)", self.one_of(&["allocatable", "pointer", "pointer, contiguous"])),
            ),
            6 | 7 => (Sort::Type, self.derived_type(&name)),
            8 => (
                Sort::Interface,
                format!(
                    "{}interface\n{}\nend interface",
                    self.one_of(&["", "abstract "]),
                    self.procedure(&name, "import", "real")
                ),
            ),
            9 => {
                let model = self.known(Sort::Interface).unwrap_or("real".into());
                (Sort::Other, format!("procedure({model}){} :: {name}", self.one_of(&["", ", pointer"])))
            }
            10 => {
                self.procedures.push(format!("pure integer function {name}(k)\nintent(in) :: k\n{name} = k\nend"));
                (Sort::Function, String::new())
            }
            11 => {
                let other = self.new_name();
                let pair = format!("real :: {name}, {other}(0:3)");
                let text = match self.rng.usize(..3) {
                    0 => format!("{pair}\ncommon /{name}/ {name}, {other}"),
                    1 => format!("{pair}\nequivalence ({name}, {other}(2))"),
                    _ => format!("real, public :: {name}s, {other}(0:3)\nnamelist /{name}/ {other}, {name}s"),
                };
                (Sort::Other, text)
            }
            _ => return self.generic(name),
        };
        self.declarations.push(text);
        self.known.push((sort, name));
    }

    fn derived_type(&mut self, name: &str) -> String {
        let mut lines = vec![format!("type {name}")];
        for number in 0..self.rng.u8(1..5) {
            let ((ty, value), bounds, access) =
                (self.type_and_value(), self.constant_bounds(), self.one_of(&["", ", private"]));
            lines.push(match (self.rng.u8(..6), self.known(Sort::Interface)) {
                (0, _) => format!("type({name}), pointer{access} :: c{number} => null()"),
                (1, _) => format!("{ty}, allocatable{access} :: c{number}(:)"),
                (2, Some(model)) => format!("procedure({model}), pointer, nopass :: c{number} => null()"),
                _ => format!("{ty}{access} :: c{number}{bounds} = {value}"),
            });
        }
        lines.join("\n") + "\nend type"
    }

    /// Makes or extends one, with a procedure whose first argument has a type of its own.
    fn generic(&mut self, specific: String) {
        let ty = self.new_name();
        let name = self.known(Sort::Generic).filter(|_| self.rng.bool()).unwrap_or_else(|| {
            let name = if self.rng.bool() { ty.clone() } else { self.new_name() };
            self.known.push((Sort::Generic, name.clone()));
            name
        });
        self.declarations
            .push(format!("type {ty}\nend type\ninterface {name}\nmodule procedure {specific}\nend interface"));
        let procedure = self.procedure(&specific, "", &format!("type({ty})"));
        self.procedures.push(procedure);
    }

    /// In terms of the dummies `n` and `int`, and of the module.
    fn extent(&mut self) -> String {
        match (
            self.rng.u8(..7),
            self.known(Sort::IntegerVariable),
            self.known(Sort::Counts),
            self.known(Sort::Function),
        ) {
            (0, Some(variable), ..) => format!("{variable} + n"),
            (1, _, Some(table), _) => format!("{table}(n)"),
            (2, .., Some(function)) => format!("{function}(n)"),
            (3, ..) => format!("max(n, {}) * (int - 1)", self.count()),
            (4, ..) => "-n**2 + own(int) + shared".into(),
            (5, ..) => "n".into(),
            _ => self.count(),
        }
    }

    fn procedure(&mut self, name: &str, import: &str, first: &str) -> String {
        let (prefix, result) = (self.one_of(&["", "recursive ", "impure "]), self.one_of(&["", " result(r)"]));
        let mut lines = vec![
            format!("{prefix}function {name}(first, n, int, a, b){result}\n{import}\n{first} :: first"),
            "integer, intent(in) :: n\ninteger(8), value :: int".into(),
            "integer, parameter :: own(2) = [4, 5]\ninteger :: shared\ncommon /sizes/ unused, shared".into(),
        ];
        for dummy in ["a", "b", if result.is_empty() { name } else { "r" }] {
            let ty =
                if self.rng.u8(..4) == 0 { format!("character({})", self.extent()) } else { self.type_and_value().0 };
            lines.push(match self.rng.u8(..if dummy.len() == 1 && dummy != "r" { 7 } else { 3 }) {
                0 => format!("{ty} :: {dummy}"),
                1 => format!("{ty} :: {dummy}({}:{})", self.extent(), self.extent()),
                2 => format!("{ty}, allocatable :: {dummy}(:)"),
                3 => format!("{ty}, optional, intent(inout) :: {dummy}({}:, :)", self.extent()),
                4 => format!("{ty}, target :: {dummy}({}, *)", self.extent()),
                5 => {
                    format!("interface\nsubroutine {dummy}(x, *)\ncharacter(*) x\nend\nend interface\noptional {dummy}")
                }
                _ => format!("procedure({}) :: {dummy}", self.known(Sort::Interface).unwrap_or_default()),
            });
        }
        lines.join("\n") + "\nend"
    }
}
