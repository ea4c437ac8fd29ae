//! The nested lists that a module file of gfortran is made of.

const DEEPEST: usize = 200;

#[derive(Debug, PartialEq)]
pub enum Node<'t> {
    /// A number, a word, or what stands between quotes.
    Atom(&'t str),
    List(Vec<Node<'t>>),
}

/// Nothing if the brackets or the quotes do not match.
pub fn parse(mut text: &str) -> Option<Vec<Node<'_>>> {
    let mut open = vec![Vec::new()];
    loop {
        text = text.trim_ascii_start();
        let (node, length) = match text.as_bytes().first() {
            None => return open.pop().filter(|_| open.is_empty()),
            Some(b'(') if open.len() == DEEPEST => return None,
            Some(b'(') => {
                open.push(Vec::new());
                (None, 1)
            }
            Some(b')') => (Some(Node::List(open.pop()?)), 1),
            Some(b'\'') => {
                let mut length = 0;
                while text[length..].starts_with('\'') {
                    length += text[length + 1..].find('\'')? + 2;
                }
                (Some(Node::Atom(&text[1..length - 1])), length)
            }
            Some(_) => {
                let length = text.find([' ', '\n', '(', ')']).unwrap_or(text.len());
                (Some(Node::Atom(&text[..length])), length)
            }
        };
        open.last_mut()?.extend(node);
        text = &text[length..];
    }
}

/// What is missing reads as empty, so that a damaged file gives entities that are refused.
impl<'t> Node<'t> {
    pub fn items(&self) -> &[Node<'t>] {
        if let Node::List(items) = self { items } else { &[] }
    }

    pub fn at(&self, position: usize) -> &Node<'t> {
        self.items().get(position).unwrap_or(&Node::Atom(""))
    }

    pub fn text(&self) -> &'t str {
        if let Node::Atom(text) = self { text } else { "" }
    }

    pub fn has(&self, word: &str) -> bool {
        self.items().contains(&Node::Atom(word))
    }
}

#[cfg(test)]
mod tests {
    use super::{Node, parse};

    #[test]
    fn a_doubled_quote_does_not_end_a_string() {
        let nodes = parse("(3 'it''s (' ())\nEND").unwrap();
        assert_eq!(nodes[0].items(), [Node::Atom("3"), Node::Atom("it''s ("), Node::List(Vec::new())]);
        assert_eq!(nodes[1].text(), "END");
    }

    #[test]
    fn what_does_not_match_is_refused() {
        for text in ["(1", "1)", "('a)", &"(".repeat(100_000)] {
            assert_eq!(parse(text), None);
        }
    }
}
