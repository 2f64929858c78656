//! The Python class of a fitted recommender.

use super::co_raters::CoRaterCountsOutput;
use super::weighted_raps::VotesOutput;
use crate::conversion::{
    CsrInput, IndexArray, InputArray, IntervalInput, OutputArray, SparseMatrixInput, named_tuple_output,
};
use crate::detached_drop::DetachedDrop;
use crate::errors::to_python_error;
use crate::job::JobInput;
use fastfca_core::collections::sparse_matrix::SparseVector;
use fastfca_core::error::ensure_indices;
use fastfca_core::recommend::{self, Contribution, ExplainQuery, Interval, Pairs, Query, RatingChanges, Recommender};
use fastfca_core::runtime::job::Job;
use fastfca_core::runtime::simd::SimdLevel;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

/// A fitted recommender.
#[pyclass(module = "fastfca._core")]
pub struct Model {
    recommender: DetachedDrop<Box<dyn Recommender>>,
}

impl Model {
    pub fn new(recommender: impl Recommender + 'static) -> Self {
        Model { recommender: DetachedDrop::new(Box::new(recommender)) }
    }

    /// Returns the stored profile of each user, and raises `InputError` for an index that is out of range.
    fn get_profiles(&self, users: &[u32]) -> PyResult<Vec<&SparseVector>> {
        let profiles = self.recommender.profiles();
        ensure_indices("users", users, profiles.len()).map_err(to_python_error)?;
        Ok(users.iter().map(|&user| &profiles[user as usize]).collect())
    }
}

#[pymethods]
impl Model {
    /// Ranks items for known users, given by index, or for new users, given as a row of input values each.
    fn recommend(
        &self,
        py: Python,
        job: JobInput,
        users: UsersInput,
        query: QueryInput,
    ) -> PyResult<RankedListsOutput> {
        let mut query = query.try_view()?;
        let new_profiles;
        let profiles = match &users {
            UsersInput::Known(indices) => {
                query.users = Some(indices.as_slice()?);
                self.get_profiles(indices.as_slice()?)?
            }
            UsersInput::New(matrix) => {
                new_profiles = copy_profiles(matrix)?;
                new_profiles.iter().collect()
            }
        };
        let lists = job.run(py, |job| self.recommender.recommend(job, &profiles, &query))?;
        Ok(RankedListsOutput { indptr: lists.indptr.into(), items: lists.items.into(), scores: lists.scores.into() })
    }

    /// Returns the sum of each pair's terms. A predicted rating is NaN if it has none, or is outside `score_range`.
    fn compute_scores(
        &self,
        py: Python,
        job: JobInput,
        users: IndexArray,
        items: IndexArray,
        score_range: Option<IntervalInput>,
    ) -> PyResult<OutputArray<f64>> {
        let pairs = view_pairs(&users, &items)?;
        let score_range = score_range.map(Interval::from);
        let scores = job.run(py, |job| self.recommender.compute_scores(job, pairs, score_range))?;
        Ok(scores.into())
    }

    /// Returns the score of one pair, on one thread and without a memory budget.
    fn compute_score(&self, py: Python, user: u32, item: u32) -> PyResult<f64> {
        let pair = Pairs { users: &[user], items: &[item] };
        let result = py.detach(|| {
            let job = Job::new(1, SimdLevel::detect_best(), usize::MAX, &|_| true);
            self.recommender.compute_scores(&job, pair, None)
        });
        let scores = result.map_err(to_python_error)?;
        Ok(scores[0])
    }

    /// Returns the terms that add up to each pair's score. With `new_profiles`, `users` are its rows.
    #[pyo3(signature = (job, users, items, like, new_profiles=None))]
    fn explain(
        &self,
        py: Python,
        job: JobInput,
        users: IndexArray,
        items: IndexArray,
        like: IntervalInput,
        new_profiles: Option<SparseMatrixInput>,
    ) -> PyResult<ContributionsOutput> {
        let pairs = view_pairs(&users, &items)?;
        let new_profiles = new_profiles.as_ref().map(copy_profiles).transpose()?;
        let query = ExplainQuery { pairs, new_profiles: new_profiles.as_deref(), like: like.into() };
        job.run(py, |job| Ok(ContributionsOutput::new(&self.recommender.explain(job, &query)?)))
    }

    /// As the function `count_co_raters`, on the model's ratings.
    fn count_co_raters(
        &self,
        py: Python,
        job: JobInput,
        like: IntervalInput,
        items: IndexArray,
        other_items: IndexArray,
    ) -> PyResult<CoRaterCountsOutput> {
        let items = items.as_slice()?;
        let other_items = other_items.as_slice()?;
        let ratings = self.recommender.ratings();
        let counts = job.run(py, |job| recommend::count_co_raters(job, ratings, like.into(), items, other_items))?;
        Ok(CoRaterCountsOutput::new(counts.iter()))
    }

    /// Returns the mean of rating(item) − rating(other_item) over the users who rated both, or NaN.
    fn compute_deviation(&self, item: u32, other_item: u32) -> PyResult<f64> {
        recommend::compute_deviation(self.recommender.ratings(), item, other_item).map_err(to_python_error)
    }

    /// Returns the votes of a model from `fit_weighted_raps`, or None for another model.
    fn copy_votes(&self, py: Python) -> Option<VotesOutput> {
        py.detach(|| self.recommender.votes().cloned()).map(Into::into)
    }

    /// Applies the changes in place. If they need a new fit, changes nothing and returns false.
    fn update(&mut self, py: Python, job: JobInput, changes: RatingChangesInput) -> PyResult<bool> {
        let changes = changes.try_view()?;
        job.run(py, |job| self.recommender.update(job, &changes))
    }
}

fn copy_profiles(matrix: &SparseMatrixInput) -> PyResult<Vec<SparseVector>> {
    let (structure, values) = matrix.try_view()?;
    SparseVector::from_csr_rows(structure, values).map_err(to_python_error)
}

fn view_pairs<'a>(users: &'a IndexArray, items: &'a IndexArray) -> PyResult<Pairs<'a>> {
    Ok(Pairs { users: users.as_slice()?, items: items.as_slice()? })
}

/// The users to recommend to.
enum UsersInput<'py> {
    /// Their indices in the model.
    Known(IndexArray<'py>),
    /// A row of input values for each.
    New(SparseMatrixInput<'py>),
}

// A derived implementation would format an error for each variant that it rejects, which takes longer than a short job.
impl<'py> FromPyObject<'_, 'py> for UsersInput<'py> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        if object.is_instance_of::<PyTuple>() {
            Ok(UsersInput::New(object.extract()?))
        } else {
            Ok(UsersInput::Known(object.extract()?))
        }
    }
}

/// `kernel_types.Query`.
#[derive(FromPyObject)]
struct QueryInput<'py> {
    limits: IndexArray<'py>,
    tie_ranks: IndexArray<'py>,
    is_allowed: Option<InputArray<'py, bool>>,
    score_range: Option<IntervalInput>,
    neutral_rating: Option<f64>,
    candidates: Option<CsrInput<'py>>,
    exclusions: Option<CsrInput<'py>>,
    include_seen: bool,
}

impl QueryInput<'_> {
    fn try_view(&self) -> PyResult<Query<'_>> {
        Ok(Query {
            limits: self.limits.as_slice()?,
            tie_ranks: self.tie_ranks.as_slice()?,
            is_allowed: self.is_allowed.as_ref().map(InputArray::as_slice).transpose()?,
            score_range: self.score_range.map(Interval::from),
            neutral_rating: self.neutral_rating,
            candidates: self.candidates.as_ref().map(CsrInput::try_view).transpose()?,
            exclusions: self.exclusions.as_ref().map(CsrInput::try_view).transpose()?,
            include_seen: self.include_seen,
            users: None,
        })
    }
}

/// `kernel_types.RatingChanges`.
#[derive(FromPyObject)]
struct RatingChangesInput<'py> {
    users: IndexArray<'py>,
    items: IndexArray<'py>,
    values: InputArray<'py, f64>,
    user_count: usize,
    item_count: usize,
}

impl RatingChangesInput<'_> {
    fn try_view(&self) -> PyResult<RatingChanges<'_>> {
        Ok(RatingChanges {
            users: self.users.as_slice()?,
            items: self.items.as_slice()?,
            values: self.values.as_slice()?,
            user_count: self.user_count,
            item_count: self.item_count,
        })
    }
}

named_tuple_output! {
    RankedListsOutput => kernel_types.RankedLists {
        indptr: OutputArray<i64>,
        items: OutputArray<i32>,
        scores: OutputArray<f64>,
    }
}

named_tuple_output! {
    ContributionsOutput => kernel_types.Contributions {
        pair_indices: OutputArray<i32>,
        rated_items: OutputArray<i32>,
        ratings: OutputArray<f64>,
        contributions: OutputArray<f64>,
        supports: OutputArray<i32>,
        low_ratings: OutputArray<f64>,
        high_ratings: OutputArray<f64>,
        like_counts: CoRaterCountsOutput,
    }
}

impl ContributionsOutput {
    /// Flattens the terms of all pairs into parallel arrays.
    fn new(terms_by_pair: &[Vec<Contribution>]) -> Self {
        let mut pair_indices = Vec::new();
        for (terms, pair_index) in terms_by_pair.iter().zip(0i32..) {
            pair_indices.extend(std::iter::repeat_n(pair_index, terms.len()));
        }
        ContributionsOutput {
            pair_indices: pair_indices.into(),
            rated_items: collect_field(terms_by_pair, |term| term.rated_item).into(),
            ratings: collect_field(terms_by_pair, |term| term.rating).into(),
            contributions: collect_field(terms_by_pair, |term| term.contribution).into(),
            supports: collect_field(terms_by_pair, |term| term.support).into(),
            low_ratings: collect_field(terms_by_pair, |term| term.low_rating).into(),
            high_ratings: collect_field(terms_by_pair, |term| term.high_rating).into(),
            like_counts: CoRaterCountsOutput::new(terms_by_pair.iter().flatten().map(|term| &term.like_counts)),
        }
    }
}

fn collect_field<T>(terms_by_pair: &[Vec<Contribution>], get_field: impl Fn(&Contribution) -> T) -> Vec<T> {
    terms_by_pair.iter().flatten().map(get_field).collect()
}
