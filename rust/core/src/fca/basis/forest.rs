//! Sharing finished implication trees between threads.

use super::implication_tree::ImplicationTree;
use crate::error::Result;
use crate::runtime::job::Job;
use std::sync::OnceLock;
use std::thread;
use std::time::{Duration, Instant};

/// Many waits are shorter than a sleep, so a thread yields for this long first, and then sleeps as long at a time.
const POLL_INTERVAL: Duration = Duration::from_micros(200);

/// The finished tree of each attribute.
pub(super) struct ImplicationForest {
    trees: Vec<OnceLock<Result<ImplicationTree>>>,
}

impl ImplicationForest {
    pub fn new(attribute_count: usize) -> Self {
        ImplicationForest { trees: (0..attribute_count).map(|_| OnceLock::new()).collect() }
    }

    /// Publishes the result of the search of `attribute`. An error is published too, to end the waits for the tree.
    pub fn publish_tree(&self, attribute: u32, tree: Result<ImplicationTree>) -> Result<()> {
        self.trees[attribute as usize].get_or_init(|| tree).as_ref().map(|_| ()).map_err(Clone::clone)
    }

    pub fn into_trees(self) -> impl Iterator<Item = ImplicationTree> {
        self.trees.into_iter().filter_map(|tree| tree.into_inner()?.ok())
    }
}

/// The trees that one thread can read: the finished ones, and the one that it is building.
pub(super) struct TreeAccess<'a> {
    job: &'a Job<'a>,
    forest: &'a ImplicationForest,
    pub open_tree: ImplicationTree,
    /// The attribute of `open_tree`.
    pub root_attribute: u32,
}

impl<'a> TreeAccess<'a> {
    pub fn new(job: &'a Job<'a>, forest: &'a ImplicationForest) -> Self {
        TreeAccess { job, forest, open_tree: ImplicationTree::default(), root_attribute: 0 }
    }

    /// Returns the tree of `attribute`, and waits for it if another thread is still building it.
    #[inline(always)]
    pub fn wait_for_tree(&self, attribute: u32) -> Result<&ImplicationTree> {
        match self.forest.trees[attribute as usize].get() {
            Some(Ok(tree)) => Ok(tree),
            _ if attribute == self.root_attribute => Ok(&self.open_tree),
            _ => self.poll_tree(attribute),
        }
    }

    /// Polls, because a cancelled job may never publish the tree.
    #[cold]
    fn poll_tree(&self, attribute: u32) -> Result<&ImplicationTree> {
        let start_time = Instant::now();
        loop {
            if let Some(tree) = self.forest.trees[attribute as usize].get() {
                return tree.as_ref().map_err(Clone::clone);
            }
            self.job.check_cancelled()?;
            if start_time.elapsed() < POLL_INTERVAL { thread::yield_now() } else { thread::sleep(POLL_INTERVAL) }
        }
    }
}
