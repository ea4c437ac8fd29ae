//! Each construct, as the list of its clauses and its op.

use super::device_clauses::DeclareTarget;
use super::*;
use fortile_openmp::{Association, DeviceType, Keyword};
use std::collections::HashSet;

impl<'c, 'm> ClauseProcessor<'_, 'c, 'm> {
    /// Processes the clauses that concern the construct, and names its op.
    fn process_all(&mut self, operands: &mut Operands<'c, 'm>) -> &'static str {
        type Method<'e, 'c, 'm> = fn(&mut ClauseProcessor<'e, 'c, 'm>, &mut Operands<'c, 'm>) -> bool;
        let (op, methods): (_, &[Method]) = match self.construct.leaf {
            Leaf::Parallel => (
                "omp.parallel",
                &[
                    Self::process_allocate,
                    Self::process_copyin,
                    Self::process_if,
                    Self::process_num_threads,
                    Self::process_private,
                    Self::process_proc_bind,
                    Self::process_reduction,
                ],
            ),
            Leaf::Do => (
                "omp.wsloop",
                &[
                    Self::process_allocate,
                    Self::process_nowait,
                    Self::process_order,
                    Self::process_ordered,
                    Self::process_private,
                    Self::process_reduction,
                    Self::process_schedule,
                ],
            ),
            Leaf::Simd => (
                "omp.simd",
                &[
                    Self::process_aligned,
                    Self::process_if,
                    Self::process_nontemporal,
                    Self::process_order,
                    Self::process_safelen,
                    Self::process_simdlen,
                ],
            ),
            Leaf::Loop => ("omp.loop", &[Self::process_bind, Self::process_order]),
            Leaf::Distribute => {
                ("omp.distribute", &[Self::process_allocate, Self::process_dist_schedule, Self::process_order])
            }
            Leaf::Teams => (
                "omp.teams",
                &[Self::process_allocate, Self::process_if, Self::process_num_teams, Self::process_thread_limit],
            ),
            Leaf::Sections => ("omp.sections", &[Self::process_allocate, Self::process_nowait]),
            Leaf::Section => ("omp.section", &[]),
            Leaf::Single => ("omp.single", &[Self::process_allocate, Self::process_copyprivate, Self::process_nowait]),
            Leaf::Master => ("omp.master", &[]),
            Leaf::Masked => ("omp.masked", &[Self::process_filter]),
            Leaf::Critical => ("omp.critical", &[Self::process_critical_name]),
            Leaf::Ordered => ("omp.ordered.region", &[Self::process_parallelization_level]),
            Leaf::Barrier => ("omp.barrier", &[]),
            Leaf::Flush => ("omp.flush", &[Self::process_flush_list]),
            Leaf::Cancel => ("omp.cancel", &[Self::process_cancel_directive, Self::process_if]),
            Leaf::CancellationPoint => ("omp.cancellation_point", &[Self::process_cancel_directive]),
            Leaf::Task => (
                "omp.task",
                &[
                    Self::process_affinity,
                    Self::process_allocate,
                    Self::process_depend,
                    Self::process_detach,
                    Self::process_final,
                    Self::process_if,
                    Self::process_mergeable,
                    Self::process_priority,
                    Self::process_private,
                    Self::process_untied,
                ],
            ),
            Leaf::Taskgroup => ("omp.taskgroup", &[Self::process_allocate]),
            Leaf::Taskwait => ("omp.taskwait", &[Self::process_depend, Self::process_nowait]),
            Leaf::Taskyield => ("omp.taskyield", &[]),
            Leaf::Target => (
                "omp.target",
                &[
                    Self::process_allocate,
                    Self::process_bare,
                    Self::process_device,
                    Self::process_has_device_addr,
                    Self::process_if,
                    Self::process_is_device_ptr,
                    Self::process_map,
                    Self::process_nowait,
                    Self::process_thread_limit,
                ],
            ),
            Leaf::TargetData => (
                "omp.target_data",
                &[
                    Self::process_device,
                    Self::process_if,
                    Self::process_map,
                    Self::process_use_device_addr,
                    Self::process_use_device_ptr,
                ],
            ),
            Leaf::TargetEnterData => (
                "omp.target_enter_data",
                &[
                    Self::process_depend,
                    Self::process_device,
                    Self::process_if,
                    Self::process_map,
                    Self::process_nowait,
                ],
            ),
            Leaf::TargetExitData => (
                "omp.target_exit_data",
                &[
                    Self::process_depend,
                    Self::process_device,
                    Self::process_if,
                    Self::process_map,
                    Self::process_nowait,
                ],
            ),
            Leaf::TargetUpdate => (
                "omp.target_update",
                &[
                    Self::process_depend,
                    Self::process_device,
                    Self::process_if,
                    Self::process_motion_clauses,
                    Self::process_nowait,
                ],
            ),
            other => unreachable!("'{}' is expanded before it gets here", other.name()),
        };
        for method in methods {
            method(self, operands);
        }
        op
    }

    /// The hint belongs to the declaration of the name.
    fn process_critical_name(&mut self, operands: &mut Operands<'c, 'm>) -> bool {
        let mut declaration = Operands::default();
        self.process_hint(&mut declaration);
        let name = self.construct.name.as_ref().map(|name| {
            self.emitter.declare_once(name, "omp.critical.declare", |_| (declaration.attributes, Vec::new()))
        });
        operands.attributes.extend(name.map(|name| ("name", name)));
        name.is_some()
    }
}

impl<'c, 'm> Emitter<'c, 'm> {
    fn clauses(&mut self, construct: &'m Construct) -> (&'static str, Operands<'c, 'm>) {
        let (mut processor, mut operands) = (ClauseProcessor::new(self, construct), Operands::default());
        let op = processor.process_all(&mut operands);
        processor.finish();
        (op, operands)
    }

    pub fn construct(&mut self, construct: &'m Construct, span: Span) {
        match construct.leaf {
            Leaf::Atomic => return self.atomic(construct),
            Leaf::Do | Leaf::Simd | Leaf::Loop | Leaf::Distribute => return self.loop_construct(construct, span),
            // One thread's lanes already keep the order of the iterations.
            Leaf::Ordered
                if construct.clause(ClauseKind::Simd).is_some() && construct.clause(ClauseKind::Threads).is_none() =>
            {
                return self.with_slots(locals(construct), |this| this.statements(&construct.body));
            }
            _ => {}
        }
        let (op, mut operands) = self.clauses(construct);
        if construct.leaf.is_for_device() && self.options.offloads {
            let at = self.sources.position(span).map(|at| format!("{}:{}", at.path.display(), at.line));
            operands.attributes.push((offload::PLACE, self.string(&at.unwrap_or_default())));
            operands.attributes.extend(construct.name.as_ref().map(|record| (offload::REGION, self.symbol(record))));
        }
        if construct.leaf.association() == Association::Standalone && construct.leaf != Leaf::Section {
            return self.build(op, &operands, None);
        }
        let body = |this: &mut Self, private: Vec<(VarId, Option<Value<'c>>)>| {
            this.with_slots([locals(construct), private].concat(), |this| {
                if !operands.prologue.is_empty() {
                    this.statements(operands.prologue);
                    this.effect("omp.barrier", &[], &[]);
                }
                this.statements(&construct.body);
            });
            this.effect("omp.terminator", &[], &[]);
        };
        let outermost = self.frame.outermost;
        self.frame.outermost = outermost.or(Some(construct).filter(|construct| construct.is_outlined()));
        let mut region = |this: &mut Self, private| match construct.is_outlined() {
            true => this.scope(|this| {
                let unchanging = this.copy_unchanging(construct);
                this.with_slots(unchanging, |this| body(this, private));
            }),
            false => body(this, private),
        };
        self.build(op, &operands, Some(&mut region));
        self.frame.outermost = outermost;
    }

    /// Gives each thread its own copy of the shared scalars that nothing can change, so that they stay in registers.
    fn copy_unchanging(&mut self, construct: &'m Construct) -> Vec<(VarId, Option<Value<'c>>)> {
        let (Leaf::Parallel, Some(outermost), Some(function), 1..) =
            (construct.leaf, self.frame.outermost, self.frame.function, self.options.level)
        else {
            return Vec::new();
        };
        let has_tasks = function
            .body
            .iter()
            .any(|statement| statement.any(|inner| inner.as_construct().is_some_and(|inner| inner.leaf == Leaf::Task)));
        let mut changing: HashSet<VarId> = outermost.private_copies().chain(construct.private_copies()).collect();
        for statement in &outermost.body {
            statement.walk(&mut |inner| {
                changing.extend(inner.targets().into_iter().filter_map(Place::as_var));
                inner.expressions().into_iter().for_each(|expr| {
                    expr.walk(&mut |part| {
                        changing.extend(if let Expr::Address(place) = part { place.as_var() } else { None })
                    })
                });
            });
        }
        let mut copies = Vec::new();
        for (var, place) in construct.captured().into_iter().filter_map(|place| Some((place.as_var()?, place))) {
            if !changing.contains(&var) && (function.vars[var].is_temporary || !has_tasks) {
                let (value, copy) =
                    (self.expr(&place.load()), self.alloca(self.frame.scopes.len() - 1, place.ty(), None));
                self.effect("llvm.store", &[value, copy], &[]);
                copies.push((var, Some(copy)));
            }
        }
        copies
    }

    /// The wrappers hold nothing but each other, so all their operands come first.
    fn loop_construct(&mut self, outermost: &'m Construct, span: Span) {
        let chain: Vec<&Construct> =
            std::iter::successors(Some(outermost), |outer| outer.body.first()?.as_construct()).collect();
        let [hir::Stmt { kind: StmtKind::Nest(headers, body), .. }] = &chain[chain.len() - 1].body[..] else {
            return self.diagnostics.push(Diagnostic::error(span, "internal error: a loop construct has no loop nest"));
        };
        let mut wrappers: Vec<_> = chain.iter().map(|leaf| self.clauses(leaf)).collect();
        let mut nest = Operands::default();
        ClauseProcessor::new(self, outermost).process_collapse(headers, &mut nest);
        for (_, operands) in wrappers.iter_mut().filter(|_| chain.len() > 1) {
            operands.attributes.push(("omp.composite", self.unit()));
        }
        let outer = self.frame.nontemporal.clone();
        self.frame.nontemporal.extend(wrappers.iter().flat_map(|wrapper| &wrapper.1.nontemporal));
        let mut iteration = |this: &mut Self| {
            let mut region = |this: &mut Self, _| {
                headers.iter().zip(this.arguments()).for_each(|(header, value)| this.set_index(&header.index, value));
                this.statements(body);
                this.effect("omp.yield", &[], &[]);
            };
            this.build("omp.loop_nest", &nest, Some(&mut region));
        };
        self.with_slots(chain.iter().flat_map(|leaf| locals(leaf)).collect(), |this| {
            this.wrap(&wrappers, &mut iteration)
        });
        self.frame.nontemporal = outer;
    }

    fn wrap(&mut self, wrappers: &[(&str, Operands<'c, 'm>)], innermost: &mut dyn FnMut(&mut Self)) {
        let Some(((op, operands), inner)) = wrappers.split_first() else { return innermost(self) };
        self.build(
            op,
            operands,
            Some(&mut |this, private| this.with_slots(private, |this| this.wrap(inner, innermost))),
        );
    }

    pub fn declare_target(&mut self, construct: &'m Construct) {
        let (mut processor, mut directive) = (ClauseProcessor::new(self, construct), DeclareTarget::default());
        processor.process_device_type(&mut directive);
        processor.process_enter(&mut directive);
        processor.process_indirect();
        processor.process_link(&mut directive);
        processor.process_to(&mut directive);
        processor.finish();
        for (entity, clause) in directive.entities {
            let name = self.string(match entity {
                Expr::Global(id) => &self.program.globals[*id].name,
                Expr::Function(id) => self.program.link_name(*id),
                _ => unreachable!("only globals and functions are declared"),
            });
            let marker = self.parsed(format!(
                "#omp.declaretarget<device_type = ({}), capture_clause = ({})>",
                directive.device_type.unwrap_or(DeviceType::Any).name(),
                clause.name()
            ));
            let declarations = std::iter::successors(self.top_level.first_operation_mut(), |op| op.next_in_block_mut());
            declarations
                .filter(|op| op.attribute("sym_name").is_ok_and(|own| own == name))
                .for_each(|mut op| op.set_attribute("omp.declare_target", marker));
        }
    }
}

fn locals<'c>(construct: &Construct) -> Vec<(VarId, Option<Value<'c>>)> {
    construct.locals.iter().map(|&var| (var, None)).collect()
}
