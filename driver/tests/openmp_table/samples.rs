//! A small valid use of every directive, and of every clause on it.

use fortile_openmp::{Association, ClauseKind, Leaf};

/// Ends the lines of the directive under test, as against those that it needs around it.
const MARK: &str = "! under test";

const FRAME: &str = "module sample
use omp_lib
use iso_c_binding
type box
  integer :: item
end type
integer :: own, table(4), spare(4)
!$omp threadprivate(own)
MODULE_PART
contains
subroutine other(a, address)
integer :: a(8, 8)
type(c_ptr) :: address
end subroutine
subroutine base(a, address)
integer :: a(8, 8)
type(c_ptr) :: address
VARIANT_PART
end subroutine
subroutine example(a, n, x, flag, address, event, object, view)
integer :: a(8, 8), n, x, i, j, local(4)
logical :: flag
type(c_ptr) :: address
integer(omp_event_handle_kind) :: event
integer(omp_depend_kind) :: object
integer, pointer :: view(:)
integer, allocatable :: heap(:)
DECLARATION_PART
EXECUTABLE_PART
!$omp atomic
table(1) = table(1) + local(n)
end subroutine
end module
";

const WORK: &str = "x = x + a(n, 1) + local(n) + view(n)";
const NEST: &str = "do j = 1, 8\ndo i = 1, 8\na(i, j) = x + local(n) + view(i)\nend do\nend do";
const CALL: &str = "call base(a, address)";

pub fn without_directive(source: &str) -> String {
    source.lines().map(|line| if line.ends_with(MARK) { "" } else { line }).collect::<Vec<_>>().join("\n")
}

/// `tested` chooses the surroundings, for the clauses that need their own.
pub fn source(leaf: Leaf, tested: Option<ClauseKind>, clauses: &str) -> String {
    let line = format!("!$omp {}{} {clauses} {MARK}", leaf.name(), argument(leaf));
    let variant = "!$omp declare variant(other) match(construct={dispatch})";
    let parts = match leaf {
        Leaf::DeclareVariant => ["", &line, "", &format!("!$omp dispatch\n{CALL}")].map(String::from),
        Leaf::Dispatch => ["", variant, "", &format!("{line}\n{CALL}")].map(String::from),
        Leaf::DeclareSimd | Leaf::Allocate => ["", "", &line, ""].map(String::from),
        _ if leaf.association() == Association::Declarative => [&line, "", "", ""].map(String::from),
        _ => ["", "", "", &executable(leaf, tested, &line)].map(String::from),
    };
    let names = ["MODULE_PART", "VARIANT_PART", "DECLARATION_PART", "EXECUTABLE_PART"];
    names.into_iter().zip(parts).fold(FRAME.into(), |text, (name, part)| text.replace(name, &part))
}

fn argument(leaf: Leaf) -> &'static str {
    match leaf {
        Leaf::Critical => "(name)",
        Leaf::Depobj => "(object)",
        Leaf::Threadprivate => "(table)",
        Leaf::Allocate => "(local)",
        Leaf::DeclareVariant => "(other)",
        Leaf::DeclareMapper => "(box :: it)",
        Leaf::DeclareReduction => "(joined : integer : omp_out = omp_out + omp_in)",
        _ => "",
    }
}

fn executable(leaf: Leaf, tested: Option<ClauseKind>, line: &str) -> String {
    use ClauseKind::*;
    let inside = |outer: &str, body: &str| format!("!$omp {outer}\n{body}\n!$omp end {outer}");
    let in_loop = |outer: &str, body: &str| format!("!$omp {outer}\ndo i = 1, 8\n{body}\nend do");
    let name = leaf.name().replace("begin ", "") + argument(leaf);
    let block = |body: &str| format!("{line}\n{body}\n!$omp end {name} {MARK}");
    match (leaf, tested) {
        (Leaf::Atomic, Some(Read)) => format!("{line}\nn = x"),
        (Leaf::Atomic, Some(Write)) => format!("{line}\nx = n"),
        (Leaf::Atomic, Some(Capture)) => block("n = x\nx = x + 1"),
        (Leaf::Atomic, Some(Compare | Fail | Weak)) => format!("{line}\nif (x == 1) x = n"),
        (Leaf::Atomic, _) => format!("{line}\nx = x + 1"),
        (Leaf::Allocators, _) => format!("{line}\nallocate(heap(n))"),
        (Leaf::Ordered, Some(Depend | Doacross)) => in_loop("do ordered(1)", line),
        (Leaf::Ordered, Some(Simd)) => in_loop("simd", &block(WORK)),
        (Leaf::Ordered, _) => in_loop("do ordered", &block(WORK)),
        (Leaf::Scan, _) => in_loop("do reduction(inscan, +: x)", &format!("x = x + i\n{line}\na(i, 1) = x")),
        (Leaf::Section, _) => inside("sections", &format!("{WORK}\n{line}\n{WORK}")),
        (Leaf::Cancel | Leaf::CancellationPoint, Some(Do)) => in_loop("do", line),
        (Leaf::Cancel | Leaf::CancellationPoint, Some(Sections)) => inside("sections", line),
        (Leaf::Cancel | Leaf::CancellationPoint, Some(Taskgroup)) => inside("task", line),
        (Leaf::Cancel | Leaf::CancellationPoint, _) => inside("parallel", line),
        (Leaf::Distribute, _) => inside("teams", &format!("{line}\n{NEST}")),
        (Leaf::Workshare, _) => block("a = x"),
        (Leaf::TargetData, _) => block(&format!("{CALL}\n{WORK}")),
        _ => match leaf.association() {
            Association::Loop => format!("{line}\n{NEST}"),
            Association::Block => block(WORK),
            _ => line.into(),
        },
    }
}

/// What the directive cannot do without.
pub fn least_clauses(leaf: Leaf) -> &'static str {
    match leaf {
        Leaf::Cancel | Leaf::CancellationPoint => "parallel",
        Leaf::Scan => "inclusive(x)",
        Leaf::Depobj => "destroy",
        Leaf::Tile => "sizes(2, 2)",
        Leaf::Unroll => "full",
        Leaf::TargetData | Leaf::TargetEnterData => "map(to: a)",
        Leaf::TargetExitData => "map(from: a)",
        Leaf::TargetUpdate => "to(a)",
        Leaf::DeclareVariant => "match(construct={dispatch})",
        Leaf::DeclareTarget => "enter(table)",
        Leaf::DeclareMapper => "map(it%item)",
        Leaf::Requires => "atomic_default_mem_order(seq_cst)",
        Leaf::Allocate => "allocator(omp_default_mem_alloc)",
        Leaf::Allocators => "allocate(align(256): heap)",
        Leaf::Metadirective => "otherwise(barrier)",
        Leaf::BeginMetadirective => "otherwise(parallel)",
        Leaf::Assume | Leaf::Assumes => "no_openmp",
        Leaf::Error => "at(execution)",
        _ => "",
    }
}

/// The other clauses that it needs, and the clause itself.
pub fn clause(leaf: Leaf, kind: ClauseKind) -> (&'static str, &'static str) {
    use ClauseKind::*;
    let others = match (leaf, kind) {
        (Leaf::Cancel, If) | (Leaf::Error, Message | Severity) | (Leaf::DeclareTarget, DeviceType | Indirect) => {
            least_clauses(leaf)
        }
        (Leaf::TargetData | Leaf::TargetEnterData | Leaf::TargetExitData | Leaf::TargetUpdate, _) => {
            least_clauses(leaf)
        }
        (Leaf::Taskgroup, Allocate) => "task_reduction(+: x)",
        (Leaf::Taskwait, Nowait) => "depend(in: x)",
        (Leaf::Allocators, _) => "",
        (Leaf::Error, At) => "severity(warning)",
        (_, Allocate) => "private(x)",
        (Leaf::Task | Leaf::Taskloop, Firstprivate) => "default(shared)",
        (_, Shared) => "default(firstprivate)",
        (_, Fail | Weak) => "compare",
        (_, AdjustArgs | AppendArgs) => least_clauses(leaf),
        _ => "",
    };
    let text = match (leaf, kind) {
        (Leaf::Metadirective, Default) => "default(barrier)",
        (Leaf::Metadirective, When) => "when(user={condition(flag)}: barrier)",
        (Leaf::BeginMetadirective, Default) => "default(parallel)",
        (Leaf::BeginMetadirective, When) => "when(user={condition(flag)}: parallel)",
        (Leaf::Ordered, Depend) => "depend(source)",
        (Leaf::Depobj, Update) => "update(in)",
        (Leaf::DeclareTarget, To) => "to(table)",
        (Leaf::TargetEnterData, Map) => "map(to: x)",
        (Leaf::Loop, Lastprivate) => "lastprivate(j)",
        (Leaf::Allocators | Leaf::DeclareMapper, _) | (_, Otherwise | Match | Sizes | At | Enter | Allocator) => {
            least_clauses(leaf)
        }
        _ => usual_text(kind),
    };
    (others, text)
}

fn usual_text(kind: ClauseKind) -> &'static str {
    const TEXTS: &str = "absent(task); adjust_args(need_device_ptr: address); affinity(a); align(256);
        aligned(view: 64); allocate(omp_default_mem_alloc: x); append_args(interop(target));
        atomic_default_mem_order(seq_cst); bind(parallel); collapse(2); contains(task); copyin(own); copyprivate(own);
        default(private); defaultmap(tofrom: scalar); depend(in: x); detach(event); device(n); device_type(host);
        dist_schedule(static, 2); doacross(source:); exclusive(x); fail(seq_cst); filter(n); final(flag);
        firstprivate(x, a); from(x); grainsize(n); has_device_addr(a); hint(1); holds(own > 0); if(flag);
        in_reduction(+: x); inclusive(x); initializer(omp_priv = 1); is_device_ptr(address); lastprivate(x); linear(x);
        link(table); map(from: x); message('text'); nocontext(flag); nontemporal(a); novariants(flag); num_tasks(n);
        num_teams(n); num_threads(n); order(concurrent); partial(2); priority(n); private(x); proc_bind(close);
        reduction(+: x); safelen(4); schedule(dynamic); severity(warning); shared(x); simdlen(4); task_reduction(+: x);
        thread_limit(n); to(x); uniform(n); use_device_addr(a); use_device_ptr(address); uses_allocators(object)";
    let is_of_kind = |text: &&str| text.split('(').next() == Some(kind.name());
    TEXTS.split(';').map(str::trim).find(is_of_kind).unwrap_or(kind.name())
}
