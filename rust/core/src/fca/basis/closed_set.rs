//! The set at the current node of the search, kept closed under the implications found so far.
//!
//! A tree node is reached once the set contains its path. Each child of a reached node is reached too, or watches its
//! own attribute. Adding an attribute therefore touches only the nodes that watch it, however many implications there
//! are, and a child of the search inherits the watchers of its parent without a copy.

use super::attribute_stack::AttributeStack;
use super::forest::TreeAccess;
use super::implication_tree::{ALL_ATTRIBUTES, NO_IMPLICATION, TreeNode};
use crate::error::Result;

/// The state to which [`ClosedSet::restore`] returns.
#[derive(Clone, Copy)]
pub(super) struct Checkpoint {
    member_count: usize,
    watcher_count: usize,
}

pub(super) struct ClosedSet<'a> {
    pub trees: TreeAccess<'a>,
    pub attributes: AttributeStack,
    /// By attribute, the tree nodes whose paths lack only that attribute. The roots of the trees are implicit.
    watchers: Vec<Vec<TreeNode>>,
    /// The attribute of each watcher, in the order of their insertion.
    watched_attributes: Vec<u32>,
    /// The reached nodes whose children have yet to be examined.
    pending_nodes: Vec<TreeNode>,
}

impl<'a> ClosedSet<'a> {
    pub fn new(trees: TreeAccess<'a>, attribute_count: usize) -> Self {
        ClosedSet {
            trees,
            attributes: AttributeStack::new(attribute_count),
            watchers: vec![Vec::new(); attribute_count],
            watched_attributes: Vec::new(),
            pending_nodes: Vec::new(),
        }
    }

    #[inline(always)]
    pub fn create_checkpoint(&self) -> Checkpoint {
        Checkpoint { member_count: self.attributes.members.len(), watcher_count: self.watched_attributes.len() }
    }

    /// Removes the attributes and watchers that were added after `checkpoint`.
    #[inline(always)]
    pub fn restore(&mut self, checkpoint: Checkpoint) {
        self.attributes.truncate(checkpoint.member_count);
        for attribute in self.watched_attributes.drain(checkpoint.watcher_count..) {
            self.watchers[attribute as usize].pop();
        }
    }

    /// Registers a node whose path lacks only its last attribute.
    #[inline(always)]
    pub fn push_watcher(&mut self, node: TreeNode) {
        self.watchers[node.attribute as usize].push(node);
        self.watched_attributes.push(node.attribute);
    }

    /// Closes the set, given that it was closed at `checkpoint`, and that the attributes since are at most `branch`.
    ///
    /// If the closure fails the canonicity test of `branch`, it stops, and returns the lowest branch that passes.
    #[inline(always)]
    pub fn close(&mut self, checkpoint: Checkpoint, branch: u32) -> Result<Option<u32>> {
        let ClosedSet { trees, attributes, watchers, watched_attributes, pending_nodes } = self;
        pending_nodes.clear();
        let mut member_index = checkpoint.member_count;
        loop {
            while let Some(&attribute) = attributes.members.get(member_index) {
                member_index += 1;
                // The older watchers did not fail at the parent, so the newer ones are likelier to.
                for node in watchers[attribute as usize].iter().rev() {
                    if let Some(min_branch) = reach_node(node, branch, trees, attributes, pending_nodes)? {
                        return Ok(Some(min_branch));
                    }
                }
                if let Some(root) = &trees.wait_for_tree(attribute)?.root
                    && let Some(min_branch) = reach_node(root, branch, trees, attributes, pending_nodes)?
                {
                    return Ok(Some(min_branch));
                }
            }
            let Some(parent) = pending_nodes.pop() else { return Ok(None) };
            for node in trees.wait_for_tree(parent.root_attribute)?.get_children(&parent) {
                if attributes.contains(node.attribute) {
                    if let Some(min_branch) = reach_node(node, branch, trees, attributes, pending_nodes)? {
                        return Ok(Some(min_branch));
                    }
                } else if attributes.min_branches[node.attribute as usize] <= branch {
                    watchers[node.attribute as usize].push(*node);
                    watched_attributes.push(node.attribute);
                }
            }
        }
    }
}

/// Applies the implication of `node` and queues its children. The result is that of [`ClosedSet::close`].
#[inline(always)]
fn reach_node(
    node: &TreeNode,
    branch: u32,
    trees: &TreeAccess,
    attributes: &mut AttributeStack,
    pending_nodes: &mut Vec<TreeNode>,
) -> Result<Option<u32>> {
    match node.max_implied {
        NO_IMPLICATION => {}
        ALL_ATTRIBUTES => return Ok(Some(ALL_ATTRIBUTES)),
        max_implied => {
            // The highest attribute is the likeliest to fail, and testing it first saves loading the conclusion.
            if let Some(min_branch) = attributes.extend_in_branch(&[max_implied], branch) {
                return Ok(Some(min_branch));
            }
            let conclusion = trees.wait_for_tree(node.root_attribute)?.conclusions.row(node.implication as usize);
            if let Some(min_branch) = attributes.extend_in_branch(conclusion, branch) {
                return Ok(Some(min_branch));
            }
        }
    }
    if node.has_children() {
        pending_nodes.push(*node);
    }
    Ok(None)
}
