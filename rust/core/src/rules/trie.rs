//! A trie of sorted itemsets, for finding those that are subsets of a query.

use crate::error::Result;
use std::ops::Range;

struct Node {
    /// Indices into `nodes`. The children are adjacent, and sorted by item.
    children: Range<u32>,
    /// The entries whose itemset ends at this node.
    entries: Range<u32>,
    /// The maximum score of the entries in this node's subtree.
    max_score: f64,
}

/// A node that a search has yet to visit.
pub(super) struct PendingNode {
    node_index: u32,
    /// The position in the query after the node's item.
    query_offset: u32,
}

/// A trie over entries that each have an itemset and a score. It stores only the entries' indices.
pub(super) struct SubsetTrie {
    /// In breadth-first order.
    nodes: Vec<Node>,
    /// By node, the item on the edge from its parent. The root's is unused.
    edge_items: Vec<u32>,
}

impl SubsetTrie {
    /// Builds the trie of the entries `0..entry_count`, whose itemsets must be in lexicographic order.
    pub fn new<'a>(
        entry_count: usize,
        get_itemset: impl Fn(usize) -> &'a [u32],
        get_score: impl Fn(usize) -> f64,
    ) -> Result<Self> {
        // `nodes` is also the queue of the breadth-first traversal. Until a node is expanded, its `entries` are those
        // of its entire subtree, and its `children` are an empty range that starts at its depth.
        let create_node = |entries: Range<usize>, depth: u32| Node {
            children: depth..depth,
            max_score: entries.clone().map(&get_score).fold(f64::NEG_INFINITY, f64::max),
            entries: entries.start as u32..entries.end as u32,
        };
        let mut nodes = vec![create_node(0..entry_count, 0)];
        let mut edge_items = vec![0];
        let mut node_index = 0;
        while let Some(node) = nodes.get(node_index) {
            let depth = node.children.start;
            let start = node.entries.start as usize;
            let end = node.entries.end as usize;
            let get_next_item = |entry: usize| get_itemset(entry).get(depth as usize).copied();

            // The itemsets that end at this node sort before those that continue.
            let mut child_start = (start..end).find(|&entry| get_next_item(entry).is_some()).unwrap_or(end);
            nodes[node_index].entries.end = child_start as u32;
            let first_child = nodes.len() as u32;
            while child_start < end {
                let edge_item = get_next_item(child_start);
                let child_end = (child_start..end).find(|&entry| get_next_item(entry) != edge_item).unwrap_or(end);
                nodes.try_reserve(1)?;
                nodes.push(create_node(child_start..child_end, depth + 1));
                edge_items.extend(edge_item);
                child_start = child_end;
            }
            nodes[node_index].children = first_child..nodes.len() as u32;
            node_index += 1;
        }
        Ok(SubsetTrie { nodes, edge_items })
    }

    /// Calls `visit` with the entries of each node whose itemset is a subset of `query`, which must be ascending.
    ///
    /// Subtrees whose scores are all below `min_score` are skipped, and `visit` returns its next value. `stack` is
    /// scratch memory.
    pub fn visit_subsets(
        &self,
        query: &[u32],
        mut min_score: f64,
        stack: &mut Vec<PendingNode>,
        mut visit: impl FnMut(Range<usize>) -> f64,
    ) {
        stack.clear();
        stack.push(PendingNode { node_index: 0, query_offset: 0 });
        while let Some(PendingNode { node_index, query_offset }) = stack.pop() {
            let node = &self.nodes[node_index as usize];
            if node.max_score < min_score {
                continue;
            }
            min_score = visit(node.entries.start as usize..node.entries.end as usize);

            let first_child = node.children.start;
            let child_items = &self.edge_items[first_child as usize..node.children.end as usize];
            let query_items = &query[query_offset as usize..];
            // Intersect the two lists by searching the longer for each item of the shorter.
            if child_items.len() < query_items.len() {
                stack.extend(child_items.iter().zip(first_child..).filter_map(|(item, child_index)| {
                    let position = query_items.binary_search(item).ok()?;
                    Some(PendingNode { node_index: child_index, query_offset: query_offset + position as u32 + 1 })
                }));
            } else {
                stack.extend(query_items.iter().zip(query_offset + 1..).filter_map(|(item, next_offset)| {
                    let position = child_items.binary_search(item).ok()?;
                    Some(PendingNode { node_index: first_child + position as u32, query_offset: next_offset })
                }));
            }
        }
    }
}
