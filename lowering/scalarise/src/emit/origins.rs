//! Hands out the alias classes of memory.

use fortile_hir::Origin;

#[derive(Default)]
pub struct Origins {
    classes: Vec<Class>,
}

struct Class {
    /// The number of the origin of its whole variable.
    family: u32,
    /// Whether several variables share its storage.
    is_shared: bool,
}

impl Origins {
    fn next(&self) -> u32 {
        self.classes.len() as u32
    }

    fn add(&mut self, class: Class) -> Origin {
        self.classes.push(class);
        Origin::Object(self.next() - 1)
    }

    pub fn fresh(&mut self) -> Origin {
        self.add(Class { family: self.next(), is_shared: false })
    }

    /// For storage in which variables overlap.
    pub fn fresh_shared(&mut self) -> Origin {
        self.add(Class { family: self.next(), is_shared: true })
    }

    /// For a part of `whole`, which can be told from its other parts only if `whole` is apart.
    pub fn fresh_part(&mut self, whole: Origin) -> Origin {
        match self.family(whole) {
            Origin::Object(family) if self.is_apart(whole) => self.add(Class { family, is_shared: false }),
            _ => whole,
        }
    }

    /// Whether the origin holds one variable, or one component of it, and nothing else.
    pub fn is_apart(&self, origin: Origin) -> bool {
        matches!(origin, Origin::Object(number) if !self.classes[number as usize].is_shared)
    }

    /// The origin of the whole variable.
    pub fn family(&self, origin: Origin) -> Origin {
        if let Origin::Object(number) = origin { Origin::Object(self.classes[number as usize].family) } else { origin }
    }
}

#[cfg(test)]
mod tests {
    use super::Origins;

    #[test]
    fn components_are_apart_unless_their_variable_shares_storage() {
        let mut origins = Origins::default();
        let (own, shared) = (origins.fresh(), origins.fresh_shared());
        let [first, second] = [(); 2].map(|()| origins.fresh_part(own));
        assert!(!first.may_overlap(second));
        let inner = origins.fresh_part(second);
        assert_eq!(origins.family(inner), own);
        assert!(origins.fresh_part(shared).may_overlap(origins.fresh_part(shared)));
    }
}
