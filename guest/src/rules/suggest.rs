//! Rules that describe a project as it is.

use std::collections::{BTreeMap, BTreeSet};

use super::pages::Seen;
use super::parse::shown;

/// The folder that holds this share of the files, in tenths, is taken for the source's root.
const ROOT_TENTHS: usize = 9;
/// Fewer importers of a folder may all use one file of it by chance.
const INDEX_USERS: usize = 2;

/// The widest first. The project need not keep each: the caller checks them.
pub fn candidates(links: &[Seen<'_>]) -> Vec<String> {
    let own = || links.iter().filter(|link| !link.to.1);
    let files = BTreeSet::from_iter(links.iter().map(|link| link.from).chain(own().map(|link| link.to.0)));
    let parts = Parts::of(&files);
    let (mut between, mut ways_in) = (BTreeSet::new(), BTreeMap::<_, BTreeSet<_>>::new());
    for link in own().filter(|link| parts.holding(link.from) != parts.holding(link.to.0)) {
        let Some(to) = parts.holding(link.to.0) else { continue };
        between.extend(parts.holding(link.from).map(|from| (from, to)));
        ways_in.entry(to).or_default().insert((link.way.through.as_deref().unwrap_or(link.to.0), link.from));
    }

    let mut rules = Vec::from_iter(own().next().map(|_| "no cycles".to_owned()));
    let linked = Vec::from_iter(BTreeSet::from_iter(between.iter().flat_map(|(from, to)| [*from, *to])));
    rules.extend((linked.len() > 2).then(|| format!("no cycles between {}", shown(&linked))));
    let one_way = between.iter().filter(|(from, to)| !between.contains(&(*to, *from)));
    for (part, users) in grouped(one_way.map(|(from, to)| (*to, *from))) {
        rules.push(format!("{} never depends on {}", shown(&[part]), shown(&users)));
    }
    let barrels = BTreeSet::from_iter(own().filter_map(|link| link.way.through.as_deref()));
    for (part, imports) in ways_in.into_iter().filter(|(_, imports)| imports.len() >= INDEX_USERS) {
        if let [(index, _)] = Vec::from_iter(grouped(imports.into_iter()))[..]
            && barrels.contains(index)
            && parts.holding(index) == Some(part)
        {
            rules.push(format!("nothing depends on {} except {}", shown(&[part]), shown(&[index])));
        }
    }
    let users = grouped(
        links.iter().filter_map(|link| Some((link.way.package.as_deref()?, parts.holding(link.from)))),
    );
    let confined = users.iter().filter_map(|(package, users)| match users[..] {
        [Some(only)] if parts.0.len() > 1 => Some((only, *package)),
        _ => None,
    });
    for (part, packages) in grouped(confined) {
        rules.push(format!("only {} depends on {}", shown(&[part]), shown(&packages)));
    }
    rules
}

/// The distinct values of each key, in order.
fn grouped<K: Ord, V: Ord>(pairs: impl Iterator<Item = (K, V)>) -> BTreeMap<K, Vec<V>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    BTreeSet::from_iter(pairs)
        .into_iter()
        .for_each(|(key, value)| groups.entry(key).or_default().push(value));
    groups
}

/// From the top down, without the root.
fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(at, _)| &path[..at])
}

/// The folders that a project is divided into. None lies in another.
struct Parts<'a>(BTreeSet<&'a str>);

impl<'a> Parts<'a> {
    fn of(files: &BTreeSet<&'a str>) -> Self {
        let mut sizes = BTreeMap::<_, usize>::new();
        files
            .iter()
            .flat_map(|file| folders_above(file))
            .for_each(|folder| *sizes.entry(folder).or_default() += 1);
        let with_files = BTreeSet::from_iter(files.iter().filter_map(|file| folders_above(file).last()));
        // Such a folder only gathers the parts, as `src` and `packages` do.
        let is_split = |folder: &str| {
            !with_files.contains(folder) || sizes[folder] * 10 >= files.len() * ROOT_TENTHS || folder == "src"
        };
        Self(files.iter().filter_map(|file| folders_above(file).find(|folder| !is_split(folder))).collect())
    }

    fn holding(&self, file: &'a str) -> Option<&'a str> {
        folders_above(file).find(|folder| self.0.contains(folder))
    }
}
