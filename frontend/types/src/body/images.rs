//! The statements by which images work together, as calls of procedures that know that there is only one.

use super::Body;
use crate::expressions::Actual;
use fortile_names::IMAGES_MODULE;
use fortile_source::{Fallible, Span, fail};
use fortile_syntax::ast::{self, Arg, ArgValue, ImageVerb};
use fortile_tree::{Constant, Expr, ExprKind, StmtKind, Type};

impl Body<'_, '_> {
    pub(super) fn image_control(&mut self, verb: ImageVerb, args: &[Arg], span: Span) -> Fallible<StmtKind> {
        let (name, args) = match (verb, args) {
            (ImageVerb::FailImage, []) => {
                let text = ExprKind::Constant(Constant::Text(b"the only image has failed"[..].into()));
                return Ok(StmtKind::Stop {
                    is_error: true,
                    code: Some(Expr::scalar(text, Type::TEXT, span)),
                    quiet: None,
                });
            }
            (ImageVerb::SyncAll | ImageVerb::SyncMemory, [])
            | (ImageVerb::SyncImages, [Arg { value: ArgValue::Star(None), .. }]) => {
                return Ok(StmtKind::Block(Vec::new(), Vec::new()));
            }
            (_, []) | (ImageVerb::FailImage, _) => return fail(span, "this statement has another form"),
            (ImageVerb::SyncImages, [Arg { value: ArgValue::Star(None), .. }, rest @ ..]) => ("sync_all", rest),
            (ImageVerb::SyncAll | ImageVerb::SyncMemory, _) => ("sync_all", args),
            (ImageVerb::SyncImages, _) => ("sync_images", args),
            (ImageVerb::EventPost, _) => ("event_post", args),
            (ImageVerb::EventWait, _) => ("event_wait", args),
            (ImageVerb::Lock, _) => ("lock", args),
            (ImageVerb::Unlock, _) => ("unlock", args),
        };
        let actuals: Vec<Actual> = self.exprs.actuals(args)?;
        let procedure = self.exprs.names().in_module(IMAGES_MODULE, name).expect("the names have brought it in");
        let procedure = self.exprs.symbol_of(procedure, span)?;
        self.exprs.subroutine_call(self.exprs.procedure_expr(procedure, span), actuals, span)
    }

    pub(super) fn critical(&mut self, args: &[Arg], body: &[ast::Stmt], span: Span) -> Fallible<StmtKind> {
        let entry = self.image_control(ImageVerb::SyncMemory, args, span)?.at(span);
        Ok(StmtKind::Block(Vec::new(), [entry].into_iter().chain(self.block(body)).collect()))
    }
}
