//! Calls: of procedures, of OpenMP's queries, and of the host's libraries, which a GPU lacks.

use super::*;

/// What the user wrote to need a routine of the host, by the start of its name.
const MISSING: [(&str, &str); 6] = [
    ("_FortranAio", "input and output"),
    ("_FortranA", "this intrinsic procedure"),
    ("__kmpc_doacross", "'ordered(n)'"),
    ("__kmpc_task", "a task reduction"),
    ("__kmpc_error", "the 'error' directive"),
    ("__kmpc_", "this directive"),
];

impl Builder<'_, '_> {
    pub(super) fn check_operations(&mut self, statement: &Stmt) {
        let called = usize::from(callee(statement).is_some());
        let mut functions = 0;
        for expression in statement.expressions() {
            expression.walk(&mut |part| match part {
                Expr::Op(Op::Math(name), ..) if !machine::MATH.split_whitespace().any(|known| known == *name) => {
                    let feature =
                        name.strip_prefix('c').map_or(format!("'bessel_{name}'"), |real| format!("complex '{real}'"));
                    self.refuse(statement.span, feature)
                }
                Expr::Function(_) => functions += 1,
                _ => {}
            });
        }
        if functions > called {
            self.refuse(statement.span, "a procedure as an argument or a pointer's target");
        }
    }

    fn answer(&mut self, code: &mut Code, name: &str, team: &Team) -> Option<Expr> {
        Some(match name {
            "omp_is_initial_device" => 0.into(),
            "omp_get_thread_num" => team.thread.clone(),
            "omp_get_num_threads" => team.threads.clone(),
            "omp_get_team_num" => team.number.clone(),
            "omp_get_num_teams" => team.count.clone(),
            "omp_in_parallel" => team.threads.clone().test(Op::Gt, 1),
            "omp_get_thread_limit" | "omp_get_max_threads" => self.ask(code, machine::THREADS, Vec::new(), Ty::I64),
            _ => return None,
        })
    }

    fn library(&mut self, code: &mut Code, result: Option<Place>, name: &'static str, args: Vec<Expr>) {
        self.generator.library.insert(name);
        code.call(result, name, args);
    }

    pub(super) fn allocate(&mut self, code: &mut Code, memory: Place, bytes: Expr) {
        self.library(code, Some(memory.clone()), library::MALLOC, vec![self.services.arena.clone(), bytes]);
        let mut failure = code.inner();
        self.fail(
            &mut failure,
            "error: this thread's part of the GPU's heap is full; raise FORTILE_GPU_HEAP",
            1.into(),
        );
        code.branch(memory.load().test(Op::Eq, 0), failure.block, Vec::new());
    }

    pub(super) fn free(&mut self, code: &mut Code, memory: Expr) {
        self.library(code, None, library::FREE, vec![memory]);
    }

    /// Each thread starts with an empty arena of `bytes`, if the runtime gave any, and must leave it so.
    pub(super) fn with_heap(&mut self, body: Block, bytes: Expr) -> Block {
        let [mut code, mut start, mut end, mut failure] = [(); 4].map(|()| Code::new(self.function.span));
        let (arena, last) = (self.services.arena.clone(), self.function.temporary("last", Ty::PTR));
        self.library(&mut start, None, library::START_ARENA, vec![arena.clone(), bytes.clone()]);
        self.library(&mut end, Some(last.clone()), library::LAST_IN_USE, vec![arena]);
        self.fail(&mut failure, "error: memory that is allocated on a GPU must be freed in the same region", 1.into());
        end.branch(last.load().is_nonzero(), failure.block, Vec::new());
        code.branch(bytes.clone().is_nonzero(), start.block, Vec::new());
        code.block.extend(body);
        code.branch(bytes.is_nonzero(), end.block, Vec::new());
        code.block
    }

    fn procedure_call(&mut self, code: &mut Code, result: Option<Place>, name: &str, mut args: Vec<Expr>, team: &Team) {
        let (Services { mut table, failure, arena }, procedures) = (self.services.clone(), self.generator.procedures);
        let defined = procedures.functions.iter().find(|function| function.name == name);
        if let Some(function) = defined {
            let declared = function.parameters.iter().chain(&function.result).map(|&var| function.vars[var].ty);
            if !declared.eq(args.iter().map(Expr::ty).chain(result.iter().map(Place::ty))) {
                self.refuse(code.span, format!("a call that does not match '{}'", procedures::source_name(name)));
            }
        } else {
            table = Expr::Global(self.generator.statics.units[name]);
        }
        args.extend([
            table,
            failure,
            arena,
            team.thread.clone(),
            team.threads.clone(),
            team.number.clone(),
            team.count.clone(),
        ]);
        code.call(result, name, args);
        if defined.is_none_or(|function| needs::of(function, procedures).contains(Needs::STATUS)) {
            self.leave_if_failed(code);
        }
    }

    pub(super) fn call(
        &mut self,
        code: &mut Code,
        result: Option<Place>,
        callee: &Expr,
        mut args: Vec<Expr>,
        team: &Team,
    ) {
        let Expr::Function(name) = callee else {
            return self.refuse(code.span, "a call through a pointer or a dummy procedure");
        };
        let procedures = self.generator.procedures;
        match (&**name, result) {
            (name, Some(result)) if let Some(answer) = self.answer(code, name, team) => {
                code.assign(&result, answer.convert(result.ty()))
            }
            (name, result)
                if procedures.imported.contains(name) || procedures.functions.iter().any(|own| own.name == name) =>
            {
                self.procedure_call(code, result, name, args, team)
            }
            (name, _) if failure::ENDINGS.contains(&name) => self.end_program(code, name, &args),
            ("malloc" | "aligned_alloc", Some(memory)) => {
                self.allocate(code, memory, args.pop().expect("the size is last"))
            }
            ("realloc", Some(memory)) => {
                let mut grown = code.inner();
                self.allocate(code, memory.clone(), args[1].clone());
                // The old block lies below the new one, so reading past its end stays inside the arena.
                self.library(&mut grown, None, library::MEMMOVE, vec![memory.load(), args[0].clone(), args[1].clone()]);
                self.free(&mut grown, args[0].clone());
                code.branch(args[0].clone().is_nonzero(), grown.block, Vec::new());
            }
            ("free", None) => self.free(code, args.remove(0)),
            ("memmove", None) => self.library(code, None, library::MEMMOVE, args),
            ("memset", None) => self.library(code, None, library::MEMSET, args),
            ("memcmp", result) => self.library(code, result, library::COMPARE_TEXT, [&args[..], &args[2..]].concat()),
            ("_FortranALenTrim1", result) => self.library(code, result, library::TRIMMED_LENGTH, args),
            ("_FortranACharacterCompareScalar1", result) => self.library(code, result, library::COMPARE_TEXT, args),
            // Whatever needs the thread's number is refused by its own name.
            ("__kmpc_global_thread_num", _) => {}
            (name, _) => {
                let known = MISSING.iter().find(|known| name.starts_with(known.0));
                self.refuse(code.span, known.map_or(format!("calling '{name}'"), |known| known.1.into()))
            }
        }
    }
}
