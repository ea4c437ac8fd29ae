//! Calls: of procedures, of OpenMP's queries, and of the host's libraries, which a GPU lacks.

use super::library::{Helper, Model};
use super::{Builder, Services, Team, failure, field, output};
use fortile_abi::{Control, Needs};
use fortile_hir::edit::Code;
use fortile_hir::{Callee, Expr, FunctionId, Library, Op, Place, Routine, Stmt, Ty};
use std::mem::offset_of;

/// What the user wrote to need a routine of the host.
fn feature_behind(routine: Routine) -> String {
    use Routine::*;
    let feature = match (routine.library(), routine) {
        (_, EnableHandlers | GetIoMsg) => "handling errors of input and output",
        (Library::FortranIo, _) => "input or output other than formatted writes to a unit",
        (_, Initialise | InitialiseClone | Finalise | Assign | CopyValue) => {
            "making, assigning or finalising an object by its dynamic type"
        }
        (_, ClassIs) => "'class is' or 'extends_type_of'",
        (_, Pause | PauseWithNumber | PauseWithText) => "'pause'",
        (_, CompareText2 | LenTrim2 | Index2 | Scan2 | Verify2) => "comparing or searching characters of kind 2",
        (_, CompareText4 | LenTrim4 | Index4 | Scan4 | Verify4) => "comparing or searching characters of kind 4",
        (_, ErfcScaled8) => "'erfc_scaled'",
        (_, SelectedCharKind) => "'selected_char_kind'",
        (_, Ftell | Fseek) => "'ftell' or 'fseek'",
        (_, CpuTime) => "'cpu_time'",
        (_, ClockCount | ClockRate | ClockMax) => "'system_clock'",
        (_, DateAndTime) => "'date_and_time'",
        (_, RandomNumber) => "'random_number'",
        (_, RandomSeed) => "'random_seed'",
        (_, ArgumentCount | GetCommand | GetCommandArgument) => "asking for the command line",
        (_, GetEnvironmentVariable) => "'get_environment_variable'",
        (_, ExecuteCommandLine) => "'execute_command_line'",
        (_, DoacrossInit | DoacrossWait | DoacrossPost | DoacrossFinish) => "'ordered(n)'",
        (_, TaskReductionInit | TaskReductionCopy | TeamTaskReductionInit | TeamTaskReductionFinish) => {
            "a task reduction"
        }
        (_, ErrorDirective) => "the 'error' directive",
        (Library::Kmpc, _) => "this directive",
        _ => return format!("calling '{}'", routine.name()),
    };
    feature.into()
}

impl Builder<'_, '_> {
    pub(super) fn check_operations(&mut self, statement: &Stmt) {
        let (mut takes_address, mut is_wide) = (false, false);
        for expression in statement.expressions() {
            is_wide |= expression.any(|part| part.ty().is_wide());
            expression.walk(&mut |part| match part {
                Expr::Op(Op::Math(function), ..) if !function.is_on_gpu() => {
                    self.refuse(statement.site.span, format!("'bessel_{}'", function.name()))
                }
                Expr::Function(_) => takes_address = true,
                _ => {}
            });
        }
        if is_wide {
            self.refuse(statement.site.span, "a number of more than 64 bits");
        }
        if takes_address {
            self.refuse(statement.site.span, "a procedure as an argument or a pointer's target");
        }
    }

    fn answer(&mut self, code: &mut Code, routine: Routine, team: &Team) -> Option<Expr> {
        Some(match routine {
            Routine::OmpIsInitialDevice => 0.into(),
            Routine::OmpGetDeviceNum => {
                field(&self.services.control, offset_of!(Control, device_number), Ty::I64).load()
            }
            Routine::TaskIsDiscarded => false.into(),
            Routine::OmpGetThreadNum => team.thread.clone(),
            Routine::OmpGetNumThreads => team.threads.clone(),
            Routine::OmpGetTeamNum => team.number.clone(),
            Routine::OmpGetNumTeams => team.count.clone(),
            Routine::OmpInParallel => team.threads.clone().test(Op::Gt, 1),
            Routine::OmpGetThreadLimit | Routine::OmpGetMaxThreads => {
                self.ask(code, Routine::GpuThreads, Vec::new(), Ty::I64)
            }
            _ => return None,
        })
    }

    fn procedure_call(
        &mut self,
        code: &mut Code,
        result: Option<Place>,
        id: FunctionId,
        mut args: Vec<Expr>,
        team: &Team,
    ) {
        let (Services { mut table, control, arena }, procedures) = (self.services.clone(), self.generator.procedures);
        let defined = procedures.defined(id);
        if let Some(function) = defined {
            let declared = function.parameters.iter().chain(&function.result).map(|&var| function.vars[var].ty);
            if !declared.eq(args.iter().map(Expr::ty).chain(result.iter().map(Place::ty))) {
                let feature = format!("a call that does not match '{}'", self.generator.host.symbols[id].shown_name());
                self.refuse(code.site.span, feature);
            }
        } else {
            table = Expr::Global(self.generator.statics.units[&id]);
        }
        args.extend([
            table,
            control,
            arena,
            team.thread.clone(),
            team.threads.clone(),
            team.number.clone(),
            team.count.clone(),
        ]);
        code.call(result, id, args);
        if self.generator.needs.get(&id).is_none_or(|needs| needs.contains(Needs::STATUS)) {
            self.leave_if_failed(code);
        }
    }

    pub(super) fn call(
        &mut self,
        code: &mut Code,
        result: Option<Place>,
        callee: &Callee,
        args: Vec<Expr>,
        team: &Team,
    ) {
        let procedures = self.generator.procedures;
        match *callee {
            Callee::Routine(routine) => self.routine_call(code, result, routine, args, team),
            Callee::Function(id) if procedures.imported.contains(&id) || procedures.defined(id).is_some() => {
                self.procedure_call(code, result, id, args, team)
            }
            Callee::Function(id) => {
                let feature = format!("calling '{}'", self.generator.host.link_name(id));
                self.refuse(code.site.span, feature)
            }
            Callee::Pointer(_) => self.refuse(code.site.span, "a call through a pointer or a dummy procedure"),
        }
    }

    fn routine_call(
        &mut self,
        code: &mut Code,
        result: Option<Place>,
        routine: Routine,
        mut args: Vec<Expr>,
        team: &Team,
    ) {
        match (routine, result) {
            (_, Some(result)) if let Some(answer) = self.answer(code, routine, team) => {
                code.assign(&result, answer.convert(result.ty()))
            }
            _ if failure::ENDINGS.contains(&routine) => self.end_program(code, routine, &args),
            (_, result) if let Some(step) = output::step_of(routine) => self.record(code, result, step, &args),
            // The predefined allocators are the only ones that a kernel can have, and all take from the heap.
            (Routine::OmpAlignedAlloc, Some(memory)) if args[0].as_int().is_some_and(|alignment| alignment <= 16) => {
                self.allocate(code, memory, args.remove(1))
            }
            (Routine::Malloc | Routine::AlignedAlloc, Some(memory)) => {
                self.allocate(code, memory, args.pop().expect("the size is last"))
            }
            (Routine::Realloc, Some(memory)) => {
                let mut grown = code.inner();
                self.allocate(code, memory.clone(), args[1].clone());
                // The old block lies below the new one, so reading past its end stays inside the arena.
                self.library(&mut grown, None, Helper::Memmove, vec![memory.load(), args[0].clone(), args[1].clone()]);
                self.free(&mut grown, args[0].clone());
                code.branch(args[0].clone().is_nonzero(), grown.block, Vec::new());
            }
            (Routine::Free | Routine::OmpFree, None) => self.free(code, args.remove(0)),
            (Routine::Memmove, None) => self.library(code, None, Helper::Memmove, args),
            (Routine::Memset, None) => self.library(code, None, Helper::Memset, args),
            (Routine::Memcmp, result) => {
                self.library(code, result, Helper::CompareText, [&args[..], &args[2..]].concat())
            }
            (Routine::LenTrim, result) => self.library(code, result, Helper::TrimmedLength, args),
            (Routine::CompareText, result) => self.library(code, result, Helper::CompareText, args),
            (Routine::Index | Routine::Scan | Routine::Verify, result) => {
                self.library(code, result, Helper::Search(routine), args)
            }
            (_, result) if let Some(model) = Model::of(routine) => {
                self.library(code, result, Helper::Model(model, args[0].ty()), args)
            }
            // Whatever needs the thread's number is refused by its own name.
            (Routine::GlobalThreadNumber, _) => {}
            _ => self.refuse(code.site.span, feature_behind(routine)),
        }
    }
}
