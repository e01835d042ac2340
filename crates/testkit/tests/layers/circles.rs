//! Finds circles among the children of each module, and imports that run against a given order.

use std::collections::{BTreeMap, BTreeSet};

use crate::imports::Import;

/// The imports among the children of one module, by the child that uses and the child that is used.
/// A child includes the modules below it. The parent's own code counts as the child `self`.
type Siblings<'a> = BTreeMap<(&'a str, &'a str), Vec<&'a Import>>;

/// Describes each import between siblings that is part of a circle.
pub fn circles(imports: &[Import]) -> Vec<String> {
    let mut found = Vec::new();
    for (parent, siblings) in by_parent(imports) {
        for ((from, to), imports) in siblings.iter().filter(|((from, to), _)| reaches(&siblings, to, from)) {
            found.push(format!("in {}, {from} -> {to}: {}", parent.join("::"), examples(imports)));
        }
    }
    found
}

/// Describes each import from a top module in `order` to one that comes later in it.
pub fn against_order(imports: &[Import], order: &[&str]) -> Vec<String> {
    let siblings = by_parent(imports).remove(&["crate".to_owned()][..]).unwrap_or_default();
    let mut found = Vec::new();
    for (at, lower) in order.iter().enumerate() {
        assert!(siblings.keys().any(|(from, to)| from == lower || to == lower), "there is no module {lower}");
        for higher in &order[at + 1..] {
            let imports = siblings.get(&(lower, higher));
            found.extend(imports.map(|imports| format!("{lower} is below {higher}: {}", examples(imports))));
        }
    }
    found
}

fn by_parent(imports: &[Import]) -> BTreeMap<&[String], Siblings<'_>> {
    let mut parents = BTreeMap::<_, Siblings>::new();
    for import in imports {
        let depth = import.from.iter().zip(&import.to).take_while(|(from, to)| from == to).count();
        let [from, to] =
            [&import.from, &import.to].map(|name| name.get(depth).map_or("self", String::as_str));
        parents.entry(&import.from[..depth]).or_default().entry((from, to)).or_default().push(import);
    }
    parents
}

fn reaches(siblings: &Siblings, start: &str, goal: &str) -> bool {
    let (mut seen, mut open) = (BTreeSet::new(), vec![start]);
    while let Some(next) = open.pop() {
        if seen.insert(next) {
            open.extend(siblings.keys().filter(|(from, _)| *from == next).map(|(_, to)| *to));
        }
    }
    seen.contains(goal)
}

/// Gives one path for each of the first few modules that import.
fn examples(imports: &[&Import]) -> String {
    const SHOWN: usize = 4;
    let mut imports = imports.to_vec();
    imports.dedup_by_key(|import| &import.from);
    let describe = |import: &&Import| format!("{} has {}", import.from.join("::"), import.path);
    let more = (imports.len() > SHOWN).then(|| format!("and {} more modules", imports.len() - SHOWN));
    Vec::from_iter(imports.iter().take(SHOWN).map(describe).chain(more)).join(", ")
}
