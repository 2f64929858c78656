//! Close-by-One over the sets that are closed under the implications found so far, as in LinCbO (Janoštík, Konečný &
//! Krajča 2021). Such a set is either an intent or a pseudo-intent, and each pseudo-intent gives an implication.
//!
//! Branches are visited in ascending order, and the branch of an attribute may add only lower ones. Each set comes
//! after its subsets.

use super::child_extents::{ChildExtents, ExtentCosts};
use super::closed_set::ClosedSet;
use super::context::{Extent, RankedContext};
use super::forest::{ImplicationForest, TreeAccess};
use super::implication_tree::{ALL_ATTRIBUTES, ImplicationTree, NO_IMPLICATION, TreeNode};
use super::output::reserve_implication;
use crate::error::Result;
use crate::itemsets::limits::ensure_depth;
use crate::runtime::job::Job;
use crate::runtime::simd::vectorized;
use std::ops::Range;

/// The inputs that all threads share.
#[derive(Clone, Copy)]
pub(super) struct SearchInputs<'a> {
    pub job: &'a Job<'a>,
    pub context: &'a RankedContext,
    pub forest: &'a ImplicationForest,
    pub min_count: usize,
    /// The closure of the empty set is the attributes below this.
    pub universal_count: u32,
    pub extent_costs: ExtentCosts,
}

/// A node of the search tree. Its attributes are [`BasisSearch::set`].
#[derive(Clone, Copy)]
struct SearchNode<'a> {
    /// The last attribute of its path.
    branch: u32,
    extent: Extent<'a>,
    /// Ascending attributes below `branch`, among which are all that its subtree may add.
    lower_attributes: &'a [u32],
    depth: usize,
}

/// What the parent learns from a branch.
struct BranchResult {
    /// The branch's node, if it or its subtree has an implication.
    tree_node: Option<TreeNode>,
    /// The lowest of the parent's branches that may add the branch's attribute.
    min_branch: u32,
}

/// The buffers of one node.
#[derive(Default)]
struct NodeBuffers {
    /// The attributes that the node's subtree may add, ascending.
    candidates: Vec<u32>,
    /// By candidate, its entry of `min_branches` at the parent, which is restored when the node is finished.
    parent_min_branches: Vec<u32>,
    /// The candidates whose branches are finished, and that a later branch may add.
    finished_candidates: Vec<u32>,
    child_extents: ChildExtents,
    children: Vec<TreeNode>,
}

/// The state of one thread.
pub(super) struct BasisSearch<'a> {
    inputs: SearchInputs<'a>,
    set: ClosedSet<'a>,
    /// By depth. The nodes on the current path have taken theirs.
    node_buffers: Vec<Option<Box<NodeBuffers>>>,
    premise: Vec<u32>,
    conclusion: Vec<u32>,
    cursors: Vec<usize>,
}

impl<'a> BasisSearch<'a> {
    pub fn new(inputs: SearchInputs<'a>) -> Self {
        let attribute_count = inputs.context.attribute_count();
        let mut set = ClosedSet::new(TreeAccess::new(inputs.job, inputs.forest), attribute_count);
        (0..inputs.universal_count).for_each(|attribute| set.attributes.push(attribute));
        let cursors = vec![0; attribute_count];
        BasisSearch { inputs, set, node_buffers: Vec::new(), premise: Vec::new(), conclusion: Vec::new(), cursors }
    }

    /// Searches the root's branch of `attribute`. It waits for the tree of each lower attribute that it adds.
    pub fn build_tree(&mut self, attribute: u32) -> Result<ImplicationTree> {
        let checkpoint = self.set.create_checkpoint();
        self.set.trees.root_attribute = attribute;
        self.set.attributes.push(attribute);
        let extent = self.inputs.context.get_extent(attribute);
        let lower_attributes = &self.find_root_candidates(attribute)?;
        for &candidate in lower_attributes {
            self.set.attributes.min_branches[candidate as usize] = candidate;
        }
        let result = self.visit_node(SearchNode { branch: attribute, extent, lower_attributes, depth: 0 })?;
        for &candidate in lower_attributes {
            self.set.attributes.min_branches[candidate as usize] = ALL_ATTRIBUTES;
        }
        self.set.restore(checkpoint);
        self.set.trees.open_tree.root = result.tree_node;
        Ok(std::mem::take(&mut self.set.trees.open_tree))
    }

    /// Returns ascending attributes, among which are all that the root's branch of `attribute` may add.
    fn find_root_candidates(&self, attribute: u32) -> Result<Vec<u32>> {
        let SearchInputs { context, min_count, .. } = self.inputs;
        let objects = context.database.tidsets.row(attribute as usize);
        if min_count == 0 || objects.len() * context.mean_row_length >= attribute as usize {
            return Ok((0..attribute).collect());
        }
        // Taking all lower attributes for each rare one would be quadratic in their number.
        let mut entries = Vec::new();
        for &object in objects {
            let row = context.database.transactions.row(object as usize);
            entries.try_reserve(row.len())?;
            entries.extend(row.iter().take_while(|&&entry| entry < attribute));
        }
        entries.sort_unstable();
        Ok(entries.chunk_by(u32::eq).filter(|run| run.len() >= min_count).map(|run| run[0]).collect())
    }

    /// Records the implication of `node` if it is a pseudo-intent, and searches its subtree.
    #[inline(always)]
    fn visit_node(&mut self, node: SearchNode) -> Result<BranchResult> {
        let SearchNode { branch, extent, .. } = node;
        let context = self.inputs.context;
        let mut tree_node = TreeNode::new(self.set.trees.root_attribute, branch);
        if extent.len() == 0 {
            let is_intent = self.set.attributes.members.len() == context.attribute_count();
            if is_intent {
                return Ok(BranchResult { tree_node: None, min_branch: ALL_ATTRIBUTES });
            }
            self.conclusion.clear();
            tree_node.max_implied = ALL_ATTRIBUTES;
            tree_node.implication = self.push_implication(0)?;
            return Ok(BranchResult { tree_node: Some(tree_node), min_branch: ALL_ATTRIBUTES });
        }
        let checkpoint = self.set.create_checkpoint();
        context.find_implied(extent, &self.set.attributes.words, &mut self.conclusion);
        if let Some(&max_implied) = self.conclusion.first() {
            tree_node.max_implied = max_implied;
            tree_node.implication = self.push_implication(extent.len())?;
            // Every other set in the subtree contains the closure.
            if let Some(min_branch) = self.set.attributes.extend_in_branch(&self.conclusion, branch) {
                return Ok(BranchResult { tree_node: Some(tree_node), min_branch });
            }
        }
        let has_implication = tree_node.max_implied != NO_IMPLICATION;
        if node.lower_attributes.iter().any(|&attribute| self.set.attributes.can_add(attribute, branch)) {
            if has_implication {
                // The set is now an intent, so this only updates the watchers.
                self.set.close(checkpoint, branch)?;
            }
            Range { start: tree_node.children_start, end: tree_node.children_end } = self.visit_children(node)?;
        }
        let tree_node = (has_implication || tree_node.has_children()).then_some(tree_node);
        Ok(BranchResult { tree_node, min_branch: branch })
    }

    /// Records that `self.set` implies `self.conclusion`, and returns the index of the implication.
    fn push_implication(&mut self, count: usize) -> Result<u32> {
        let SearchInputs { job, context, .. } = self.inputs;
        let members = &self.set.attributes.members;
        let closure_length = if count == 0 { context.attribute_count() } else { members.len() + self.conclusion.len() };
        reserve_implication(job, closure_length)?;
        self.premise.clear();
        self.premise.extend(members.iter().map(|&rank| context.database.items[rank as usize]));
        self.premise.sort_unstable();
        self.set.trees.open_tree.push_implication(&self.premise, &self.conclusion, count)
    }

    /// Extends the intent of `node` by each candidate, and returns the indices of its children in the open tree.
    #[inline(never)]
    fn visit_children(&mut self, node: SearchNode) -> Result<Range<u32>> {
        let SearchInputs { job, context, extent_costs, .. } = self.inputs;
        vectorized!(job.simd_level, {
            ensure_depth(node.depth)?;
            if self.node_buffers.len() == node.depth {
                self.node_buffers.push(None);
            }
            let mut buffers = self.node_buffers[node.depth].take().unwrap_or_default();
            self.select_candidates(node, &mut buffers);
            buffers.child_extents.prepare(
                context,
                extent_costs,
                node.extent,
                &buffers.candidates,
                &mut self.cursors,
            )?;
            buffers.finished_candidates.clear();
            buffers.children.clear();

            for index in 0..buffers.candidates.len() {
                let attribute = buffers.candidates[index];
                let checkpoint = self.set.create_checkpoint();
                let BranchResult { tree_node, min_branch } = self.visit_branch(node, index, &mut buffers)?;
                self.set.restore(checkpoint);
                if let Some(child) = tree_node {
                    buffers.children.push(child);
                    self.set.push_watcher(child);
                }
                self.set.attributes.min_branches[attribute as usize] = min_branch;
                if min_branch < node.branch {
                    buffers.finished_candidates.push(attribute);
                }
            }

            for (&attribute, &min_branch) in buffers.candidates.iter().zip(&buffers.parent_min_branches) {
                self.set.attributes.min_branches[attribute as usize] = min_branch;
            }
            let child_indices = self.set.trees.open_tree.push_children(job, &buffers.children)?;
            self.node_buffers[node.depth] = Some(buffers);
            Ok(child_indices)
        })
    }

    #[inline(always)]
    fn select_candidates(&mut self, node: SearchNode, buffers: &mut NodeBuffers) {
        let attributes = &mut self.set.attributes;
        buffers.candidates.clear();
        buffers.parent_min_branches.clear();
        for &attribute in node.lower_attributes {
            if attributes.can_add(attribute, node.branch) {
                let min_branch = attributes.min_branches[attribute as usize];
                buffers.candidates.push(attribute);
                buffers.parent_min_branches.push(min_branch);
                // An implied attribute that is now in the set excludes no branch.
                if attributes.contains(min_branch) {
                    attributes.min_branches[attribute as usize] = attribute;
                }
            }
        }
    }

    /// Adds the candidate at `index` to the intent of `parent`, and searches the result if canonical and frequent.
    #[inline(always)]
    fn visit_branch(&mut self, parent: SearchNode, index: usize, buffers: &mut NodeBuffers) -> Result<BranchResult> {
        let SearchInputs { job, context, min_count, .. } = self.inputs;
        let reject = |min_branch| Ok(BranchResult { tree_node: None, min_branch });
        let branch = buffers.candidates[index];
        if buffers.child_extents.get_known_count(index).is_some_and(|count| count < min_count) {
            return reject(ALL_ATTRIBUTES);
        }
        let checkpoint = self.set.create_checkpoint();
        if let Some(min_branch) = self.set.attributes.extend_in_branch(&[branch], branch) {
            return reject(min_branch);
        }
        job.check_cancelled()?;
        if let Some(min_branch) = self.set.close(checkpoint, branch)? {
            return reject(min_branch);
        }
        let extent = buffers.child_extents.compute_extent(context, parent.extent, index, branch);
        if extent.len() < min_count {
            return reject(ALL_ATTRIBUTES);
        }
        let lower_attributes = &buffers.finished_candidates;
        self.visit_node(SearchNode { branch, extent, lower_attributes, depth: parent.depth + 1 })
    }
}
