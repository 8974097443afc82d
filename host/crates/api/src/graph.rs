//! What the map and the rules both ask of a directed graph.

/// The groups of nodes that can each reach the others. `edges` has a list for each node.
///
/// Kosaraju's algorithm, without recursion.
pub fn strong_components(edges: &[Vec<u32>]) -> Vec<Vec<u32>> {
    let (mut seen, mut finished, mut reversed) =
        (vec![false; edges.len()], Vec::new(), vec![Vec::new(); edges.len()]);
    for start in 0..edges.len() {
        let mut path = Vec::from_iter(
            (!std::mem::replace(&mut seen[start], true)).then(|| (start, edges[start].iter())),
        );
        while let Some((node, rest)) = path.last_mut() {
            let Some(&next) = rest.next() else {
                finished.extend(path.pop().map(|(node, _)| node));
                continue;
            };
            reversed[next as usize].push(*node);
            if !std::mem::replace(&mut seen[next as usize], true) {
                path.push((next as usize, edges[next as usize].iter()));
            }
        }
    }
    let components = finished.into_iter().rev().map(|start| {
        let (mut component, mut open) = (Vec::new(), vec![start]);
        while let Some(node) = open.pop() {
            if std::mem::take(&mut seen[node]) {
                component.push(node as u32);
                open.extend(&reversed[node]);
            }
        }
        component
    });
    components.collect()
}
