//! An edit that leaves a file's interface as it was, or only adds to it.
//!
//! Invariant: the evaluator comes to what was added only by its name, or by the name of an extension. So links that
//! were made without either still hold.

use std::sync::Arc;

use crate::facts::{DefId, Facts, TOP};
use crate::interface::{self, LeftOut};
use crate::lang::{Accessors, Language};
use crate::link::{Links, extension_key};
use crate::lookups::{AllLinks, intersect, union};
use crate::map::CodeMap;
use crate::tree::FileId;
use crate::updating::keys_of;

/// With more new names, looking for them costs more than it saves.
const MAX_NAMES: usize = 64;

pub struct Growth<'a> {
    file: FileId,
    /// For each symbol that the file had, its id now.
    new_ids: Vec<DefId>,
    /// The new names in scopes that it had.
    names: Vec<&'a str>,
    /// Those of its new extensions.
    keys: Vec<u32>,
}

impl<'a> Growth<'a> {
    /// `None` if the edit from the facts in `map` to `new` does more.
    pub fn of(map: &CodeMap, file: FileId, new: &'a Facts) -> Option<Self> {
        let (old, language) = (map.facts(file), map.layout.language(file));
        let (new_ids, defs) = aligned(old, new)?;
        let old_id = |def: DefId| {
            if def == TOP { Some(TOP) } else { Some(new_ids.binary_search(&def).ok()? as DefId) }
        };
        let (mut left_out, mut names, mut keys) =
            (LeftOut { defs, ..LeftOut::default() }, Vec::new(), Vec::new());
        for (at, binding) in (0..).zip(&new.bindings) {
            let (scope, name) = (old_id(binding.scope), new.name(binding.name));
            if scope.is_none_or(|scope| old.bound(scope, name).next().is_none()) {
                left_out.bindings.push(at);
                names.extend(scope.map(|_| name));
            }
        }
        for (at, extension) in (0..).zip(&new.extensions) {
            let added = Vec::from_iter(extension.members.iter().filter(|member| old_id(**member).is_none()));
            if !added.is_empty() && added.len() == extension.members.len() {
                left_out.extensions.push(at);
                keys.push(extension_key(new.name(extension.name)));
            } else {
                names.extend(added.into_iter().map(|member| new.name(new.def(*member).name)));
            }
        }
        let names: Vec<_> =
            names.into_iter().map(|name| as_written(name, language)).collect::<Option<_>>()?;
        (names.len() <= MAX_NAMES && interface::is_same(old, new, &left_out, language)).then_some(Self {
            file,
            new_ids,
            names,
            keys,
        })
    }

    /// The files of `map` whose links may have looked for what was added.
    pub fn seen_by(&self, map: &CodeMap) -> Vec<FileId> {
        let own_keys = union(keys_of(self.file, map.facts(self.file)));
        let mut seeing = map.links.resting_on(&map.facts.naming(&self.names));
        seeing.retain(|file| intersect(&own_keys, &map.links[*file].consulted));
        seeing.extend(map.links.resting_on(&union(self.keys.iter().copied())));
        seeing
    }

    /// Gives the edges into the file the ids that its symbols have now. `links` began as a copy of `before`.
    pub fn renumber(&self, before: &AllLinks, links: &mut AllLinks) {
        let now = |old: DefId| self.new_ids.get(old as usize).copied().unwrap_or(old);
        let moves_symbols = self.new_ids.last().is_some_and(|last| *last as usize >= self.new_ids.len());
        for user in if moves_symbols { before.resting_on(&[self.file]) } else { Vec::new() } {
            let Some(known) = links.get(user) else { continue };
            if known.edges.iter().any(|edge| edge.to.file == self.file && now(edge.to.def) != edge.to.def) {
                let mut renumbered = Links::clone(known);
                for edge in renumbered.edges.iter_mut().filter(|edge| edge.to.file == self.file) {
                    edge.to.def = now(edge.to.def);
                }
                links.set(user, Arc::new(renumbered));
            }
        }
    }
}

/// The symbols of `new` that `old` has, and the others. `None` unless it has all of `old`, in their order.
fn aligned(old: &Facts, new: &Facts) -> Option<(Vec<DefId>, Vec<DefId>)> {
    let (mut kept, mut added) = (Vec::new(), Vec::new());
    for (id, def) in (0..).zip(&new.defs) {
        let is_next = old.defs.get(kept.len()).is_some_and(|next| {
            let parent = kept.get(next.parent as usize).copied().unwrap_or(TOP);
            (old.name(next.name), next.kind, parent) == (new.name(def.name), def.kind, def.parent)
                && next.owner.map(|owner| old.name(owner)) == def.owner.map(|owner| new.name(owner))
        });
        if is_next { kept.push(id) } else { added.push(id) }
    }
    (kept.len() == old.defs.len()).then_some((kept, added))
}

/// What code that looks for this name has among its own names. `None` if it need have nothing.
fn as_written<'a>(name: &'a str, language: &Language) -> Option<&'a str> {
    let written = name.trim_matches(|letter: char| !letter.is_alphanumeric() && letter != '_');
    let is_implied =
        matches!(written, "" | "default") || name.starts_with("__") || name == language.traits.constructor;
    let is_respelt =
        language.traits.strictness.ignores_case || language.traits.accessors != Accessors::Direct;
    (!is_implied && !is_respelt).then_some(written)
}
