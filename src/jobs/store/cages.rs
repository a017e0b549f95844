//! One row for each cage of a job, so that results can be read, sorted and filtered as they finish.

use std::{collections::HashMap, ops::Range};

use serde::{Deserialize, Serialize};
use sqlx::QueryBuilder;
use synthscore_cage::Label;
use synthscore_core::scoring::scorer::{choice_named, name_of};
use utoipa::ToSchema;

use super::JobStore;
use crate::jobs::JobError;
use crate::store::{Transaction, on_either, sql};

pub struct NewCage {
    pub number: u64,
    pub selections: u8,
    /// JSON: the pair to build, or why there is none.
    pub request: String,
    /// JSON: the result row without its cage.
    pub pair: String,
    pub outcome: Option<CageOutcome>,
}

pub struct CageOutcome {
    /// The label and the cavity, unless the cage failed.
    pub shape: Option<(Label, f64)>,
    /// JSON: the fields to add to the result row.
    pub fields: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[derive(strum::VariantArray, strum::IntoStaticStr, strum::EnumMessage)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
pub enum CageOrder {
    /// Smallest cavity first
    Cavity,
    /// Largest cavity first
    #[serde(rename = "-cavity")]
    #[strum(serialize = "-cavity")]
    CavityDescending,
    /// Persistent, undetermined, collapsed
    Label,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub struct CageFilter {
    /// Only the cages with this label
    #[param(inline)]
    pub label: Option<Label>,
    /// Only the cages with at least this cavity diameter, in Å
    pub min_cavity: Option<f64>,
    /// Only the cages with at most this cavity diameter, in Å
    pub max_cavity: Option<f64>,
    /// Order the rows by their cages
    #[param(inline)]
    pub sort: Option<CageOrder>,
}

fn label_and_cavity(outcome: Option<&CageOutcome>) -> (Option<&'static str>, Option<f64>) {
    outcome.and_then(|it| it.shape).map(|(label, cavity)| (name_of(&label), cavity)).unzip()
}

pub(super) async fn write_outcome(
    transaction: &mut Transaction,
    job: &str,
    (number, outcome): &(u64, CageOutcome),
) -> sqlx::Result<()> {
    let (label, cavity) = label_and_cavity(Some(outcome));
    let update =
        "UPDATE job_cage SET label = $3, cavity = $4, outcome = $5 WHERE job = $1 AND number = $2";
    let (number, fields) = (*number as i64, &outcome.fields);
    sql!(transaction.connection(), execute, update, job, number, &label, cavity, fields).map(drop)
}

/// Writes a cage, in place of any with its number.
pub(super) async fn replace(
    transaction: &mut Transaction,
    job: &str,
    cage: &NewCage,
) -> sqlx::Result<()> {
    let upsert = "INSERT INTO job_cage VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
                  ON CONFLICT (job, number) DO UPDATE
                  SET label = $4, cavity = $5, request = $6, pair = $7, outcome = $8";
    let (label, cavity) = label_and_cavity(cage.outcome.as_ref());
    let (number, selections) = (cage.number as i64, i64::from(cage.selections));
    let (NewCage { request, pair, .. }, fields) =
        (cage, cage.outcome.as_ref().map(|it| &it.fields));
    let on = transaction.connection();
    sql!(on, execute, upsert, job, number, selections, &label, cavity, request, pair, fields)
        .map(drop)
}

impl JobStore {
    /// Lists cages that are yet to be built.
    pub async fn add_cages(&self, job: &str, cages: &[NewCage]) -> sqlx::Result<()> {
        on_either!(&self.writer, |pool| async {
            let mut insert =
                QueryBuilder::new("INSERT INTO job_cage (job, number, selections, request, pair) ");
            insert.push_values(cages, |mut row, cage| {
                row.push_bind(job)
                    .push_bind(cage.number as i64)
                    .push_bind(i64::from(cage.selections));
                row.push_bind(&cage.request).push_bind(&cage.pair);
            });
            insert
                .push(" ON CONFLICT DO NOTHING")
                .build()
                .persistent(false)
                .execute(pool)
                .await
                .map(drop)
        })
    }

    /// The request and the outcome of each finished cage from number `first` on, in order.
    pub async fn built_cages(&self, job: &str, first: u64) -> sqlx::Result<Vec<(String, String)>> {
        let query = "SELECT request, outcome FROM job_cage
                     WHERE job = $1 AND number >= $2 AND outcome IS NOT NULL ORDER BY number";
        sql!(&self.readers, fetch_all, query, job, first as i64)
    }

    pub async fn cage_request(&self, job: &str, number: u64) -> Result<String, JobError> {
        let query = "SELECT request FROM job_cage WHERE job = $1 AND number = $2";
        let request: Option<(String,)> =
            sql!(&self.readers, fetch_optional, query, job, number as i64)?;
        Ok(request.ok_or(JobError::NotFound("cage"))?.0)
    }

    /// Every cage's selections, with its label and cavity if it was built.
    pub async fn cage_shapes(&self, job: &str) -> sqlx::Result<Vec<(u8, Option<(Label, f64)>)>> {
        let query = "SELECT selections, label, cavity FROM job_cage WHERE job = $1";
        let rows: Vec<(i64, Option<String>, Option<f64>)> =
            sql!(&self.readers, fetch_all, query, job)?;
        let label = |name: String| choice_named(&name);
        Ok(rows.into_iter().map(|row| (row.0 as u8, row.1.and_then(label).zip(row.2))).collect())
    }

    /// The numbers of the cages that pass `filter`, in its order. They come as one value, because
    /// fetching a row costs more than sorting it.
    pub async fn cage_numbers(
        &self,
        job: &str,
        among: Range<u64>,
        filter: &CageFilter,
        finished_only: bool,
    ) -> Result<Vec<u64>, JobError> {
        let query = "
            SELECT '[' || coalesce(string_agg(CAST(number AS TEXT), ',' ORDER BY
                CASE $6
                    WHEN 'cavity' THEN cavity
                    WHEN '-cavity' THEN -cavity
                    WHEN 'label' THEN CASE label
                        WHEN 'persistent' THEN 0 WHEN 'undetermined' THEN 1 WHEN 'collapsed' THEN 2 END
                END NULLS LAST, number), '') || ']'
            FROM job_cage
            WHERE job = $1 AND (NOT $2 OR outcome IS NOT NULL) AND ($3 IS NULL OR label = $3)
                AND ($4 IS NULL OR cavity >= $4) AND ($5 IS NULL OR cavity <= $5)
                AND number >= $7 AND number < $8";
        let (label, sort) = (filter.label.as_ref().map(name_of), filter.sort.as_ref().map(name_of));
        let (least, most) = (filter.min_cavity, filter.max_cavity);
        let (first, end) = (among.start as i64, among.end as i64);
        let (numbers,): (String,) = sql!(
            &self.readers,
            fetch_one,
            query,
            job,
            finished_only,
            &label,
            least,
            most,
            &sort,
            first,
            end
        )?;
        Ok(serde_json::from_str(&numbers)?)
    }

    /// The pair and the outcome of each of `numbers`, in that order.
    pub async fn cage_rows(
        &self,
        job: &str,
        numbers: &[u64],
    ) -> Result<Vec<(String, Option<String>)>, JobError> {
        let rows: Vec<(i64, String, Option<String>)> = on_either!(&self.readers, |pool| async {
            let mut query =
                QueryBuilder::new("SELECT number, pair, outcome FROM job_cage WHERE job = ");
            query.push_bind(job).push(" AND number IN (-1");
            for &number in numbers {
                query.push(", ").push_bind(number as i64);
            }
            query.push(")").build_query_as().fetch_all(pool).await
        })?;
        let mut rows: HashMap<_, _> =
            rows.into_iter().map(|row| (row.0 as u64, (row.1, row.2))).collect();
        numbers.iter().map(|number| rows.remove(number).ok_or(JobError::NotFound("job"))).collect()
    }
}
